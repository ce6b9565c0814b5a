#include "tune/copy.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/write.h"
#include "bundle/expected.h"
#include "compare/results.h"
#include "experiment/cleanup.h"
#include "replay/run_directory.h"

#include <sys/socket.h>

/* The app sends its status once a second, and a rate needs the moment at which each came. */
static const double look_seconds = 0.04;

typedef struct {
    int socket;
    CopyMessage message;
    double sample_time;
} Reporter;

static void on_status(void *context, Phase phase, const Observation *observation)
{
    (void)phase;
    Reporter *reporter = context;
    CopyMessage *message = &reporter->message;
    const History *history = &observation->use.history;
    HistorySample sample =
        history->count ? history->samples[history->count - 1] : (HistorySample){0};
    if (observation->work.fraction_done <= message->fraction &&
        sample.time <= reporter->sample_time)
        return;
    double began_at = running_seconds() - observation->time.active;
    reporter->sample_time = sample.time;
    *message = (CopyMessage){observation->work.fraction_done,
                             began_at + observation->work.fraction_done_at,
                             sample.cpu_seconds,
                             began_at + sample.time,
                             history->peak_resident_bytes,
                             .longest_quiet = observation->work.longest_quiet};
    write_all(reporter->socket, message, sizeof *message);
}

static Answer results_match(Comparisons comparisons)
{
    bool proves_something = false;
    FOR_EACH (comparison, comparisons)
        proves_something |= !proves_nothing(comparison);
    return proves_something ? comparisons_match(comparisons) : UNKNOWN;
}

/* A result that is compared with itself shows whether the rule finds anything in it. */
static bool keep_results(Arena *arena, const char *folder, Report *report)
{
    const Task *task = report->task;
    Results results =
        results_in(arena, task, run_directory_at(arena, report->run_directory).results);
    Error error;
    if (!results.count)
        return false;
    if (!results_write(folder, results, NULL, &error)) {
        run_directory_amend(arena, report, &error);
        return false;
    }
    return results_match(compare_folders(arena, rules_of_task(arena, task),
                                         result_names(arena, task), folder, folder)) == YES;
}

static void describe_use(const Observation *observation, CopyMessage *message)
{
    message->wall = observation->time.active;
    message->cpu_seconds = observation->use.user_seconds + observation->use.system_seconds;
    message->resident_bytes = observation->use.history.peak_resident_bytes;
    if (!observation->gpu)
        return;
    FOR_EACH (card, observation->gpu->outside.cards)
        if (card_may_be_apps(&observation->gpu->outside, card))
            snprintf(message->pci, sizeof message->pci, "%s", card->pci);
}

static void run_copy(const void *context)
{
    SCOPED_ARENA(arena);
    const CopyPlan *plan = context;
    AUTO_CLOSE int socket = child_take_socket();
    Reporter reporter = {.socket = socket};
    Trial trial = *plan->trial;
    trial.options.callbacks =
        (StatusCallbacks){on_status, .context = &reporter, .look_seconds = look_seconds};
    Report report = trial_run(&arena, plan->experiment, &trial, plan->run_directory);

    CopyMessage *message = &reporter.message;
    message->is_last = true;
    message->was_compared = report.verdict->comparisons.count;
    message->results_match = results_match(report.verdict->comparisons);
    message->left_results = report.verdict->cause == CAUSE_OK && plan->keep_results_in
                                ? keep_results(&arena, plan->keep_results_in, &report)
                                : message->results_match != UNKNOWN;
    message->cause = report.verdict->cause;
    snprintf(message->summary, sizeof message->summary, "%s", report.verdict->summary);
    if (report.observation)
        describe_use(report.observation, message);
    if (message->cause == CAUSE_OK || message->cause == CAUSE_INTERRUPTED)
        remove_run_if_ours(plan->run_directory);
    write_all(socket, message, sizeof *message);
}

Child copy_start(const CopyPlan *plan)
{
    return child_start(run_copy, plan);
}

bool copy_receive(const Child *child, CopyMessage *message)
{
    return recv(child->socket, message, sizeof *message, MSG_WAITALL) == sizeof *message;
}
