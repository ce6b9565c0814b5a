/* Looks for bugs in a kernel, with compute-sanitizer and with guard zones. Both need the buffers
 * moved apart, which breaks a pointer that the player cannot recognise. */
#include "base/path.h"
#include "cuda_examine/launch_trial.h"
#include "cuda_examine/sanitizer_log.h"
#include "inquiry/cuda_drivers.h"

#include <inttypes.h>
#include <math.h>

#define SANITIZER "compute-sanitizer"
#define PADDING_TEXT "65536"

enum { GUARDED_ROUNDS = 6, GUARDED_SECONDS = 10 };
enum { PADDING = 65536, SANITIZER_SLOWDOWN = 4, LEAST_SANITIZER_SECONDS = 60 };

const PlayerDriver *control_of(const LaunchTrial *trial)
{
    return trial->independent ? trial->independent : trial->inquiry->suspect;
}

static bool is_doubtful(const SnapshotRun *run, ObjectId buffer)
{
    FOR_EACH (doubtful, run->doubtful_buffers)
        if (*doubtful == buffer)
            return true;
    return false;
}

static bool is_recorded_address(const Snapshot *snapshot, uint64_t address)
{
    FOR_EACH (buffer, snapshot->buffers)
        if (address - buffer->address < buffer->size)
            return true;
    return false;
}

static uint64_t distance_from(const Placement *placement, uint64_t address)
{
    uint64_t end = placement->address + placement->size;
    return address < placement->address ? placement->address - address
           : address >= end             ? address - end + 1
                                        : 0;
}

/* An overrun into a neighbour cannot be told from a pointer that is meant to reach it. */
static void note_if_in_neighbour(LaunchTrial *trial, ObjectId id, int64_t offset)
{
    const BufferState *buffer = snapshot_buffer(trial->snapshot, id);
    if (buffer && (uint64_t)offset >= buffer->size &&
        is_recorded_address(trial->snapshot, buffer->address + (uint64_t)offset))
        state_fact(trial, "For the app, that access lands in a neighbouring buffer. This assumes "
                          "that the kernel does not mean it to.");
}

/* The kernel may have a pointer that was not translated, or reach one buffer by its distance from
 * another. Either is right where the app had its buffers. */
static bool may_come_from_moving(const Snapshot *snapshot, const SnapshotRun *run, uint64_t address)
{
    const Placement *nearest = NULL;
    bool is_right_in_place = is_recorded_address(snapshot, address);
    FOR_EACH (placement, run->placements) {
        uint64_t recorded = snapshot_buffer(snapshot, placement->buffer)->address;
        is_right_in_place |= is_recorded_address(snapshot, address - placement->address + recorded);
        if (!nearest || distance_from(placement, address) < distance_from(nearest, address))
            nearest = placement;
    }
    if (!nearest || distance_from(nearest, address) > PADDING)
        return is_right_in_place;
    return distance_from(nearest, address) &&
           (is_doubtful(run, nearest->buffer) || is_recorded_address(snapshot, address));
}

static Words sanitizer_command(Arena *arena, const char *path, const char *tool)
{
    Words command =
        WORDS(arena, path, "--tool", tool, "--demangle", "no", "--show-backtrace", "device",
              "--print-limit", "20", "--kernel-name-exclude", "kns=boinc_replay_checksums");
    if (text_equal(tool, "memcheck"))
        words_extend(arena, &command,
                     WORDS(arena, "--padding", PADDING_TEXT, "--report-api-errors", "no"));
    return command;
}

static Checked give_up_on_sanitizer(LaunchTrial *trial, const char *problem)
{
    Inquiry *inquiry = trial->inquiry;
    if (!inquiry->cuda.sanitizer_problem) {
        inquiry->cuda.sanitizer_problem = text_copy(inquiry->arena, problem);
        add_outcome(inquiry, SANITIZER, "%s", problem);
    }
    state_fact(trial, "%s", problem);
    return NOT_CHECKED;
}

