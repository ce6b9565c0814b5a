#include "watch/payload_watch.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "watch/crash_watch.h"
#include "watch/payload_facts.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define FRACTION_FILE "fraction_done"
#define SPORADIC_WISH_FILE "ac"

/* docker_wrapper asks about its container every 10 s, and then removes the container and the image.
 */
static const double wrapper_seconds = 30;
/* A tool gets so long to start the payload, or to write its report. */
static const double tool_seconds = 120, terminate_seconds = 2;

static bool is_of_tool(const PayloadFacts *facts, pid_t pid)
{
    SCOPED_ARENA(scratch);
    char program[4096] = "";
    return facts->tool_files &&
           (readlink(process_path(&scratch, pid, 0, "exe"), program, sizeof program - 1) < 0 ||
            path_is_within(program, facts->tool_files));
}

static pid_t topmost_process(const PayloadFacts *facts)
{
    SCOPED_ARENA(scratch);
    if (!facts->tool_files)
        return facts->now.first;
    FOR_EACH (pid, process_family(&scratch, facts->now.first))
        if (!is_of_tool(facts, *pid))
            return *pid;
    return 0;
}

/* The times of a process's children pass to it when it reaps them, so the sum only falls if the
 * topmost process has gone. */
static void measure(PayloadFacts *facts)
{
    enum { USER = 11, SYSTEM, REAPED_USER, REAPED_SYSTEM };
    SCOPED_ARENA(scratch);
    double ticks[REAPED_SYSTEM + 1] = {0}, rate = (double)sysconf(_SC_CLK_TCK);
    FOR_EACH (pid, process_family(&scratch, facts->process)) {
        const char *after_name = strrchr(process_file(&scratch, *pid, 0, "stat"), ')');
        Words fields = text_split(&scratch, after_name ? after_name + 1 : "", " ");
        for (size_t i = USER; i <= REAPED_SYSTEM && i < fields.count; i++)
            ticks[i] += strtod(fields.items[i], NULL);
        facts->peak_memory_bytes = fmax(facts->peak_memory_bytes,
                                        1024 * (double)process_number(*pid, 0, "status", "VmHWM"));
    }
    facts->user_seconds = fmax(facts->user_seconds, (ticks[USER] + ticks[REAPED_USER]) / rate);
    facts->system_seconds =
        fmax(facts->system_seconds, (ticks[SYSTEM] + ticks[REAPED_SYSTEM]) / rate);
}

static void adopt(Progress *progress, PayloadFacts *facts)
{
    Arena *arena = progress->tracker->arena;
    const char *refusal =
        facts->sampler ? cpu_sampler_join(facts->sampler, process_family(arena, facts->process))
                       : NULL;
    if (refusal)
        words_add_once(arena, &progress->observation->warnings,
                       text_format(arena, "no CPU profile was taken: %s", refusal));
    facts->was_seen = true;
}

static void find_payload(Progress *progress, PayloadFacts *facts)
{
    SCOPED_ARENA(scratch);
    Arena *arena = progress->tracker->arena;
    Payload before = facts->now, now = facts->setup->runtime->payload->look(&scratch, facts->setup);
    const char **texts[][2] = {{&before.engine_error, &now.engine_error},
                               {&before.refusal, &now.refusal},
                               {&before.probe_obstacle, &now.probe_obstacle}};
    FOR_EACH_ROW (text, texts)
        if (*(*text)[1])
            *(*text)[1] = *(*text)[0] ? *(*text)[0] : text_copy(arena, *(*text)[1]);
    facts->now = now;
    if (now.was_started && !before.was_started)
        progress->gpu->container_began_at = monotonic_seconds();
    if (!before.was_started || before.first || (before.is_out_of_sight && before.is_running))
        progress->gpu->container_ended_at = monotonic_seconds();
    pid_t earlier = facts->process;
    facts->process = topmost_process(facts);
    progress->gpu->container = now.first;
    progress->gpu->probe_obstacle = now.probe_obstacle;
    if (facts->process && facts->process != earlier)
        adopt(progress, facts);
}

/* The payload cannot be hung while it is not there. */
static bool is_excused(const PayloadFacts *facts, double now)
{
    if (!facts->now.was_started)
        return facts->now.is_building;
    if (!facts->now.is_running)
        return now - facts->container_seen_at < wrapper_seconds;
    return !facts->process && !facts->now.is_out_of_sight && now - facts->seen_at < tool_seconds;
}

/* The wrapper passes on only every 10 s that its sporadic payload has ended its turn. */
static bool has_gone_idle(const Progress *progress)
{
    SCOPED_ARENA(scratch);
    const char *path = slot_path(&scratch, progress->tracker->slot, SPORADIC_WISH_FILE);
    return progress->observation->sporadic.is_in_turn &&
           strtol(file_head(&scratch, path, 16), NULL, 10) == APP_IS_IDLE;
}

