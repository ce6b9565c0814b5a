/* Looks for a launch that computes with what new buffers hold. One side has a pattern in them and
 * the other zeros, and both count the pattern's byte as 0. So bytes that are never written, and are
 * only copied or read back, make no difference. */
#include "explain/cuda_lockstep.h"
#include "explain/cuda_search.h"
#include "explain/kernel_history.h"

#include <sys/param.h>

static const char experiment_name[] = "fills";

/* The launch has to give the same two outcomes in two more plays. */
static bool differs_again(const CudaLockstep *first, const FreePlay *play)
{
    SCOPED_CUDA_LOCKSTEP(again);
    EntryNumber entry = first->walk.entry->number;
    cuda_lockstep_begin(&again, first->inquiry, play, entry - 1);
    again.last = entry;
    bool is_confirmed = cuda_lockstep_next(&again) &&
                        patches_equal(again.changes[TESTED], first->changes[TESTED]) &&
                        patches_equal(again.changes[TRUSTED], first->changes[TRUSTED]);
    add_outcome(first->inquiry, experiment_name, "Two more plays %s at launch %s.",
                is_confirmed ? "differ in just the same way" : "do not differ in that way",
                count_text(first->inquiry->arena, first->walk.entry->launch));
    return is_confirmed;
}

static bool is_steady(const Inquiry *inquiry, const Snapshot *snapshot)
{
    enum { ROUNDS = 16, SECONDS = 2 };
    SCOPED_ARENA(scratch);
    PlayerOptions options = {.stall_seconds = inquiry->stall_seconds};
    SnapshotRun run = snapshot_run(&scratch, snapshot, inquiry->suspect, &options, ROUNDS, SECONDS,
                                   inquiry->experiment->temporary);
    FOR_EACH (round, run.rounds)
        if (!patches_equal(*round, snapshot->expected))
            return false;
    return run.rounds.count && !run.stop.ending;
}

/* Gives the zero side's outcome in the differing pages, and leaves unwritten bytes as they are. */
static Patches with_pattern(Arena *arena, const CudaLockstep *lockstep, const Snapshot *snapshot)
{
    Patches mended = {0};
    FOR_EACH (patch, lockstep->changes[TRUSTED]) {
        ByteRange range = {patch->offset, patch->bytes.size};
        unsigned char *bytes = arena_alloc(arena, range.size);
        const unsigned char *wrong = lockstep->changes[TESTED].items[mended.count].bytes.start;
        memory_copy_range(snapshot->before, snapshot->expected, patch->buffer, range, bytes);
        for (size_t i = 0; i < range.size; i++)
            bytes[i] = wrong[i] == patch->bytes.start[i] ? bytes[i] : patch->bytes.start[i];
        *LIST_ADD(arena, &mended) = (Patch){patch->buffer, range.offset, {bytes, range.size}};
    }
    return mended;
}

static Conclusion blame_fill(Inquiry *inquiry, const Walk *walk, const char *effect)
{
    Arena *arena = inquiry->arena;
    Conclusion conclusion = conclusion_at(arena, walk, FAULT_UNINITIALISED_READ);
    conclusion.blame = BLAME_APP;
    words_format(arena, &conclusion.summary,
                 "%s reads memory of a buffer that nothing has written.",
                 walk_call_text(arena, walk));
    words_format(arena, &conclusion.summary, "%s, and CUDA promises nothing about those.", effect);
    return conclusion;
}

/* The snapshot has the pattern in its new buffers, and expects what the launch gives with zeros. */
static Lead lead_of_steady_launch(const CudaLockstep *lockstep)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    Inquiry *inquiry = lockstep->inquiry;
    Arena *arena = inquiry->arena;
    EntryNumber entry = lockstep->walk.entry->number;
    ExaminedLaunch *launch = take_launch(inquiry, &lockstep->sides[TESTED], entry, &player);
    Snapshot *snapshot = launch ? &launch->snapshot : NULL;
    Patches with_zeros;
    if (!launch || !player_play(&player, entry) ||
        !memory_changes(&scratch, snapshot->before, &player, &snapshot->expected) ||
        !write_patches(&player, with_pattern(&scratch, lockstep, snapshot)) ||
        !memory_changes(arena, snapshot->before, &player, &with_zeros))
        return (Lead){0};
    player_end(&player);
    if (!is_steady(inquiry, snapshot))
        return (Lead){0};
    Conclusion conclusion = blame_fill(
        inquiry, &lockstep->walk, "What the app reads back changes with the bytes in new buffers");
    describe_differences(arena, snapshot, with_zeros, snapshot->expected, &conclusion.differences);
    snapshot->expected = with_zeros;
    snapshot->has_expected = launch->goes_wrong_alone = true;
    return lead_of_launch(launch, conclusion);
}