static Checked judge_reports(LaunchTrial *trial, const char *tool, const PlayerDriver *driver,
                             const SnapshotRun *run, const SanitizerLog *log, Bounds *bounds)
{
    const SanitizerReport *counted = NULL;
    FOR_EACH (report, log->reports) {
        bool is_artefact =
            report->has_address && may_come_from_moving(trial->snapshot, run, report->address);
        bounds->is_doubtful |= is_artefact;
        if (report_counts(report, trial->code.uses_atomics) && !is_artefact &&
            (!counted || report->is_write > counted->is_write))
            counted = report;
    }
    /* Once a pointer is wrong, all that the kernel does with what it reads there is wrong too. */
    counted = bounds->is_doubtful ? NULL : counted;
    const char *said = text_format(
        trial->arena, "%s reports on %s: \"%s\".%s", tool, driver->name,
        (counted ? counted : log->reports.items)->text,
        bounds->is_doubtful ? " That may come only from moving the buffers apart." : "");
    tell(trial, SANITIZER, "%s", said);
    state_fact(trial, SANITIZER "'s %s", said);
    FOR_EACH (placement, run->placements)
        if (counted && counted->has_address &&
            distance_from(placement, counted->address) <= PADDING)
            note_if_in_neighbour(trial, placement->buffer,
                                 (int64_t)(counted->address - placement->address));
    bounds->reports_write = counted && counted->is_write;
    return counted ? CHECK_REPORTS : CHECK_UNCLEAR;
}

static Checked sanitize(LaunchTrial *trial, const PlayerDriver *driver, const char *tool,
                        Bounds *bounds)
{
    Arena *arena = trial->arena;
    const Inquiry *inquiry = trial->inquiry;
    const char *path = path_of_command(arena, SANITIZER);
    if (inquiry->cuda.sanitizer_problem || !path)
        return give_up_on_sanitizer(
            trial, path ? inquiry->cuda.sanitizer_problem
                        : SANITIZER " is not in PATH. It comes with NVIDIA's CUDA Toolkit, which "
                                    "is the package nvidia-cuda-toolkit on Debian and Ubuntu.");
    PlayerDriver checked = *driver;
    checked.launcher = sanitizer_command(arena, path, tool);
    PlayerOptions options = {.moves_buffers = text_equal(tool, "memcheck"),
                             .stall_seconds = fmax(LEAST_SANITIZER_SECONDS,
                                                   SANITIZER_SLOWDOWN * inquiry->stall_seconds)};
    SnapshotRun run = run_alone(trial, &checked, options, 1, 0);
    SanitizerLog log = sanitizer_log_parse(arena, run.output, trial->snapshot->kernel.name);
    if (log.reports.count)
        return judge_reports(trial, tool, driver, &run, &log, bounds);
    if (log.refusal)
        return give_up_on_sanitizer(
            trial, text_format(arena,
                               SANITIZER " refuses to work: \"%s\". Install the version that "
                                         "belongs to this driver and device.",
                               log.refusal));
    if (made_launch(&run) && log.is_clean) {
        trial->has_slowed_outcome = !options.moves_buffers;
        trial->slowed_outcome = run.rounds.items[0];
        tell(trial, SANITIZER, "%s finds nothing on %s.", tool, driver->name);
        return CHECK_CLEAN;
    }
    tell(trial, SANITIZER, "%s gives no answer on %s: %s.", tool, driver->name,
         run.stop.ending ? run.stop.text : "it does not end with a clean summary");
    bool faults = run.stop.ending == PLAY_CRASHED && run.stop.entry;
    return log.has_summary && (faults || made_launch(&run)) ? CHECK_UNCLEAR : NOT_CHECKED;
}

Checked test_races(LaunchTrial *trial, const PlayerDriver *driver)
{
    Checked races = trial->code.may_use_shared_memory
                        ? sanitize(trial, driver, "racecheck", &(Bounds){0})
                        : CHECK_CLEAN;
    if (races == CHECK_REPORTS)
        return races;
    Checked barriers = sanitize(trial, driver, "synccheck", &(Bounds){0});
    return barriers >= CHECK_UNCLEAR || races == CHECK_CLEAN ? barriers : races;
}

static const char *write_text(const LaunchTrial *trial, const PlayStop *stop)
{
    Arena *arena = trial->arena;
    const BufferState *buffer = snapshot_buffer(trial->snapshot, stop->buffer);
    const char *title = snapshot_buffer_title(arena, trial->snapshot, stop->buffer);
    if (!buffer || stop->offset < 0)
        return text_format(arena, "writes before the start of %s: at offset %" PRId64, title,
                           stop->offset);
    return text_format(arena, "writes past the end of %s: at offset %s, where it has %s bytes",
                       title, count_text(arena, (uint64_t)stop->offset),
                       count_text(arena, buffer->size));
}

