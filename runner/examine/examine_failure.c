/* Finds out whose fault a crash, a hang, a stray write or a refused call is. */
#include "examine/branches.h"
#include "examine/examine.h"
#include "examine/failure_trial.h"
#include "examine/simulation.h"
#include "recording/walk.h"

#include <string.h>

/* An error from a wait, and not from the launch's own call, is how a GPU reports a fault. */
static FaultKind kind_of_failure(const Excerpt *excerpt, const PlayStop *stop)
{
    switch (stop->ending) {
    case PLAY_BUILD_FAILED:
        return FAULT_BUILD_FAILURE;
    case PLAY_CRASHED:
        return FAULT_CRASH;
    case PLAY_HUNG:
        return FAULT_HANG;
    case PLAY_LEFT_BUFFER:
        return FAULT_OUT_OF_BOUNDS;
    default:
        return excerpt->launch && matches_any("clFinish*|clWaitForEvents*|clFlush*", stop->text)
                   ? FAULT_CRASH
                   : FAULT_API_ERROR;
    }
}

static bool runs_code(const FailureTrial *trial)
{
    return trial->evidence.is_launch && trial->evidence.kind != FAULT_API_ERROR;
}

/* A driver that fails in another way, or before the call, says nothing about it. */
RunEnd end_of(const FailureTrial *trial, const ExcerptRun *run)
{
    PlayEnding ending = run->stop.ending;
    if (ending == PLAY_OK)
        return RUN_PASSES;
    return ending != PLAY_CANNOT && ending != PLAY_INTERRUPTED && run->stop.entry &&
                   kind_of_failure(trial->exam.excerpt, &run->stop) == trial->evidence.kind
               ? RUN_FAILS
               : RUN_NOT_MADE;
}

static void repeat_failure(FailureTrial *trial)
{
    static const char name[] = "the call by itself";
    Examination *exam = &trial->exam;
    FailureEvidence *evidence = &trial->evidence;
    const Inquiry *inquiry = exam->inquiry;
    PlayerOptions options = evidence->kind == FAULT_OUT_OF_BOUNDS ? with_guard_zones(exam, ODD_FILL)
                                                                  : (PlayerOptions){0};
    ExcerptRun run = run_on(exam, exam->excerpt, inquiry->suspect, options, 1);
    evidence->suspect = end_of(trial, &run);
    trial->log = is_empty(trial->stop->log) ? run.stop.log : trial->stop->log;
    trial->limit = run.stop.limit ? run.stop.text : trial->stop->limit;
    trial->repeated = run.stop;
    if (evidence->suspect != RUN_PASSES) {
        tell_outcome(exam, name, "on %s: %s.", inquiry->suspect->name, run.stop.text);
        return;
    }
    tell_outcome(exam, name, "%s gets through it.", inquiry->suspect->name);
    add_fact(exam,
             "By itself the call succeeds there, so it depends on earlier calls or on chance.");
}

static void keep_expected(const Inquiry *inquiry, Excerpt *excerpt, const ExcerptRun *run)
{
    for (size_t i = 0; run->rounds.count && i < excerpt->buffers.count; i++) {
        Bytes content = run->rounds.items->items[i];
        excerpt->buffers.items[i].expected = bytes_copy(inquiry->arena, content);
    }
}

static void count_run(FailureTrial *trial, const char *name, const ExcerptRun *run)
{
    Examination *exam = &trial->exam;
    RunEnd end = end_of(trial, run);
    trial->evidence.passes += end == RUN_PASSES;
    trial->evidence.fails += end == RUN_FAILS;
    if (end != RUN_NOT_MADE)
        words_add(exam->arena, end == RUN_PASSES ? &trial->passing : &trial->failing, name);
    if (end == RUN_PASSES)
        tell_outcome(exam, "other drivers", "%s gets through it.", name);
    else
        tell_outcome(exam, "other drivers", "%s %s: %s.", name,
                     end == RUN_FAILS ? "fails too" : "could not make the call", run->stop.text);
}

