/* Finds the places in a recording at which the outcome may depend on when the driver does its work.
 * A hazard is no proof of a fault: a kernel may leave an argument unwritten, for example. */
#pragma once

#include "host_side/patterns.h"
#include "recording/recording.h"

typedef enum {
    HAZARD_CHANGED_SOURCE, /* The app changed the source of a write that it had not waited for. */
    HAZARD_UNORDERED,      /* Two commands use one buffer in no order, and one may write to it. */
    HAZARD_UNAWAITED_READ, /* The app never waits for a non-blocking read. */
    HAZARD_CHANGED_BUFFER, /* The app changed a buffer's host memory while it was not mapped. */
    /* The app changed the source of a write when only a blocking write had shown that it had ended.
     * That is legal, but some drivers return early from a blocking write. */
    HAZARD_TRUSTED_WRITE,
    HAZARD_KINDS
} HazardKind;

/* This stands for all hazards of one kind, and describes the first. */
typedef struct {
    uint64_t count;
    EntryNumber entry; /* This is the command that needed a wait, or the change of a buffer. */
    EntryNumber later; /* This is the second of two unordered commands, or the blocking write. */
    ObjectId buffer;
    uint64_t offset; /* This is the first byte that was changed. */
    /* The commands of all these hazards lie in this range, as `cure_of_hazard` numbers them. */
    CallRange calls;
} Hazard;

typedef struct {
    Hazard of_kind[HAZARD_KINDS];
    Patterns patterns; /* These are sorted. Only an API whose launches reach any buffer has them. */
    bool uses_host_memory;            /* A buffer was made with CL_MEM_USE_HOST_PTR. */
    uint64_t first_non_blocking_read; /* It is numbered as by FORCE_SERIAL, or is 0. */
} Hazards;

/* It takes time in proportion to the recording's length, and memory to its live objects. */
bool find_hazards(const Recording *recording, Hazards *hazards, Error *error);
bool has_hazards(const Hazards *hazards);
ForceKind cure_of_hazard(HazardKind kind);
/* Says whether the probe counts such an entry's call when it forces waits of this kind. */
bool is_counted_by(ForceKind kind, EntryType type);
