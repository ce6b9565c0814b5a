#include "cuda_image/targets.h"

#include <stdio.h>
#include <string.h>

bool machine_code_runs_on(Target target, unsigned capability)
{
    if (!capability || !target.capability)
        return true;
    if (target.suffix == 'a')
        return target.capability == capability;
    return target.capability / 10 == capability / 10 && target.capability <= capability;
}

bool ptx_compiles_for(Target target, unsigned capability)
{
    if (target.suffix)
        return machine_code_runs_on(target, capability);
    return !capability || target.capability <= capability;
}

static unsigned specificity(Target target)
{
    return target.suffix == 'a' ? 2 : target.suffix == 'f';
}

bool is_better_target(Target one, Target other)
{
    if (one.capability != other.capability)
        return one.capability > other.capability;
    return specificity(one) > specificity(other);
}

void targets_add(Targets *targets, Target target)
{
    size_t at = 0;
    while (at < targets->count && is_better_target(target, targets->items[at]))
        at++;
    if (targets->count == MOST_NAMED_TARGETS ||
        (at < targets->count && !is_better_target(targets->items[at], target)))
        return;
    memmove(&targets->items[at + 1], &targets->items[at], (targets->count++ - at) * sizeof target);
    targets->items[at] = target;
}

static void append(char *text, const char *more)
{
    size_t length = strlen(text);
    snprintf(text + length, TARGETS_TEXT_BYTES - length, "%s", more);
}

static void append_targets(char *text, const char *prefix, const Targets *targets)
{
    for (size_t i = 0; i < targets->count; i++) {
        char name[32];
        Target target = targets->items[i];
        snprintf(name, sizeof name, "%s_%u%c", prefix, target.capability, target.suffix);
        append(text, !i ? " for " : i + 1 < targets->count ? ", " : " and ");
        append(text, target.capability ? name : "an unknown card");
    }
}

void targets_text(const Targets *machine_code, const Targets *ptx, char text[TARGETS_TEXT_BYTES])
{
    *text = 0;
    append(text, machine_code->count ? "code" : ptx->count ? "" : "neither code nor PTX");
    append_targets(text, "sm", machine_code);
    if (ptx->count)
        append(text, machine_code->count ? ", and PTX" : "PTX");
    append_targets(text, "compute", ptx);
}