/* One other driver is enough for code that Oclgrind will run too. */
static void ask_other_drivers(FailureTrial *trial, Excerpt *excerpt)
{
    Examination *exam = &trial->exam;
    FailureEvidence *evidence = &trial->evidence;
    PlayerOptions options =
        runs_code(trial) ? with_guard_zones(exam, ODD_FILL) : (PlayerOptions){0};
    unsigned enough = runs_code(trial) ? 1 : 2;
    FOR_EACH (driver, drivers_besides_suspect(exam)) {
        if (is_simulator(*driver) || evidence->passes + evidence->fails >= enough)
            continue;
        ExcerptRun run = run_on(exam, exam->excerpt, *driver, options, 1);
        if (run.stop.ending == PLAY_LEFT_BUFFER) {
            const char *text = stray_write_text(exam, &run.stop);
            evidence->leaves_buffer = true;
            tell_outcome(exam, "guard zones", "on %s it %s.", (*driver)->name, text);
            if (evidence->kind == FAULT_OUT_OF_BOUNDS)
                add_fact(exam, "It does so on %s too.", (*driver)->name);
            else
                add_fact(exam, "On %s it %s.", (*driver)->name, text);
            return;
        }
        count_run(trial, (*driver)->name, &run);
        if (run.stop.ending == PLAY_OK && !trial->control) {
            trial->control = *driver;
            keep_expected(exam->inquiry, excerpt, &run);
        }
    }
}

/* Oclgrind accepts much that is not OpenCL, and so only ever joins another driver. */
static void ask_if_simulator_accepts(FailureTrial *trial)
{
    Examination *exam = &trial->exam;
    Simulation simulation = simulate_acceptance(exam);
    if (simulation.run.stop.ending == PLAY_CANNOT) {
        tell_outcome(exam, SIMULATOR_NAME, "Oclgrind could not test it: %s.", simulation.problem);
        return;
    }
    if (simulation.run.stop.ending == PLAY_OK || !trial->evidence.passes)
        count_run(trial, SIMULATOR_NAME, &simulation.run);
    else
        tell_outcome(exam, SIMULATOR_NAME, "Oclgrind may lack what it needs: %s.",
                     simulation.problem);
    FOR_EACH (report, simulation.log.reports) {
        if (report->kind == OCLGRIND_INVALID_CALL && !trial->evidence.passes &&
            end_of(trial, &simulation.run) == RUN_FAILS && trial->evidence.kind == FAULT_API_ERROR)
            add_fact(exam, "Oclgrind reports \"%s\".", report->title);
    }
}

static const char *first_line(const FailureTrial *trial)
{
    const Examination *exam = &trial->exam;
    const char *suspect = exam->inquiry->suspect->name;
    const PlayStop *stop = trial->evidence.suspect == RUN_FAILS ? &trial->repeated : trial->stop;
    switch (trial->evidence.kind) {
    case FAULT_OUT_OF_BOUNDS:
        return text_format(exam->arena, "on %s %s", suspect, stray_write_text(exam, stop));
    case FAULT_HANG:
        return text_format(exam->arena, "%s on %s",
                           trial->evidence.is_slow ? "is very slow" : "does not end", suspect);
    case FAULT_CRASH:
        return stop->ending == PLAY_CRASHED && stop->status > 0 && sigabbrev_np(stop->status)
                   ? text_format(exam->arena, "crashes on %s with SIG%s", suspect,
                                 sigabbrev_np(stop->status))
                   : text_format(exam->arena, "faults on %s: %s", suspect, stop->text);
    default:
        return text_format(exam->arena, "fails on %s: %s", suspect, stop->text);
    }
}

static void add_drivers(Examination *exam, Words names, const char *verb)
{
    if (names.count)
        add_fact(exam, "It %s on %s.", verb, words_join(exam->arena, names, " and on "));
}

/* The recorded driver may be an installed one, which must not count twice. So the recording speaks
 * only where Oclgrind is all that there is. */
