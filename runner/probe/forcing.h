/* --opencl-force and --cuda-force make the driver behave in another way that the specification
 * allows. A correct app on a correct driver gives the same results under each of them. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

typedef enum {
    FORCE_BLOCKING_WRITES,
    FORCE_BLOCKING_READS,
    FORCE_SERIAL,
    FORCE_FULL_WAITS,
    FORCE_LATE,
    FORCE_FILL,
    FORCE_PRIVATE_BUFFERS,
    FORCE_KINDS
} ForceKind;

/* Each kind numbers the calls of its own sort from 1, such as the writes or the new buffers. */
typedef struct {
    uint64_t first, last; /* `last` is 0 if this kind is not forced. */
} CallRange;

#define ALL_CALLS ((CallRange){1, UINT64_MAX})

typedef enum { FORCED_OPENCL, FORCED_CUDA, FORCED_APIS } ForcedApi;

typedef struct {
    CallRange calls[FORCE_KINDS];
    uint8_t fill;
    ForcedApi api;
} Forcing;

/* The innermost frames may be those of a CUDA runtime that is linked into the app. */
enum { FRAMES_KEPT = 10 };

typedef struct {
    char module[1024]; /* This is a path, or "". */
    uint64_t address;
} CodePlace;

typedef struct {
    _Atomic uint64_t calls, changed;
    /* These calls were in the range, but could not be changed without harm to a correct app. */
    _Atomic uint64_t skipped;
    CodePlace callers[FRAMES_KEPT]; /* They made the first call that was changed. */
    uint64_t launches;              /* This counts CUDA's launches up to and including that call. */
} ForcedCalls;

typedef struct {
    ForcedCalls kinds[FORCE_KINDS];
    /* FORCE_FULL_WAITS saw so many calls return while what they had waited for was not complete. */
    _Atomic uint64_t early_writes, early_other_waits;
    _Atomic uint64_t launches;
} ForcingRecord;
