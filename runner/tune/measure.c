#include "tune/measure.h"

#include "base/child_group.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "experiment/cleanup.h"
#include "inspect/memory.h"
#include "tune/card_meter.h"
#include "tune/copy.h"

#include <math.h>

/* A task that takes a moment is timed many times, so that its spread is known. */
static const double shortest_refill = 1;
/* A window is lengthened until its rate is this sure. */
static const double wanted_spread = 0.015, survey_spread = 0.1;
/* A trial is given up when less than this share of the memory that it found is still free. */
static const double least_free_memory = 0.04;

typedef struct {
    Child child;
    size_t copy; /* This is the index of its latest copy. */
    const char *run_directory;
    bool has_started, has_told_end;
} Lane;

typedef struct {
    Arena *arena, *result_arena;
    const TrialPlan *plan;
    TrialKind kind;
    Lane *lanes;
    ChildGroup children;
    CopyRecords copies;
    CardMeter meter;
    Measurement *result;
    Rate rate;
    const char *pci;
    double began_at, free_memory;
    double since; /* All lanes have been busy from then on. It is INFINITY until they are. */
    long running;
    bool is_stopping, has_undecided;
} Bench;

static void fail_trial(Bench *bench, Cause cause, const char *summary, const char *run_directory)
{
    Measurement *result = bench->result;
    bench->is_stopping = true;
    if (result->cause != CAUSE_OK)
        return;
    result->cause = cause;
    result->summary = text_copy(bench->result_arena, summary);
    result->run_directory = run_directory && is_directory(run_directory)
                                ? text_copy(bench->result_arena, run_directory)
                                : NULL;
}

static void start_copy(Bench *bench, long number)
{
    const TrialPlan *plan = bench->plan;
    Lane *lane = &bench->lanes[number];
    const char *directory = path_not_taken(
        bench->arena, text_format(bench->arena, "%s-%zu", plan->folder, bench->copies.count + 1));
    double now = running_seconds();
    if (!lane->has_started && number == plan->copies - 1)
        bench->since = now;
    *lane = (Lane){
        copy_start(&(CopyPlan){plan->experiment, plan->trial, directory, plan->keep_results_in}),
        bench->copies.count, directory, .has_started = true};
    *LIST_ADD(bench->arena, &bench->copies) = (CopyRecord){number, .started_at = now};
    if (lane->child.pid)
        bench->running++;
    else
        fail_trial(bench, CAUSE_SYSTEM_ERROR, "No process could be started for a copy.", NULL);
}

static void start_due_copies(Bench *bench)
{
    for (long number = 0; number < bench->plan->copies && !bench->is_stopping; number++) {
        const Lane *lane = &bench->lanes[number];
        if (lane->has_started
                ? !lane->child.pid && bench->kind == TRIAL_REFILL
                : running_seconds() >= bench->began_at + (double)number * bench->plan->spacing)
            start_copy(bench, number);
    }
}

/* One run that differs is kept as the evidence. */
static void take_results(Bench *bench, const Lane *lane, const CopyMessage *message)
{
    Measurement *result = bench->result;
    result->finished++;
    result->left_results |= message->left_results;
    bench->has_undecided |= message->results_match == UNKNOWN;
    if (message->cause != CAUSE_OK && result->cause == CAUSE_OK &&
        (!result->summary || (message->results_match == NO && result->results_match != NO))) {
        result->summary = text_copy(bench->result_arena, message->summary);
        result->run_directory = text_copy(bench->result_arena, lane->run_directory);
    } else {
        remove_run_if_ours(lane->run_directory);
    }
    if (result->results_match != NO)
        result->results_match = message->results_match == NO ? NO
                                : bench->has_undecided       ? UNKNOWN
                                                             : YES;
}

