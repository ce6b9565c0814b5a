/* Reads what Oclgrind reports. Each report is one line at the margin, and indented details. */
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef enum {
    OCLGRIND_BAD_WRITE,
    OCLGRIND_BAD_READ,
    OCLGRIND_BAD_INDEX, /* It exceeds the declared size of an array. */
    OCLGRIND_MISALIGNED,
    OCLGRIND_DIVERGENCE,
    OCLGRIND_WRITE_RACE, /* Two work-items write different values to one place. */
    OCLGRIND_READ_RACE,
    OCLGRIND_UNINITIALISED_STORE,
    OCLGRIND_UNINITIALISED_USE, /* Such a value decides a branch or an address. */
    OCLGRIND_AGAINST_FLAGS,     /* It writes to a read-only buffer, or the reverse. */
    OCLGRIND_INVALID_CALL,
    /* No log has these. They come from experiments in Oclgrind, and their titles are clauses. */
    OCLGRIND_ZERO_DIVISOR,
    OCLGRIND_BROKEN_ASSUMPTION
} OclgrindKind;

typedef struct {
    OclgrindKind kind;
    const char *title; /* This is the first line, without its address. */
    bool is_global;    /* It is about a byte of a buffer, which lies at `offset`. */
    int64_t offset;
    const char *file; /* This is NULL for the program's own source. */
    long line;        /* It is 0 if it is unknown. */
} OclgrindReport;

typedef struct {
    LIST(OclgrindReport) reports;
    bool is_cut_short;       /* There were more reports than Oclgrind prints. */
    const char *fatal_error; /* Oclgrind met something that it cannot simulate, or this is NULL. */
} OclgrindLog;

OclgrindLog oclgrind_log_read(Arena *arena, const char *text);