static void look_into(CudaLockstep *lockstep, const FreePlay *play, Lead *lead, const char **doubt)
{
    Inquiry *inquiry = lockstep->inquiry;
    const char *call = walk_call_text(inquiry->arena, &lockstep->walk);
    cuda_lockstep_make_room(lockstep);
    if (!differs_again(lockstep, play))
        return;
    Answer reaches = cuda_difference_reaches_app(lockstep, NULL);
    if (reaches == YES)
        *lead = lead_of_steady_launch(lockstep);
    add_outcome(inquiry, experiment_name, "They change %s, and that %s what the app reads back.",
                call,
                reaches == YES  ? "changes"
                : reaches == NO ? "never reaches"
                                : "may or may not reach");
    if ((reaches != NO || lockstep->is_partial) && !is_lead(lead) && !*doubt)
        *doubt = text_format(inquiry->arena,
                             "%s seems to compute with memory that nothing has written, but that "
                             "was not shown to matter.",
                             call);
}

/* The launch has to stop with the pattern, and get through with zeros, twice over. */
static bool look_into_stop(Inquiry *inquiry, const FreePlay *play, Lead *lead, Error *error)
{
    SCOPED_ARENA(scratch);
    EntryNumber entry = 0;
    for (int count = 0; count < 2 * SIDE_COUNT; count++) {
        SCOPED_PLAYER(player);
        Side side = play->sides[count % SIDE_COUNT];
        side.options.waits_for_each = true;
        bool passes = start_player(&scratch, inquiry, &side, &player) &&
                      player_play(&player, entry ? entry : LAST_ENTRY);
        entry = entry ? entry : player.stop.entry;
        bool fails = player.stop.ending >= PLAY_CRASHED && player.stop.entry == entry;
        if (count % SIDE_COUNT == TESTED ? !fails : !passes)
            return check_not_interrupted(&player.stop, error);
    }
    SCOPED_PLAYER(player);
    Walk walk = walk_begin(&scratch, inquiry->recording);
    ExaminedLaunch *launch = take_launch(inquiry, &play->sides[TESTED], entry, &player);
    if (!launch || !walk_to(&walk, entry))
        return check_not_interrupted(&player.stop, error);
    launch->goes_wrong_alone = true;
    *lead = lead_of_launch(
        launch, blame_fill(inquiry, &walk, "It faults or hangs with other bytes in new buffers"));
    return true;
}

static ValueDifference size_of_difference(const CudaLockstep *lockstep)
{
    return (ValueDifference){.differing = patches_size(lockstep->changes[TESTED])};
}

bool search_uninitialised_read(Inquiry *inquiry, const FreePlay *play, Lead *lead,
                               const char **doubt, Error *error)
{
    SCOPED_CUDA_LOCKSTEP(lockstep);
    Index histories = {0};
    double deadline = end_of_patience(inquiry);
    LastLaunches last = last_launches_before_read(inquiry, play);
    cuda_lockstep_begin(&lockstep, inquiry, play, play->same_until);
    /* What comes after the first read that differs cannot be the reason for that. */
    lockstep.last = MIN(lockstep.last, last.read ? last.read : LAST_ENTRY);
    while (!is_lead(lead) && cuda_lockstep_next(&lockstep)) {
        ValueDifference size = size_of_difference(&lockstep);
        if (is_worth_examining(history_of(inquiry->arena, &histories, &lockstep.walk), &size) ||
            is_last_before_read(&last, &lockstep.walk))
            look_into(&lockstep, play, lead, doubt);
        lockstep.deadline = deadline;
    }
    if (!cuda_lockstep_check(&lockstep, error))
        return false;
    bool stops = play->stops[TESTED].ending >= PLAY_CRASHED && !play->stops[TRUSTED].ending;
    cuda_lockstep_end(&lockstep);
    return is_lead(lead) || !stops || look_into_stop(inquiry, play, lead, error);
}