static void take_end(Bench *bench, Lane *lane, const CopyMessage *message)
{
    CopyRecord *copy = &bench->copies.items[lane->copy];
    lane->has_told_end = true;
    if (*message->pci)
        bench->pci = text_copy(bench->arena, message->pci);
    /* Our interrupt may also have come after the app's end, and cut the comparison short. */
    VerdictKind kind = cause_verdict(message->cause);
    if (bench->is_stopping && (kind == VERDICT_ERROR || kind == VERDICT_PASS)) {
        remove_run_if_ours(lane->run_directory);
        return;
    }
    bool was_compared = message->cause == CAUSE_RESULT_DIFFERS ||
                        (message->cause == CAUSE_NO_EVIDENCE && message->was_compared);
    if (message->cause != CAUSE_OK && !was_compared) {
        fail_trial(bench, message->cause, message->summary, lane->run_directory);
        return;
    }
    take_results(bench, lane, message);
    copy->is_finished = true;
    copy->ended_at = running_seconds();
    copy->wall = message->wall;
    copy->cpu_seconds = message->cpu_seconds;
    /* The task was shorter than its window. */
    if (bench->kind != TRIAL_REFILL && !bench->is_stopping)
        bench->kind = TRIAL_WHOLE;
}

static void add_sample(Arena *arena, Samples *samples, Sample sample)
{
    Sample last = samples->count ? samples->items[samples->count - 1] : (Sample){0};
    if (sample.at > last.at + 0.01)
        *LIST_ADD(arena, samples) = sample;
}

static void hear(Bench *bench, Lane *lane)
{
    CopyMessage message;
    if (!copy_receive(&lane->child, &message)) {
        child_finish(bench->arena, &lane->child, 5);
        bench->running--;
        if (!lane->has_told_end)
            fail_trial(bench, CAUSE_SYSTEM_ERROR,
                       "Our process that ran a copy ended without a result.", lane->run_directory);
        return;
    }
    Measurement *result = bench->result;
    CopyRecord *copy = &bench->copies.items[lane->copy];
    result->resident_bytes = fmax(result->resident_bytes, message.resident_bytes);
    result->longest_quiet = fmax(result->longest_quiet, message.longest_quiet);
    if (message.is_last) {
        take_end(bench, lane, &message);
        return;
    }
    if (message.fraction > 0 && message.fraction < 1)
        add_sample(bench->arena, &copy->fractions, (Sample){message.fraction_at, message.fraction});
    add_sample(bench->arena, &copy->cpu, (Sample){message.cpu_at, message.cpu_seconds});
}

static void wait_for_copies(Bench *bench)
{
    SCOPED_ARENA(scratch);
    const bool *is_ready =
        child_group_wait(&scratch, &bench->children, isinf(bench->since) ? 10 : 100);
    for (long i = 0; i < bench->plan->copies && bench->running; i++)
        if (is_ready[i])
            hear(bench, &bench->lanes[i]);
    card_meter_look(&bench->meter);
}

/* A window begins when the last copy to get going first reports progress. */
static Rate rate_of_window(const Bench *bench)
{
    double since = bench->since;
    FOR_EACH (copy, bench->copies)
        since = fmax(since, copy->fractions.count ? copy->fractions.items->at : INFINITY);
    return rate_of_progress(bench->copies, since);
}

static bool has_measured_enough(Bench *bench)
{
    const TrialPlan *plan = bench->plan;
    Rate rate = bench->rate =
        bench->kind == TRIAL_WHOLE    ? rate_of_one_round(bench->copies, plan->copies)
        : bench->kind == TRIAL_REFILL ? rate_of_refills(bench->copies, plan->copies, bench->since)
                                      : rate_of_window(bench);
    double span = rate.to - rate.from;
    if (rate.tasks_per_second <= 0)
        return false;
    if (bench->kind == TRIAL_SURVEY)
        return rate.spread <= survey_spread && span >= fmin(plan->window, 5) &&
               1 / rate.tasks_per_second > plan->long_task;
    if (bench->kind == TRIAL_WINDOW)
        return span >= plan->window - 0.1 &&
               (rate.spread <= wanted_spread || span >= plan->longest_window);
    if (bench->kind == TRIAL_WHOLE)
        return true;
    return span >= shortest_refill;
}

