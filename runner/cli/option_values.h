/* What each option does with its value. The table in options.c names them. */
#pragma once

#include "cli/options.h"

typedef struct {
    Arena *arena;
    Options *options;
    const char *name, *value;
    void *member; /* of the options, where the table names one */
    Error *error;
} Given;

bool take_sample(const Given *given);
bool take_app(const Given *given);
bool take_extra_args(const Given *given);
bool take_input(const Given *given);
bool take_output(const Given *given);
bool take_env(const Given *given);
bool take_devices(const Given *given);
bool take_opencl_index(const Given *given);
bool take_mode(const Given *given);
bool take_tool(const Given *given);
bool take_startup_timeout(const Given *given);
bool take_stall_timeout(const Given *given);
bool take_timeout(const Given *given);
bool take_stop_after(const Given *given);
bool take_gpu_wait(const Given *given);
bool take_gpu_timeline(const Given *given);
bool take_cpu_as_gpu(const Given *given);
bool take_range(const Given *given);
bool take_count(const Given *given);
bool take_count_or_zero(const Given *given);
bool take_word(const Given *given);
bool take_shard(const Given *given);
bool take_max_slowdown(const Given *given);
