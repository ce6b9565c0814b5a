#include "gpu/forcing.h"

#include "base/file.h"
#include "base/path.h"
#include "base/variables.h"
#include "gpu/trace.h"
#include "inspect/symbols.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

static const char *const names[FORCE_KINDS] = {
    [FORCE_BLOCKING_WRITES] = "blocking-writes",
    [FORCE_BLOCKING_READS] = "blocking-reads",
    [FORCE_SERIAL] = "serial",
    [FORCE_FULL_WAITS] = "full-waits",
    [FORCE_LATE] = "late",
    [FORCE_FILL] = "fill",
    [FORCE_PRIVATE_BUFFERS] = "private-buffers",
};

typedef struct {
    const char *name, *option;
    ForceKind kind_count;
    /* These functions are linked into the app, but are not its own. */
    const char *runtime_functions;
    const char *variable_for_late;
    bool counts_launches;
} ApiRow;

static const ApiRow apis[FORCED_APIS] = {
    [FORCED_OPENCL] = {"OpenCL", FORCE_OPTION, .kind_count = FORCE_KINDS},
    /* Loading a kernel at its first launch waits for all streams, which would undo a delay. */
    [FORCED_CUDA] = {"CUDA", "--cuda-force", FORCE_PRIVATE_BUFFERS,
                     "libcudart_static_*|__cuda*|cudart::*|cuda[A-Z]*|cudaError *|__device_stub_*",
                     "CUDA_MODULE_LOADING=EAGER", true},
};

const char *force_option(ForcedApi api)
{
    return apis[api].option;
}

const char *force_name(ForceKind kind)
{
    return names[kind];
}

const char *force_names(Arena *arena, ForcedApi api)
{
    Words words = {0};
    for (ForceKind kind = 0; kind < apis[api].kind_count; kind++)
        words_format(arena, &words, "%s%s", names[kind], kind == FORCE_FILL ? "=BYTE" : "");
    return words_join(arena, words, ", ");
}

bool forces_anything(const Forcing *forcing)
{
    FOR_EACH_ROW (range, forcing->calls)
        if (range->last)
            return true;
    return false;
}

bool forces_api(const Forcing *forcing, ForcedApi api)
{
    return forcing->api == api && forces_anything(forcing);
}

void add_forcing_variables(Arena *arena, const Forcing *forcing, const Words *base,
                           Words *variables)
{
    const char *variable = apis[forcing->api].variable_for_late;
    CallRange late = forcing->calls[FORCE_LATE];
    if (variable && late.last && late.first != UINT64_MAX &&
        !variable_value_over(base, *variables, text_slice(arena, variable, strcspn(variable, "="))))
        words_add(arena, variables, variable);
}

static bool skip(const char **at, const char *text)
{
    bool is_there = starts_with(*at, text);
    *at += is_there ? strlen(text) : 0;
    return is_there;
}

static bool read_number(const char **at, uint64_t *number)
{
    if (!isdigit((unsigned char)**at))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(*at, &end, starts_with(*at, "0x") ? 16 : 10);
    *at = end;
    return !errno;
}

static bool read_range(const char **at, CallRange *range)
{
    if (!read_number(at, &range->first))
        return false;
    if (!skip(at, ".."))
        range->last = range->first;
    else if (**at && !read_number(at, &range->last))
        return false;
    return range->first && range->first <= range->last;
}

bool forcing_add(const char *value, Forcing *forcing)
{
    ForceKind kind = 0;
    while (kind < FORCE_KINDS && !skip(&value, names[kind]))
        kind++;
    uint64_t fill = forcing->fill;
    CallRange range = ALL_CALLS;
    if (kind >= apis[forcing->api].kind_count ||
        (kind == FORCE_FILL && !(skip(&value, "=") && read_number(&value, &fill))) ||
        fill > UINT8_MAX || (skip(&value, "@") && !read_range(&value, &range)) || *value)
        return false;
    forcing->calls[kind] = range;
    forcing->fill = (uint8_t)fill;
    return true;
}

static const char *range_text(Arena *arena, CallRange range)
{
    if (range.first == range.last)
        return text_format(arena, "@%" PRIu64, range.first);
    if (range.last != UINT64_MAX)
        return text_format(arena, "@%" PRIu64 "..%" PRIu64, range.first, range.last);
    return range.first == 1 ? "" : text_format(arena, "@%" PRIu64 "..", range.first);
}

Words forcing_values(Arena *arena, const Forcing *forcing)
{
    Words values = {0};
    for (ForceKind kind = 0; kind < FORCE_KINDS; kind++)
        if (forcing->calls[kind].last)
            words_format(arena, &values, "%s%s%s", names[kind],
                         kind == FORCE_FILL ? text_format(arena, "=0x%02x", forcing->fill) : "",
                         range_text(arena, forcing->calls[kind]));
    return values;
}

static Words name_callers(Arena *arena, const ApiRow *api, const ForcedCalls *calls)
{
    enum { CALLERS_NAMED = 2 };
    Words callers = {0};
    FOR_EACH_ROW (place, calls->callers) {
        const char *path = SHARED_TEXT(arena, place->module);
        if (!path || callers.count == CALLERS_NAMED)
            break;
        AUTO_SYMBOLS Dwfl *symbols = is_file(path) ? symbols_of_file(path) : NULL;
        Frame frame = symbols ? frame_with_source(arena, symbols, place->address) : (Frame){0};
        if (frame.function && api->runtime_functions &&
            matches_any(api->runtime_functions, frame.function))
            callers = (Words){0};
        else if (!frame.function)
            words_format(arena, &callers, "%s+0x%" PRIx64, path_name(path), place->address);
        else if (frame.source)
            words_format(arena, &callers, "%s (%s)", frame.function, frame.source);
        else
            words_format(arena, &callers, "%.*s", (int)strcspn(frame.function, "("),
                         frame.function);
    }
    return callers;
}

static void warn_of(Arena *arena, const ApiRow *api, const ForceResult *result, Words *warnings)
{
    const char *name = names[result->kind];
    uint64_t early = result->early_writes + result->early_other_waits;
    if (result->skipped)
        words_format(arena, warnings, "%s %s had to leave %s call%s unchanged", api->option, name,
                     count_text(arena, result->skipped), plural(result->skipped));
    else if (!result->changed)
        words_format(arena, warnings, "%s %s had no effect: the app made no such call", api->option,
                     name);
    if (early)
        words_format(arena, warnings,
                     "the %s driver returned from %s wait%s before the work was complete",
                     api->name, count_text(arena, early), plural(early));
}

ForceResults forcing_results(Arena *arena, const Forcing *forcing, const ForcingRecord *record,
                             Words *warnings)
{
    const ApiRow *api = &apis[forcing->api];
    ForceResults results = {0};
    for (ForceKind kind = 0; kind < FORCE_KINDS; kind++) {
        if (!forcing->calls[kind].last)
            continue;
        const ForcedCalls *calls = &record->kinds[kind];
        ForceResult result = {kind,
                              trusted_count(calls->calls),
                              trusted_count(calls->changed),
                              trusted_count(calls->skipped),
                              .callers = name_callers(arena, api, calls),
                              api->counts_launches,
                              trusted_count(calls->launches)};
        if (kind == FORCE_FULL_WAITS) {
            result.early_writes = trusted_count(record->early_writes);
            result.early_other_waits = trusted_count(record->early_other_waits);
        }
        warn_of(arena, api, &result, warnings);
        *LIST_ADD(arena, &results) = result;
    }
    return results;
}
