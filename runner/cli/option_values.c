#include "cli/option_values.h"

#include "base/path.h"
#include "inspect/binary.h"
#include "task/arguments.h"

#include <limits.h>
#include <math.h>
#include <string.h>

bool refuse_value(const GivenOption *given, const char *expected)
{
    return FAIL(given->error, CAUSE_USAGE, "%s takes %s, not \"%s\"", given->name, expected,
                given->value);
}

bool take_app(const GivenOption *given)
{
    Options *options = given->options;
    if (strchr(given->value, '/') || is_program(given->value)) {
        options->task.program = given->value;
        words_add(given->arena, &options->builds, given->value);
    } else {
        options->task.app_name = given->value;
    }
    return true;
}

bool take_sample(const GivenOption *given)
{
    const char *sample = installed_file(given->arena, "samples/pulsar");
    given->options->task.wu = sample;
    return is_directory(sample) ||
           FAIL(given->error, CAUSE_MISSING_INPUT,
                "cannot find the sample %s; it is built only where the BOINC API is installed",
                sample);
}

bool take_buggy_sample(const GivenOption *given)
{
    Options *options = given->options;
    TaskRequest *task = &options->task;
    task->program = installed_file(given->arena, "samples/kernel-bugs");
    task->cmdline = task->cmdline ? task->cmdline : "read-past-end";
    task->plain = true;
    words_add(given->arena, &task->outputs, "result.txt");
    words_add(given->arena, &options->replay.run_words, "--plain");
    options->replay.protocol = &plain_protocol;
    return is_file(task->program) ||
           FAIL(given->error, CAUSE_MISSING_INPUT,
                "cannot find the sample %s; it is built only where the BOINC API and an OpenCL "
                "loader are installed",
                task->program);
}

bool take_extra_args(const GivenOption *given)
{
    words_extend(given->arena, &given->options->task.extra_args,
                 split_arguments(given->arena, given->value));
    return true;
}

bool take_input(const GivenOption *given)
{
    const char *equals = strchr(given->value, '=');
    if (!equals || equals == given->value || !equals[1])
        return refuse_value(given, "NAME=PATH");
    const char *name = text_slice(given->arena, given->value, (size_t)(equals - given->value));
    if (!path_stays_inside(name))
        return refuse_value(given, "a name inside the slot");
    const char *path = equals + 1;
    bool copy = ends_with(path, ",copy") && !path_exists(path);
    if (copy)
        path = text_slice(given->arena, path, strlen(path) - strlen(",copy"));
    *LIST_ADD(given->arena, &given->options->task.inputs) = (NamedInput){name, path, copy};
    return true;
}

bool take_output(const GivenOption *given)
{
    words_add(given->arena, &given->options->task.outputs, given->value);
    return path_stays_inside(given->value) || refuse_value(given, "a name inside the slot");
}

bool take_env(const GivenOption *given)
{
    if (!is_variable(given->value))
        return refuse_value(given, "NAME=VALUE");
    words_add(given->arena, &given->options->replay.variables, given->value);
    given->options->task.environment = given->options->replay.variables;
    return true;
}

bool parse_between(const char *text, long low, long high, long *value)
{
    return parse_integer(text, value) && *value >= low && *value <= high;
}

bool take_devices(const GivenOption *given)
{
    Devices *devices = given->member;
    Words numbers = text_split(given->arena, given->value, ",");
    *devices = (Devices){0};
    FOR_EACH (number, numbers)
        if (!parse_between(*number, 0, INT_MAX, LIST_ADD(given->arena, devices)))
            return refuse_value(given, "GPU numbers such as 0 or 0,1");
    return devices->count || refuse_value(given, "GPU numbers such as 0 or 0,1");
}

bool take_opencl_index(const GivenOption *given)
{
    TaskRequest *task = &given->options->task;
    task->has_opencl_index = true;
    return parse_between(given->value, -1, INT_MAX, &task->opencl_index) ||
           refuse_value(given, "a device number");
}

bool take_opencl_driver(const GivenOption *given)
{
    Options *options = given->options;
    options->replay.opencl_driver = given->value;
    words_add(given->arena, &options->opencl_drivers, given->value);
    return true;
}

/* --plain implies --standalone, in either order. */
bool take_mode(const GivenOption *given)
{
    Options *options = given->options;
    options->task.plain |= text_equal(given->name, "--plain");
    options->replay.protocol = options->task.plain ? &plain_protocol : &standalone_protocol;
    return true;
}

