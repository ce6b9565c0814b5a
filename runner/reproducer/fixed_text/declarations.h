/* The files of this folder are the fixed text of reproduce.c. They are joined, without their
 * opening comments and their #includes, around the part that is written for one call. */
#pragma once

#include "reproducer/fixed_text/common.h"
#include "reproducer/fixed_text/system_headers.h"

/* A file may be shorter than its buffer, whose remaining bytes are then zeros. */
typedef struct {
    const char *path;
    size_t size;
} DataFile;

typedef struct {
    const char *name;
    size_t size;
    cl_mem_flags flags;
    DataFile input;    /* This is its content before the call. With no file it is zeros. */
    DataFile expected; /* This is its content afterwards. With no file it must stay as it is. */
    bool is_not_compared;
    ValueRule rule;
    /* This file is not 0 at each byte that the app had never written. Those bytes get `fill`. */
    DataFile unwritten;
    unsigned char fill;
    /* The rest is set when the program runs. */
    cl_mem memory, with_guards, saved;
    unsigned char *before, *after, *is_unwritten;
} DeviceBuffer;

typedef struct {
    const char *platform, *device; /* Each is a number or part of a name, or NULL for any. */
    const char *more_options;      /* These are added to the build options. */
    unsigned long unchecked_calls; /* They come first, and have the same inputs as the others. */
    unsigned long checked_calls;
    unsigned long seconds; /* A call that takes longer counts as a hang. A build gets ten times. */
    size_t guard_bytes;    /* Each buffer lies between two zones of this size. */
    unsigned char guard_fill;
    bool lists, is_exact, fills_with_zeros, is_bare;
} Settings;

extern Settings settings;
extern DeviceBuffer *const buffers[];
extern char chosen_platform[];
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_kernel kernel;
extern cl_int status;

#define CHECK(call) check(call, #call)
#define SET_BUFFER(index, buffer)                                                                  \
    CHECK(clSetKernelArg(kernel, index, sizeof(cl_mem), &(buffer).memory))
#define SET_LOCAL(index, bytes) CHECK(clSetKernelArg(kernel, index, bytes, NULL))
#define SET_VALUE(index, Type, ...)                                                                \
    CHECK(clSetKernelArg(kernel, index, sizeof((Type[]){__VA_ARGS__}), (Type[]){__VA_ARGS__}))

void check(cl_int result, const char *call);
unsigned char *read_data(DataFile file, size_t size);
void open_device(void);
cl_program program_from_source(const char *path);
cl_program program_from_binary(const char *path);
void build_program(cl_program program, const char *options);
void compile_program(cl_program program, const char *options, cl_uint count,
                     const cl_program *headers, const char **names);
cl_program link_programs(const char *options, cl_uint count, const cl_program *inputs);
void create_buffer(DeviceBuffer *buffer);
void write_input(const DeviceBuffer *buffer);
void restore_input(const DeviceBuffer *buffer);
bool has_expected_values(const DeviceBuffer *buffer);
void check_read(const DeviceBuffer *buffer, size_t offset, size_t size, const void *bytes);
void leave_pattern(unsigned char fill, size_t global, size_t local);
void prepare(void);
void make_call(void);