/* Gives false if the launch did not get through, and then notes why. */
static bool run_guarded(LaunchTrial *trial, const PlayerDriver *driver, unsigned char fill,
                        Bounds *bounds, SnapshotRun *outcome)
{
    static const char name[] = "guard zones";
    PlayerOptions options = {.guard_bytes = GUARD_ZONE_BYTES, .guard_fill = fill};
    SnapshotRun run = *outcome = run_alone(trial, driver, options, GUARDED_ROUNDS, GUARDED_SECONDS);
    if (made_launch(&run)) {
        bounds->is_doubtful |= run.doubtful_buffers.count != 0;
        return true;
    }
    if (run.stop.ending != PLAY_LEFT_BUFFER || !run.stop.entry) {
        tell(trial, name, "it does not get through on %s: %s.", driver->name, run.stop.text);
        return false;
    }
    bool doubts = is_doubtful(&run, run.stop.buffer);
    const char *text = write_text(trial, &run.stop);
    tell(trial, name, "on %s it %s.%s", driver->name, text,
         doubts ? " That may come only from moving the buffers apart." : "");
    bounds->is_doubtful |= doubts;
    bounds->writes_outside = doubts ? UNKNOWN : YES;
    if (!doubts)
        note_if_in_neighbour(trial, run.stop.buffer, run.stop.offset);
    if (!doubts && !trial->stray_access)
        trial->stray_access = text;
    return false;
}

static bool all_rounds_give(const SnapshotRun *run, Patches outcome)
{
    FOR_EACH (round, run->rounds)
        if (!patches_equal(*round, outcome))
            return false;
    return true;
}

/* A launch that varies by itself differs between any two runs. So each fill has to give its own
 * outcome again and again, and the first in another process too. */
static void try_guard_zones(LaunchTrial *trial, const PlayerDriver *driver, Bounds *bounds)
{
    SnapshotRun one, other, again;
    Bounds seen = {0};
    bool passes = run_guarded(trial, driver, FILL_PATTERN, &seen, &one) &&
                  run_guarded(trial, driver, 0, &seen, &other);
    bool differs = passes && !patches_equal(one.rounds.items[0], other.rounds.items[0]);
    bool is_steady = differs && all_rounds_give(&one, one.rounds.items[0]) &&
                     all_rounds_give(&other, other.rounds.items[0]) &&
                     run_guarded(trial, driver, FILL_PATTERN, &seen, &again) &&
                     all_rounds_give(&again, one.rounds.items[0]);
    bounds->writes_outside = passes && seen.writes_outside != YES ? NO : seen.writes_outside;
    bounds->is_doubtful |= seen.is_doubtful && (!passes || is_steady);
    if (!passes)
        return;
    /* The zones do not show which buffer was left, so memcheck has to clear a doubtful one. */
    bool counts = is_steady && (!seen.is_doubtful || bounds->memcheck == CHECK_REPORTS);
    bounds->reads_outside = counts ? YES : differs ? UNKNOWN : NO;
    tell(trial, "guard zones", "on %s it writes nothing outside its buffers%s.", driver->name,
         is_steady ? ", but its values change with what lies around them"
         : differs ? ""
                   : ", and its values do not depend on what lies around them");
    if (counts && !trial->stray_access)
        trial->stray_access =
            "reads outside its buffers, and its values change with what lies there";
}

Bounds test_bounds(LaunchTrial *trial, const PlayerDriver *driver)
{
    Bounds bounds = {0};
    bounds.memcheck = sanitize(trial, driver, "memcheck", &bounds);
    try_guard_zones(trial, driver, &bounds);
    return bounds;
}

KernelTests test_kernel_bounds(LaunchTrial *trial, bool doubts_build)
{
    KernelTests tests = {trial->code.is_compiled, .bounds = test_bounds(trial, control_of(trial))};
    tests.tried_ptx = trial->from_ptx && (doubts_build || tests.is_compiled) &&
                      shows_invalid_access(&tests.bounds);
    if (tests.tried_ptx)
        tests.from_ptx = test_bounds(
            trial, driver_from_ptx(trial->arena, control_of(trial), !tests.is_compiled));
    return tests;
}
