/* Lists what a tar holds, with a digest of each member. Nothing is written to disk. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

typedef struct {
    /* A member that is itself compressed is unpacked, and its name loses that ending. */
    const char *name;
    int64_t size;
    const char *digest; /* This is its SHA-256, in hexadecimal. */
} Member;

typedef struct {
    LIST(Member) members;
    bool has_end_mark; /* Without one, it may have been cut short between two members. */
    /* After a failure, this says that the content is at fault, and not a limit or this host. */
    bool is_damaged;
} TarContents;

typedef struct {
    const char *path;
    off_t offset;          /* The tar begins here. It may be compressed as a whole. */
    int64_t limit;         /* Reading fails once more than so many bytes have come out. */
    const char *commented; /* In members whose names match this, lines after '#' do not count. */
} TarRequest;

/* The error does not name the file. */
bool tar_contents_read(Arena *arena, TarRequest request, TarContents *contents, Error *error);
/* Gives NULL if there is no such member. */
const Member *tar_member(const TarContents *contents, const char *name);