static void ask_recording(FailureTrial *trial)
{
    Examination *exam = &trial->exam;
    const Inquiry *inquiry = exam->inquiry;
    if (!inquiry->recording_sides_with_reference || !is_simulator(inquiry->reference) ||
        text_equal(recording_facts(inquiry->recording)->platform, SIMULATOR_NAME))
        return;
    Walk walk = walk_begin(exam->arena, inquiry->recording);
    trial->evidence.passed_in_recording =
        walk_to(&walk, exam->excerpt->entry) && !walk.entry->status;
    if (trial->evidence.passed_in_recording)
        add_fact(exam, "It succeeded in the recorded run, which passed.");
}

/* `again` is the trial as it was before any witness had spoken. It takes the place of the first if
 * the same witnesses can run the suspect's lines. */
static void try_suspects_branches(FailureTrial *trial, FailureTrial again, Excerpt *excerpt)
{
    Branches branches = compare_branches(&trial->exam, trial->control);
    const FailureEvidence *first = &trial->evidence, *second = &again.evidence;
    if (!branches.departure)
        return;
    if (branches.alike) {
        again.exam.excerpt = branches.alike;
        ask_other_drivers(&again, excerpt);
        test_kernel(&again);
    }
    bool is_as_good = second->passes >= first->passes &&
                      (second->simulated.coverage || !first->simulated.coverage);
    if (is_as_good || second->fails || decide_failure(second).blame == BLAME_APP) {
        *trial = again;
        add_fact(&trial->exam, "%s In these tests, all were given the suspect's lines.",
                 branches.departure);
    } else {
        trial->evidence.is_branch_in_doubt = note_other_branches(&trial->exam, &branches);
    }
}

Conclusion examine_failure(Inquiry *inquiry, Excerpt *excerpt, const PlayStop *stop)
{
    SCOPED_ARENA(arena);
    FailureTrial trial = {examination_of(&arena, inquiry, excerpt), .stop = stop};
    FailureEvidence *evidence = &trial.evidence;
    evidence->kind = kind_of_failure(excerpt, stop);
    evidence->is_launch = excerpt->launch;
    evidence->uses_local_memory = trial.exam.traits & TRAIT_LOCAL_MEMORY;
    repeat_failure(&trial);
    if (evidence->kind == FAULT_API_ERROR)
        check_call_against_api(&trial);
    FailureTrial again = trial;
    again.exam.facts = words_copy(&arena, trial.exam.facts);
    ask_other_drivers(&trial, excerpt);
    if (runs_code(&trial))
        test_kernel(&trial);
    else if (evidence->passes < 2)
        ask_if_simulator_accepts(&trial);
    if (runs_code(&trial) && decide_failure(evidence).blame == BLAME_DRIVER)
        try_suspects_branches(&trial, again, excerpt);
    if (evidence->kind == FAULT_BUILD_FAILURE && excerpt->program)
        check_rejected_source(&trial);
    if (evidence->kind == FAULT_HANG && evidence->simulated.bearing != REPORT_BEARS)
        tell_slow_from_stuck(&trial);
    add_drivers(&trial.exam, trial.passing, "succeeds");
    add_drivers(&trial.exam, trial.failing, "fails in the same way");
    ask_recording(&trial);
    Decision decision = decide_failure(evidence);
    bool strays = decision.kind == FAULT_OUT_OF_BOUNDS && evidence->kind == FAULT_CRASH;
    return conclude(&trial.exam, decision,
                    text_format(&arena, "%s%s", strays ? "accesses memory out of bounds, and " : "",
                                first_line(&trial)));
}

Answer app_fails_with(Inquiry *inquiry, Excerpt *excerpt, const PlayStop *stop)
{
    SCOPED_ARENA(arena);
    FailureTrial trial = {examination_of(&arena, inquiry, excerpt), .stop = stop,
                          .evidence.kind = kind_of_failure(excerpt, stop)};
    ExcerptRun run = run_on(&trial.exam, excerpt, inquiry->suspect, (PlayerOptions){0}, 1);
    bool fails = end_of(&trial, &run) == RUN_FAILS;
    return fails || examine_failure(inquiry, excerpt, stop).blame == BLAME_APP ? YES : NO;
}
