/* Learns facts about a program without running it. */
#pragma once

#include "base/error.h"
#include "base/mapped.h"

#include <stdint.h>

typedef enum { BINARY_OTHER, BINARY_ELF, BINARY_PE, BINARY_SCRIPT } BinaryFormat;

typedef struct {
    const char *library, *version;
} NeededVersion;

typedef struct {
    BinaryFormat format;
    bool is_library;
    const char *architecture; /* It is a name such as "x86-64", or NULL for a script. */
    bool runs_here;           /* It was built for this processor. */
    const char *interpreter;  /* This is the loader or a script's interpreter, or NULL. */
    Words needed;             /* It needs these shared libraries. */
    /* This is a name such as "UPX" if the file is packed, and otherwise NULL. What is not found in
     * a packed file, such as a library or an API, is unknown and not absent. */
    const char *packer;
    /* Only ELF files have these. Each text may be NULL. */
    const char *rpath, *runpath, *comment;
    LIST(NeededVersion) needed_versions;
    Words defined_versions;
    /* The file asks for the memory from `image_start` to `image_end`, with code at `code_start`. */
    uint64_t image_start, image_end, code_start, entry_point;
} BinaryFacts;

BinaryFacts binary_facts(Arena *arena, const char *path);
bool is_program(const char *path);
const char *binary_format_word(BinaryFormat format);
/* Gives the "x.y.z" that a statically linked BOINC API leaves in a program, or NULL. A packed
 * program gives NULL. */
const char *binary_api_version(Arena *arena, const char *path);
/* Says why exec would fail, or gives NULL. We ask beforehand because some tools hide that failure,
 * and one exits with status 0 after it. */
const char *binary_obstacle(Arena *arena, const BinaryFacts *facts);
bool binary_check_runnable(const char *path, const char *shown_name, Error *error);

/* Each of these leaves `facts` alone if the file is not of its format. */
void read_elf_facts(Arena *arena, const char *path, BinaryFacts *facts);
void read_pe_facts(Arena *arena, MappedFile file, BinaryFacts *facts);
const char *packer_of(MappedFile file, BinaryFormat format);

/* Gives the memory that a Windows module takes when it is loaded, or 0 for any other file. */
uint64_t pe_image_size(const char *path);
