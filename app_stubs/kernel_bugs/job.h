/* A job is one run of kernel-bugs: its OpenCL objects, its seeded data and its result file. */
#pragma once
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

enum { COUNT = 1024, GROUP = 64, BYTES = COUNT * sizeof(cl_uint) };

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program; /* It holds the correct kernels. */
    cl_mem data;        /* COUNT numbers, which most cases work on. */
    cl_uint seed, random;
    unsigned launches;
    FILE *result;
} Job;

typedef struct {
    size_t size;
    const void *value;
} Argument;

/* What is left 0 is the job's own program and queue, and COUNT work-items in groups of GROUP. */
typedef struct {
    const char *kernel;
    Argument arguments[4];
    cl_program program;
    cl_command_queue queue;
    size_t items, group;
    cl_event after, *done;
} Launch;

#define BUFFER(buffer)                                                                             \
    {                                                                                              \
        sizeof(cl_mem), &(buffer)                                                                  \
    }
#define NUMBER(number)                                                                             \
    {                                                                                              \
        sizeof(cl_uint), &(cl_uint)                                                                \
        {                                                                                          \
            number                                                                                 \
        }                                                                                          \
    }

typedef struct {
    const char *name;
    void (*run)(Job *job);
} Case;

/* Each list ends with a row that has no name. */
extern const Case correct_cases[], buggy_cases[];
extern const char correct_source[], buggy_source[];

/* These end the program with status 1 if a call fails. */
void check(cl_int status, const char *call);
void job_start(Job *job, cl_uint seed);
void job_finish(Job *job);
cl_command_queue new_queue(Job *job);
cl_program new_program(Job *job, const char *source);
cl_program built(Job *job, cl_program program, const char *options);
cl_mem new_buffer(Job *job, cl_mem_flags flags, size_t size, void *host);
void read_buffer(Job *job, cl_mem buffer, size_t size, void *host);
void launch(Job *job, Launch launch);
/* Tests learn from the printed line which launch is the first that can go wrong. */
void announce_and_launch(Job *job, Launch announced);

cl_uint next_random(Job *job);
void fill_randomly(Job *job, cl_uint numbers[COUNT]);
/* Launches a correct kernel on job->data, from `least` to `most` times as the seed has it. */
void scramble(Job *job, unsigned least, unsigned most);
void report_numbers(Job *job, const cl_uint *numbers, size_t count);
void report_buffer(Job *job, cl_mem buffer, size_t count);
