/* This OpenCL driver passes every call to a real one, and adds one fault or habit. README.md
 * beside this file describes the settings. */
#pragma once
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *real, *fault, *kernel, *cured_by, *log, *builds;
    uint64_t seed, launch, data, chance, seconds, first, last;
    cl_int error;
} Settings;

extern Settings settings;
extern cl_icd_dispatch real;

/* Each of these says whether the chosen fault is its own, and then replaces the calls it needs. */
bool install_launch_fault(cl_icd_dispatch *table);
bool install_other_fault(cl_icd_dispatch *table);
bool install_memory_habit(cl_icd_dispatch *table);
bool install_timing_habit(cl_icd_dispatch *table);

/* Adds each build to the file that the setting `builds` names. */
void note_builds(cl_icd_dispatch *table);

/* Replies to a query as every clGet...Info function does. */
cl_int answer(const void *reply, size_t length, size_t size, void *value, size_t *needed);

void read_settings(void);
bool fault_is(const char *name);
_Noreturn void refuse(const char *problem, const char *detail);
void *allocate(size_t size);
/* Gives the same well-mixed number for the same seed and value. */
uint64_t seeded_hash(uint64_t value);
/* Gives true once in `chance` calls, at other calls in each process that shares the log. */
bool by_chance(void);
/* Counts an occasion for the fault, and says whether it is one from `first` to `last`. */
bool is_chosen_occasion(void);
void log_fault(uint64_t launch, const char *kernel);
bool is_cured(cl_program program, cl_device_id device);

/* arguments.c follows which buffers each kernel was given. */
enum { MAX_ARGUMENTS = 64 };
void follow_arguments(cl_icd_dispatch *table);
/* Gives the live buffer that is this argument, or NULL. */
cl_mem buffer_argument(cl_kernel kernel, cl_uint index);

/* values.c spoils what a launch wrote. */
typedef struct {
    cl_mem buffer;
    size_t count;      /* The buffer is taken as 32-bit words. */
    size_t float_size; /* It is 4 or 8 where the driver says that they are floats, and else 0. */
    uint32_t *before, *after;
    bool spoilt;
} Output;

typedef struct {
    cl_command_queue queue;
    uint64_t name_hash;
    size_t group_size, count;
    Output list[MAX_ARGUMENTS];
} Outputs;

typedef void Spoil(const Outputs *outputs, Output *output, size_t word);

void read_before_launch(Outputs *outputs, cl_kernel kernel);
void read_after_launch(Outputs *outputs);
/* Spoils the written words that `data` picks, or one if it is not set. Says if any was picked. */
bool spoil_outputs(Outputs *outputs, Spoil *spoil);
void free_outputs(Outputs *outputs);
Spoil flip_bit, add_one, keep_stale, skip_group, round_otherwise;
