/* Facts about a program, learnt without running it. */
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
    const char *architecture; /* such as "x86-64"; NULL for a script */
    bool runs_here;           /* built for this processor */
    const char *interpreter;  /* the loader, or a script's interpreter; NULL if it needs none */
    Words needed;             /* shared libraries */
    /* ELF only. Each text may be NULL. */
    const char *rpath, *runpath, *comment;
    LIST(NeededVersion) needed_versions;
    Words defined_versions;
} BinaryFacts;

BinaryFacts binary_facts(Arena *arena, const char *path);
bool is_program(const char *path);
const char *binary_format_word(BinaryFormat format);
/* The "x.y.z" that a statically linked BOINC API leaves in a program, or NULL. */
const char *binary_api_version(Arena *arena, const char *path);
/* Why exec would fail, or NULL. Some tools hide that failure, and one exits 0 after it. */
const char *binary_obstacle(Arena *arena, const BinaryFacts *facts);
bool binary_check_runnable(const char *path, const char *shown_name, Error *error);

/* elf.c and pe.c. Each leaves `facts` alone if the file is not of its format. */
void read_elf_facts(Arena *arena, const char *path, BinaryFacts *facts);
void read_pe_facts(Arena *arena, MappedFile file, BinaryFacts *facts);

/* How much memory a Windows module takes when it is loaded, or 0 if the file is none. */
uint64_t pe_image_size(const char *path);
