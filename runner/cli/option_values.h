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

/* Sets the error, which says that the option takes `expected`, and gives false. */
bool refuse_value(const GivenOption *given, const char *expected);
bool parse_between(const char *text, long low, long high, long *value);

typedef bool OptionReader(const GivenOption *given);
OptionReader take_sample, take_buggy_sample, take_app, take_extra_args, take_input, take_output,
    take_env, take_disturbance, take_devices, take_opencl_index, take_opencl_driver, take_mode,
    take_tool, take_startup_timeout, take_stall_timeout, take_seconds, take_stop_after,
    take_gpu_wait, take_gpu_timeline, take_cpu_as_gpu, take_record_from, take_record_limit,
    take_opencl_force, take_cuda_force, take_played_launches, take_extracted_launch, take_range,
    take_count, take_count_or_zero, take_word, take_shard, take_scenario, take_window,
    take_max_slowdown, take_checkpoint_period, take_task_counts, take_aim, take_waits_to_try,
    take_most_trials;
