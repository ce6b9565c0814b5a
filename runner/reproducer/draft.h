/* A draft holds the files of a reproducer while they are put together. */
#pragma once

#include "reproducer/reproducer.h"

typedef struct {
    const char *path; /* This is relative to the reproducer's folder. */
    Bytes content;
} DraftFile;

typedef struct {
    Arena *arena;
    const Reproducer *reproducer;
    LIST(DraftFile) files;
    Buffer code; /* This is the part of the program that is written for this call. */
    unsigned programs, links;
} Draft;

void draft_add_file(Draft *draft, const char *path, Bytes content);
void draft_add_text(Draft *draft, const char *path, const char *text);
#define draft_code(draft, ...) buffer_format((draft)->arena, &(draft)->code, __VA_ARGS__)

/* Adds the statements that make a program, and its files. Gives the name of its variable. */
const char *draft_program(Draft *draft, const ProgramState *program);
/* Adds the settings, the buffers with their files, and the functions `prepare` and `make_call`. */
void draft_call(Draft *draft);
const char *draft_readme(const Draft *draft);
