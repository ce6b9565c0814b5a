/* A job is one run of cuda-bugs. It works on COUNT numbers, and does the same sums on the host. */
#pragma once

#include "api/calls.h"
#include "api/types.h"
#include "device/common.h"

#include <stdbool.h>
#include <stdio.h>

#define CALL_FIELD(needs, name, suffix, version, ...) CUresult (*name##suffix)(__VA_ARGS__);
#define STREAM_CALL_FIELD(per_thread, ...) CALL_FIELD(__VA_ARGS__)
typedef struct {
    FOR_ALL_CALLS(CALL_FIELD, STREAM_CALL_FIELD)
} Driver;
extern Driver cuda;
extern const FatbinWrapper wrapper;
extern const char texture_ptx[];
extern const bool is_for_emulator;

/* This ends the program with status 1 if the call fails. */
#define CALL(name, ...) (cuda.name ? check(cuda.name(__VA_ARGS__), #name) : lack(#name))
_Noreturn void lack(const char *call);
void check(CUresult result, const char *call);

/* These are ways to reach the driver and to load the kernels. */
typedef enum {
    AS_DRIVER_APP,
    AS_RUNTIME,
    AS_PER_THREAD_RUNTIME,
    AS_OLD_RUNTIME,
    WITHOUT_PTX
} Style;

typedef struct {
    Style style;
    CUcontext context;
    CUmodule module;
    CUlibrary library;
    CUdeviceptr data;
    Word expected[COUNT];
    Word random;
    unsigned launches;
    bool is_wrong;
    FILE *result;
} Job;

typedef struct {
    const char *name;
    void (*run)(Job *job);
    Style style;
} Case;

/* Each list ends with a row that has no name. */
extern const Case memory_cases[], launch_cases[], unsupported_cases[], buggy_cases[],
    stream_cases[], misleading_cases[];

/* What is left 0 is the default stream, and COUNT threads in blocks of BLOCK. */
typedef struct {
    const char *kernel;
    void *arguments[4];
    CUstream stream;
    unsigned threads, shared_size;
} Launch;

/* What is left 0 is the default stream, no delay, and COUNT elements. */
typedef struct {
    CUdeviceptr to;
    Word key, milliseconds, extra_elements;
    CUstream stream;
} Production;

void open_driver(Style style);
void load_kernels(Job *job);
CUfunction kernel_named(Job *job, const char *name);
CUdeviceptr variable_named(Job *job, const char *name);

void job_start(Job *job, Style style, Word seed);
void job_finish(Job *job);
Word next_random(Job *job);
CUdeviceptr new_buffer(size_t size);
CUstream new_stream(unsigned flags);
void *new_pinned(size_t size);
void launch(Job *job, Launch launch);
/* Tests learn from the printed line that the next launch is the one to blame. */
void announce(Job *job, const char *kernel);

void expect_scrambled(Job *job, Word key);
void expect_reversed(Job *job);
/* Each of these launches its kernel, and keeps `expected` in step. */
void scramble(Job *job, CUstream stream, unsigned least, unsigned most);
void produce(Job *job, Production made);
void combine(Job *job, CUstream stream, CUdeviceptr from, const Word *numbers);
/* Gives what `produce` writes. It is valid until the next call. */
const Word *produced(Word key);
/* Writes a digest of the numbers to the result, and notes whether they are right. */
void report(Job *job, const Word *numbers, const Word *expected, size_t count);
void report_data(Job *job);
