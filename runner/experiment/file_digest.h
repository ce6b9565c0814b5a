/* One checksum over many texts and files, which shows later whether any of them has changed. It
 * depends on what the files hold and not on where they are, so a folder may be moved. */
#pragma once

#include "base/index.h"
#include "base/text.h"

#include <nettle/md5.h>
#include <stdint.h>

typedef struct {
    char text[2 * MD5_DIGEST_SIZE + 1];
    int64_t newest_change_ns; /* This is the latest status change time among the files. */
} Fingerprint;

typedef struct {
    Arena *arena;
    struct md5_ctx state;
    /* Unless this is set, a large file is known by its inode, its size and its status change time,
     * which no program can set back. That is quicker than reading it, but differs between copies.
     */
    bool reads_large_files;
    Words unpacked; /* The files in these folders are left out, because their archive is added. */
    Index files_seen, programs_seen;
    bool has_files;
    int64_t newest_change_ns;
} FileDigest;

FileDigest digest_begin(Arena *arena);
/* `text` may be NULL. */
void digest_add_text(FileDigest *digest, const char *text);
/* Adds a file, or everything in a folder except desktop clutter and our own output. */
void digest_add_path(FileDigest *digest, const char *path);
/* Adds a program and its own libraries. Those are the ones that it names, to link or to load later,
 * and that lie beside it, on its RUNPATH or on `library_path`, which may be NULL. For a script, it
 * adds the programs and modules that the script names. */
void digest_add_program(FileDigest *digest, const char *path, const char *library_path);
Fingerprint digest_finish(FileDigest *digest);