bool take_tool(const GivenOption *given)
{
    const KnownTool *tool = known_tool_named(given->value);
    if (!tool)
        return FAIL(given->error, CAUSE_USAGE,
                    "--tool knows %s, but not \"%s\"; any other command can follow --",
                    words_join(given->arena, known_tool_names(given->arena), ", "), given->value);
    given->options->replay.tool = known_tool_preset(given->arena, tool, given->value);
    return true;
}

static bool parse_seconds(const GivenOption *given, double *seconds)
{
    if (text_equal(given->value, "none")) {
        *seconds = INFINITY;
        return true;
    }
    return (parse_real(given->value, seconds) && *seconds > 0) ||
           refuse_value(given, "seconds, such as 90 or 0.5, or the word none");
}

bool take_startup_timeout(const GivenOption *given)
{
    given->options->bisect.startup_limit_given = true;
    return parse_seconds(given, &given->options->replay.limits.startup);
}

bool take_stall_timeout(const GivenOption *given)
{
    given->options->bisect.stall_limit_given = true;
    return parse_seconds(given, &given->options->replay.limits.stall);
}

bool take_seconds(const GivenOption *given)
{
    return parse_seconds(given, given->member);
}

bool take_stop_after(const GivenOption *given)
{
    Limits *limits = &given->options->replay.limits;
    if (text_equal(given->value, "checkpoint")) {
        limits->stop_at_checkpoint = true;
        return true;
    }
    if (!ends_with(given->value, "%"))
        return parse_seconds(given, &limits->stop_after) ||
               refuse_value(given, "seconds, a percentage such as 10%, or the word checkpoint");
    double percent;
    if (!parse_real(text_slice(given->arena, given->value, strlen(given->value) - 1), &percent) ||
        percent <= 0 || percent > 100)
        return refuse_value(given, "seconds, or a percentage above 0 and up to 100");
    limits->stop_at_fraction = percent / 100;
    return true;
}

/* The API cuts the period down to a whole number, and takes 0 to mean five minutes. */
bool take_checkpoint_period(const GivenOption *given)
{
    double *period = &given->options->replay.checkpoint_period;
    return (parse_real(given->value, period) && *period >= 1 && *period <= 1e9) ||
           refuse_value(given, "seconds, from 1 to 1000000000");
}

bool take_range(const GivenOption *given)
{
    Options *options = given->options;
    const char *dots = strstr(given->value, "..");
    options->bisect.has_range = true;
    return (dots &&
            parse_between(text_slice(given->arena, given->value, (size_t)(dots - given->value)),
                          LONG_MIN / 4, LONG_MAX / 4, &options->bisect.range.good) &&
            parse_between(dots + 2, options->bisect.range.good + 1, LONG_MAX / 4,
                          &options->bisect.range.bad)) ||
           refuse_value(given, "LO..HI, two whole numbers of which the first is smaller");
}

bool take_count(const GivenOption *given)
{
    return parse_between(given->value, 1, MOST_SHARDS, given->member) ||
           refuse_value(given, "a count from 1 to 10000");
}

bool take_count_or_zero(const GivenOption *given)
{
    return parse_between(given->value, 0, 1000, given->member) ||
           refuse_value(given, "a count from 0 to 1000");
}

bool take_word(const GivenOption *given)
{
    words_add(given->arena, given->member, given->value);
    return true;
}

bool take_shard(const GivenOption *given)
{
    BatchOptions *batch = &given->options->batch;
    const char *slash = strchr(given->value, '/');
    return (slash && parse_between(slash + 1, 1, MOST_SHARDS, &batch->shards) &&
            parse_between(text_slice(given->arena, given->value, (size_t)(slash - given->value)), 1,
                          batch->shards, &batch->shard)) ||
           refuse_value(given, "I/N, where I runs from 1 to N");
}

bool take_max_slowdown(const GivenOption *given)
{
    double percent;
    if (!parse_real(text_slice(given->arena, given->value,
                               strlen(given->value) - ends_with(given->value, "%")),
                    &percent) ||
        percent < 0)
        return refuse_value(given, "a percentage, such as 5%");
    given->options->batch.max_slowdown = percent / 100;
    return true;
}

bool take_disturbance(const GivenOption *given)
{
    return disturbance_parse(given->arena, given->value,
                             LIST_ADD(given->arena, &given->options->replay.disturbances.list),
                             given->error);
}
