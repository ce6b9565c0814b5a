/* Takes the values of the options that trace, force, record and play an app's GPU calls. */
#include "cli/option_values.h"
#include "gpu/forcing.h"

#include <limits.h>
#include <string.h>

bool take_gpu_wait(const GivenOption *given)
{
    ProbeOptions *probes = &given->options->replay.probes;
    probes->trace = probes->block_on_wait = true;
    return text_equal(given->value, "block") || refuse_value(given, "the word block");
}

bool take_gpu_timeline(const GivenOption *given)
{
    ProbeOptions *probes = &given->options->replay.probes;
    probes->trace = probes->timeline = true;
    return true;
}

static bool take_force(const GivenOption *given, ForcedApi api)
{
    Forcing *forcing = &given->options->replay.probes.forcing;
    if (forces_anything(forcing) && forcing->api != api)
        return FAIL(given->error, CAUSE_USAGE, "%s cannot be given together with %s", given->name,
                    force_option(forcing->api));
    forcing->api = api;
    return forcing_add(given->value, forcing) ||
           refuse_value(given,
                        text_format(given->arena, "one of %s, each with an optional @N or @N..M",
                                    force_names(given->arena, api)));
}

bool take_opencl_force(const GivenOption *given)
{
    return take_force(given, FORCED_OPENCL);
}

bool take_cuda_force(const GivenOption *given)
{
    return take_force(given, FORCED_CUDA);
}

bool take_cpu_as_gpu(const GivenOption *given)
{
    given->options->replay.probes.cpu_as_gpu = given->options->task.needs_gpu = true;
    given->options->task.cpu_as_gpu = true;
    return true;
}

bool take_record_from(const GivenOption *given)
{
    ProbeOptions *probes = &given->options->replay.probes;
    long launch = 0;
    probes->record = true;
    probes->window.from_checkpoint = text_equal(given->value, "checkpoint");
    if (!probes->window.from_checkpoint && !parse_between(given->value, 1, LONG_MAX, &launch))
        return refuse_value(given,
                            "the number of a launch, counted from 1, or the word checkpoint");
    probes->window.first_launch = (uint64_t)launch;
    return true;
}

/* The units are powers of 1000, as in the reports. */
static bool parse_size(Arena *arena, const char *text, double *bytes)
{
    static const char *const units[] = {"b", "k|kb", "m|mb", "g|gb", "t|tb"};
    size_t digits = strspn(text, "0123456789.");
    const char *unit = text_trim(arena, text_lower(arena, text + digits));
    if (!parse_real(text_slice(arena, text, digits), bytes))
        return false;
    FOR_EACH_ROW (names, units) {
        if (!*unit || matches_any(*names, unit))
            return true;
        *bytes *= 1000;
    }
    return false;
}

bool take_record_limit(const GivenOption *given)
{
    ProbeOptions *probes = &given->options->replay.probes;
    double bytes;
    if (!parse_size(given->arena, given->value, &bytes) || bytes < 1e4 || bytes > 1e15)
        return refuse_value(given, "a size from 10k to 1000T, such as 500M or 2G");
    probes->record = true;
    probes->window.most_bytes = (uint64_t)bytes;
    return true;
}

bool take_played_launches(const GivenOption *given)
{
    const char *value = given->value, *dots = strstr(value, "..");
    long first, last;
    if (!parse_between(dots ? text_slice(given->arena, value, (size_t)(dots - value)) : value, 1,
                       LONG_MAX, &first) ||
        !parse_between(dots ? dots + 2 : value, first, LONG_MAX, &last))
        return refuse_value(given, "a launch, counted from 1, or a range of them such as 5..20");
    given->options->played_launches.first = (uint64_t)first;
    given->options->played_launches.last = (uint64_t)last;
    return true;
}

bool take_extracted_launch(const GivenOption *given)
{
    long launch;
    if (!parse_between(given->value, 1, LONG_MAX, &launch))
        return refuse_value(given, "the number of a launch, counted from 1");
    given->options->extracted_launch = (uint64_t)launch;
    return true;
}