/* The engine frees its space again before the verdict, and the notes of its calls may be lost. */
static bool is_disk_full(const char *folder)
{
    enum { LEAST_FREE_BYTES = 256 << 10 };
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || !disk.f_blocks)
        return false;
    return (geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize < LEAST_FREE_BYTES ||
           (disk.f_files && !disk.f_ffree);
}

void payload_look(Progress *progress)
{
    PayloadFacts *facts = progress->observation->payload;
    if (!facts)
        return;
    double now = progress->observation->time.active;
    bool was_started = facts->now.was_started;
    find_payload(progress, facts);
    measure(facts);
    facts->disk_was_full |= is_disk_full(facts->setup->directory);
    if (progress->start->ending == ENDED_BY_ITSELF)
        facts->is_lost = facts->now.is_running && !facts->now.first && !facts->now.is_out_of_sight;
    if (facts->process || !was_started)
        facts->seen_at = now;
    if (facts->now.is_running || !was_started)
        facts->container_seen_at = now;
    /* A stop point counts from the payload's start, and the start-up's limit from the build's end.
     */
    if (!was_started)
        progress->app_started_at = INFINITY;
    if (facts->now.is_building)
        progress->began_at = now;
    if (is_excused(facts, now) || (facts->now.is_running && has_gone_idle(progress)))
        progress->last_progress_at = now;
}

pid_t working_process(const Progress *progress)
{
    const PayloadFacts *facts = progress->observation->payload;
    if (!progress->tracker->running)
        return 0;
    return facts ? facts->process : progress->tracker->app.pid;
}

Pids working_family(Arena *arena, const Progress *progress)
{
    const Tracker *tracker = progress->tracker;
    return progress->observation->payload ? process_family(arena, working_process(progress))
                                          : app_family(arena, &tracker->run, &tracker->app);
}

Phase payload_phase(const Progress *progress, Phase phase)
{
    const PayloadFacts *facts = progress->observation->payload;
    if (!facts || phase > PHASE_RUNNING)
        return phase;
    if (!facts->now.was_started)
        return PHASE_STARTUP;
    return facts->now.is_running ? PHASE_RUNNING : PHASE_EXIT;
}

/* The wrapper passes this file's number on only every 10 s. */
AppStatus payload_status(const PayloadFacts *facts, AppStatus reported)
{
    SCOPED_ARENA(scratch);
    const char *text =
        file_head(&scratch, slot_path(&scratch, facts->setup->slot, FRACTION_FILE), 64);
    char *end;
    double fraction = strtod(text, &end);
    return (AppStatus){.is_attached = reported.is_attached,
                       .is_fresh = facts->now.was_started && end != text,
                       .mentions_fraction = true,
                       .fraction_done = fraction};
}

Reason payload_last_words(Arena *arena, const PayloadFacts *facts)
{
    Reason reason =
        reason_in_log(arena, facts->log, 0, known_lines(arena, facts->setup->slot->task));
    reason.file = "the container's log";
    return reason;
}

static void signal_payload(const PayloadFacts *facts, int signal_number)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (pid, process_family(&scratch, facts->now.first)) {
        uint64_t started = process_start_time(*pid);
        if (!is_of_tool(facts, *pid))
            signal_process(*pid, started, signal_number);
    }
}

void payload_stop(Progress *progress, bool (*pause)(void *context), void *context)
{
    PayloadFacts *facts = progress->observation->payload;
    if (!facts || !facts->tool_files)
        return;
    find_payload(progress, facts);
    pid_t stopped = facts->process;
    signal_payload(facts, SIGTERM);
    double began_at = running_seconds();
    while (facts->now.is_running && running_seconds() - began_at < tool_seconds && pause(context)) {
        /* A program that the tool starts later is one of its helpers. */
        if (running_seconds() - began_at > terminate_seconds && stopped &&
            facts->process == stopped)
            signal_payload(facts, SIGKILL);
        find_payload(progress, facts);
    }
    progress->start->tool_killed |= facts->now.first != 0;
}

void payload_conclude(Progress *progress)
{
    PayloadFacts *facts = progress->observation->payload;
    if (!facts)
        return;
    ResourceUse *use = &progress->observation->use;
    use->user_seconds = facts->earlier_user_seconds += facts->user_seconds;
    use->system_seconds = facts->earlier_system_seconds += facts->system_seconds;
    use->peak_memory_bytes = facts->peak_memory_bytes;
    facts->user_seconds = facts->system_seconds = 0;
    if (facts->now.was_started && !facts->was_seen)
        use->user_seconds = use->system_seconds = NAN;
}