static void show_progress(const Bench *bench)
{
    double least = 1;
    for (long i = 0; i < bench->plan->copies && bench->lanes[i].has_started; i++) {
        const CopyRecord *copy = &bench->copies.items[bench->lanes[i].copy];
        Samples fractions = copy->fractions;
        if (!copy->is_finished)
            least = fmin(least, fractions.count ? fractions.items[fractions.count - 1].value : 0);
    }
    bench->plan->show_progress(bench->plan->context, running_seconds() - bench->began_at, least);
}

static bool run_lanes(Bench *bench, Error *error)
{
    bool goes_on = true;
    while (!bench->is_stopping || bench->running) {
        goes_on = goes_on && check_interrupt(error);
        if (!bench->is_stopping && available_memory() < least_free_memory * bench->free_memory)
            fail_trial(bench, CAUSE_SYSTEM_ERROR,
                       "The host's memory was running out, so the copies were stopped.", NULL);
        bench->is_stopping = bench->is_stopping || !goes_on || has_measured_enough(bench);
        if (bench->is_stopping)
            child_group_interrupt(&bench->children);
        start_due_copies(bench);
        show_progress(bench);
        if (bench->running || !bench->is_stopping)
            wait_for_copies(bench);
    }
    return goes_on;
}

/* Copies that run once are nearly in step, so none computes while another sleeps at its end. Under
 * a client one would, so that sleep is taken out here and counted as a window's start-up is. Their
 * own start-up stays in, since it may use the card. */
static void take_rate(Bench *bench)
{
    const TrialPlan *plan = bench->plan;
    Measurement *result = bench->result;
    Rate rate = bench->rate;
    double copies = (double)plan->copies, duration = copies / rate.tasks_per_second;
    double last_sleep = plan->trial->options.protocol->finish_file ? FINISH_SLEEP_SECONDS : 0;
    result->rate = rate.tasks_per_second;
    result->spread = rate.spread;
    result->cores = rate.cores;
    if (bench->kind == TRIAL_WHOLE && plan->copies > 1) {
        result->overhead = fmin(last_sleep, duration / 2);
        result->rate = copies / (duration - result->overhead);
    } else if (bench->kind == TRIAL_SURVEY || bench->kind == TRIAL_WINDOW) {
        result->overhead = rate.startup + last_sleep;
    }
    const MeteredCard *card = metered_card(&bench->meter, bench->pci);
    if (!card)
        return;
    result->watts = card_watts(card, rate.from, rate.to);
    result->free_card_share = card->first_free_share;
    result->card_share = (card->first_free_share - card->least_free_share) / copies;
}

bool measure(Arena *arena, const TrialPlan *plan, Measurement *measurement, Error *error)
{
    SCOPED_ARENA(scratch);
    *measurement = (Measurement){
        .rate = NAN, .cores = NAN, .watts = NAN, .card_share = NAN, .free_card_share = NAN};
    const Trial *trial = plan->trial;
    bool has_card = task_uses_gpu(&trial->selection.task) && !trial->options.probes.cpu_as_gpu;
    Bench bench = {&scratch,
                   arena,
                   plan,
                   plan->kind,
                   .lanes = arena_alloc(&scratch, (size_t)plan->copies * sizeof(Lane)),
                   .meter = has_card ? card_meter_begin(&scratch) : (CardMeter){0},
                   .result = measurement,
                   .pci = "",
                   .free_memory = available_memory(),
                   .since = INFINITY};
    for (long i = 0; i < plan->copies; i++) {
        bench.lanes[i].child = NO_CHILD;
        *LIST_ADD(&scratch, &bench.children.members) = &bench.lanes[i].child;
    }
    bench.began_at = running_seconds();
    bool has_run = run_lanes(&bench, error);
    card_meter_end(&bench.meter);
    measurement->seconds = running_seconds() - bench.began_at;
    if (has_run && measurement->cause == CAUSE_OK)
        take_rate(&bench);
    return has_run && (measurement->cause == CAUSE_OK ||
                       disk_has_room(plan->experiment->directory.path, error));
}
