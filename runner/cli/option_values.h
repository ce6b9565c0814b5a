/* Each function takes the value of an option. The table in option_table.c names them. */
#pragma once

#include "cli/options.h"

typedef struct {
    Arena *arena;
    Options *options;
    const char *name, *value;
    void *member; /* It points into the options, if the table gives an offset. */
    Error *error;
} GivenOption;

bool take_sample(const GivenOption *given);
bool take_app(const GivenOption *given);
bool take_extra_args(const GivenOption *given);
bool take_input(const GivenOption *given);
bool take_output(const GivenOption *given);
bool take_env(const GivenOption *given);
bool take_devices(const GivenOption *given);
bool take_opencl_index(const GivenOption *given);
bool take_mode(const GivenOption *given);
bool take_tool(const GivenOption *given);
bool take_startup_timeout(const GivenOption *given);
bool take_stall_timeout(const GivenOption *given);
bool take_seconds(const GivenOption *given);
bool take_stop_after(const GivenOption *given);
bool take_gpu_wait(const GivenOption *given);
bool take_gpu_timeline(const GivenOption *given);
bool take_cpu_as_gpu(const GivenOption *given);
bool take_range(const GivenOption *given);
bool take_count(const GivenOption *given);
bool take_count_or_zero(const GivenOption *given);
bool take_word(const GivenOption *given);
bool take_shard(const GivenOption *given);
bool take_max_slowdown(const GivenOption *given);
