#include "cuda_examine/launch_trial.h"

#include "base/interrupt.h"
#include "inquiry/cuda_drivers.h"

LaunchTrial launch_trial_of(Arena *arena, Inquiry *inquiry, const Snapshot *snapshot)
{
    KernelCode code = kernel_code(inquiry, &snapshot->kernel);
    return (LaunchTrial){
        inquiry,
        arena,
        snapshot,
        code,
        text_format(arena, "launch %s", count_text(arena, snapshot->launch)),
        independent_witness(inquiry),
        .from_ptx =
            code.has_ptx ? driver_from_ptx(arena, inquiry->suspect, !code.is_compiled) : NULL};
}

void tell(const LaunchTrial *trial, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (check_interrupt(IGNORED_ERROR))
        add_outcome(trial->inquiry, name, "For %s, %s", trial->number,
                    text_vformat(trial->arena, format, arguments));
    va_end(arguments);
}

void state_fact(LaunchTrial *trial, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    words_add_once(trial->arena, &trial->facts, text_vformat(trial->arena, format, arguments));
    va_end(arguments);
}

SnapshotRun run_alone(const LaunchTrial *trial, const PlayerDriver *driver, PlayerOptions options,
                      unsigned rounds, double seconds)
{
    const Inquiry *inquiry = trial->inquiry;
    if (!check_interrupt(IGNORED_ERROR))
        return (SnapshotRun){{PLAY_INTERRUPTED, .text = "interrupted", .log = ""}, .output = ""};
    if (options.stall_seconds == 0)
        options.stall_seconds = inquiry->stall_seconds;
    experiment_status(inquiry->experiment,
                      text_format(trial->arena, "examining %s on %s", trial->number, driver->name));
    return snapshot_run(trial->arena, trial->snapshot, driver, &options, rounds, seconds,
                        inquiry->experiment->temporary);
}

ValueDifferenceKind describe_differences(Arena *arena, const Snapshot *snapshot, Patches expected,
                                         Patches actual, BufferDifferences *described)
{
    ValueDifferenceKind worst = SAME_BYTES;
    *described = (BufferDifferences){0};
    FOR_EACH (each, snapshot_differences(arena, snapshot, expected, actual)) {
        BufferDifference *added = LIST_ADD(arena, described);
        *added = (BufferDifference){snapshot_buffer_title(arena, snapshot, each->buffer),
                                    each->difference};
        if (each->difference.kind > worst) {
            BufferDifference first = described->items[0];
            described->items[0] = *added;
            *added = first;
            worst = each->difference.kind;
        }
    }
    return worst;
}

ValueDifferenceKind worst_difference(const Snapshot *snapshot, Patches one, Patches other)
{
    SCOPED_ARENA(scratch);
    return describe_differences(&scratch, snapshot, one, other, &(BufferDifferences){0});
}

Patches patches_kept(Arena *arena, Patches patches)
{
    Patches kept = {0};
    FOR_EACH (patch, patches)
        *LIST_ADD(arena, &kept) =
            (Patch){patch->buffer, patch->offset, bytes_copy(arena, patch->bytes)};
    return kept;
}

Conclusion conclusion_of_ruling(Arena *arena, Ruling ruling, Words lines)
{
    Conclusion conclusion = {.blame = blame_of(ruling.basis),
                             .kind = ruling.kind,
                             .is_harmless = is_harmless(ruling.basis),
                             .is_unstable = ruling.basis == DRIVER_IS_UNSTABLE,
                             .reference_looks_wrong = ruling.basis == UNSURE_REFERENCE};
    FOR_EACH (line, lines)
        words_add(arena, &conclusion.summary, text_copy(arena, *line));
    if (what_would_rule(ruling.basis))
        words_add(arena, &conclusion.summary, what_would_rule(ruling.basis));
    return conclusion;
}

Conclusion conclude_trial(const LaunchTrial *trial, Ruling ruling, const char *first)
{
    Arena *arena = trial->inquiry->arena;
    const char *kernel = text_copy(arena, trial->snapshot->kernel.title);
    Words lines = {0};
    words_format(trial->arena, &lines, "%s (kernel %s) %s.", trial->number, kernel, first);
    words_extend(trial->arena, &lines, trial->facts);
    Conclusion conclusion = conclusion_of_ruling(arena, ruling, lines);
    conclusion.launch = trial->snapshot->launch;
    conclusion.kernel = kernel;
    return conclusion;
}
