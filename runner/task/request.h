/* A request holds the options that choose a task and change it. NULL means "not given". */
#pragma once

#include "task/task.h"

typedef struct {
    const char *name, *path;
    bool copy; /* The slot gets the file itself, not a link to it. */
} NamedInput;

typedef struct TaskRequest {
    const char *wu, *data_dir;
    const char *app_name, *program; /* --app sets one or the other. */
    const char *cmdline;
    Words extra_args;
    LIST(NamedInput) inputs;
    bool copy_inputs; /* The slot gets every input itself, not a link to it. */
    Words outputs;
    Words project_files; /* These files and folders go into the project directory. */
    /* No option sets this. For a bare program, a wrapper's job and its files are sought here. */
    Words job_folders;
    const char *gpu_type;
    Words environment; /* These NAME=VALUE pairs for the app may choose its GPU drivers. */
    const struct OpenclChoice *opencl; /* It is NULL without --opencl-driver. */
    bool needs_gpu;                    /* The task gets a GPU even if it names none. */
    bool cpu_as_gpu;                   /* The app will see the processor in place of the GPUs. */
    Devices devices;
    bool has_opencl_index;
    long opencl_index;
    bool resume;
    bool resume_where_possible;
    const char *expect, *rule_file; /* `expect` may be "none". */
    bool exact;                     /* No tolerance applies, whatever the rule allows. */
    bool trust_validator;           /* A validator that came with a work unit may run unconfined. */
    bool only_saves; /* Nothing will run here, so this host's hardware does not matter. */
    bool sporadic;
    const char *unpack_in;
    bool plain; /* The program lacks the BOINC API, so it cannot resolve link files. */
} TaskRequest;
