/* This folder is the stand-in for CUDA's driver. An app finds it first under the name libcuda.so.1,
 * and it passes each call on to the real library.
 *
 * x86-64 and aarch64 both give each argument of CUDA's functions a register or a word of the stack,
 * with the floats in registers of their own. So one signature serves for passing on any call. */
#pragma once

#include "cuda_image/driver_api.h"
#include "probe/recorder.h"

/* Beyond the size of its type, an argument's word holds anything. */
typedef union {
    void *pointer;
    uint64_t number;
    unsigned count;
    int integer;
} Word;

enum { CALL_WORDS = 16, CALL_FLOATS = 4, NO_STREAM = -1 };

#define ANY_PARAMETERS                                                                             \
    Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k,        \
        Word l, Word m, Word n, Word o, Word p, double w, double x, double y, double z
#define ANY_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, w, x, y, z

typedef CUresult AnyFunction(ANY_PARAMETERS);
typedef struct DriverCall DriverCall;
typedef CUresult Handler(DriverCall *call);

typedef struct {
    const char *name;
    AnyFunction *forwarder;
    Handler *handler;    /* This is NULL if the function is harmless. */
    const char *feature; /* If the function cannot be recorded, this says what it belongs to. */
    int stream_argument;
    bool is_per_thread; /* It takes a null stream for the calling thread's own. */
    AnyFunction *real;  /* This is NULL if the driver lacks it. */
} DriverFunction;

struct DriverCall {
    const DriverFunction *function;
    Word words[CALL_WORDS];
    double floats[CALL_FLOATS]; /* A float is in the first four bytes. */
};

/* exports.c */
extern DriverFunction driver_functions[];
extern const size_t driver_function_count;
/* Gives the row for a function that the table lacks. It is empty at first, and NULL if there are
 * too many. */
DriverFunction *spare_function(AnyFunction *real);

/* dispatch.c. The probe's own calls go to `cuda`. */
extern CudaDriver cuda;
extern void *driver_library;
/* Calls are followed if they are recorded or forced. */
extern bool is_forcing, is_following;
CUresult dispatch(ANY_PARAMETERS, const DriverFunction *function);
/* Gives what an exported name stands for. `asker` is the code that looks the name up. */
AnyFunction *resolve(const DriverFunction *function, AnyFunction *forwarder, const void *asker);
/* Makes the app's call. */
CUresult call_driver(const DriverCall *call);
/* These never give NULL, but CU_STREAM_LEGACY or CU_STREAM_PER_THREAD. */
CUstream stream_meant(const DriverCall *call, CUstream given);
CUstream stream_of_call(const DriverCall *call);
/* No two threads of a process ever have the same number. */
uintptr_t thread_number(void);
bool is_inside_stand_in(void);

/* lookup.c */
Handler look_up_function;
