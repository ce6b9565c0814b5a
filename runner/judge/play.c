#include "judge/play.h"

#include "base/clock.h"
#include "player/launch_checksums.h"
#include "player/outcome.h"

#include <string.h>
#include <sys/wait.h>

#define CHECK "read-backs"

static const char *counted(Arena *arena, uint64_t count, const char *noun)
{
    return text_format(arena, "%s %s%s", count_text(arena, count), noun,
                       count == 1              ? ""
                       : ends_with(noun, "ch") ? "es"
                                               : "s");
}

static const char *launches_text(Arena *arena, uint64_t first, uint64_t last)
{
    return first == last ? text_format(arena, "launch %s", count_text(arena, first))
                         : text_format(arena, "launches %s to %s", count_text(arena, first),
                                       count_text(arena, last));
}

/* A play is compared with the recording, and a window with its first play. */
typedef struct {
    const PlayOutcome *outcome;
    const char *prefix, *standard;
    bool is_window;
} Comparing;

static const char *mismatch_text(Arena *arena, const Comparing *comparing, const Mismatch *mismatch)
{
    Buffer text = {0};
    buffer_format(arena, &text, "%s", comparing->prefix);
    if (comparing->is_window)
        buffer_format(arena, &text, "a buffer");
    else
        buffer_format(arena, &text, "read-back %s", count_text(arena, mismatch->read));
    if (*mismatch->kernel)
        buffer_format(arena, &text, ", after launch %s (kernel %s),",
                      count_text(arena, mismatch->launch), mismatch->kernel);
    buffer_format(arena, &text, " differs from %s. In %s, %s", comparing->standard,
                  *mismatch->buffer ? mismatch->buffer : "it", mismatch->text);
    return buffer_text(&text);
}

static void check_mismatch(Assessment *assessment, const Comparing *comparing, MismatchKind kind)
{
    static const char *const reasons[MISMATCH_KINDS] = {
        [MISMATCH_ORDER] = ". --exact does not allow that",
        [MISMATCH_ROUNDING] = ". --exact does not allow that",
        [MISMATCH_ROUNDING_ON_SAME_DRIVER] = ". The same driver should round in the same way",
        [MISMATCH_VALUES] = ""};
    Arena *arena = assessment->arena;
    const Mismatch *mismatch = &comparing->outcome->mismatches[kind];
    const char *text = mismatch_text(arena, comparing, mismatch);
    const char *more =
        mismatch->count > 1
            ? text_format(arena, " (%s in all)", counted(arena, mismatch->count, "such read-back"))
            : "";
    if (kind <= MISMATCH_ROUNDING && !assessment->observation->later.play->is_exact) {
        if (kind == MISMATCH_ORDER && !mismatch->follows_atomics)
            add_unknown_check(assessment, CHECK, true,
                              "%s%s. A kernel has no PTX, so nothing shows whether atomic "
                              "operations may change that order",
                              text, more);
        else
            add_warning(assessment, "%s%s", text, more);
        return;
    }
    add_check(assessment, CHECK, CAUSE_RESULT_DIFFERS, "%s: %s%s%s", text,
              words_join(arena, mismatch->values, "; "), more, reasons[kind]);
    if (kind == MISMATCH_VALUES && mismatch->follows_atomics)
        add_warning(assessment, "kernels with atomic operations had a part in those values, and "
                                "their order may change between two good runs");
}

static void check_mismatches(Assessment *assessment, const Comparing *comparing)
{
    for (MismatchKind kind = MISMATCH_KINDS; comparing->outcome && kind--;)
        if (comparing->outcome->mismatches[kind].count)
            check_mismatch(assessment, comparing, kind);
}

static bool has_mismatch(const PlayOutcome *outcome, MismatchKind kind)
{
    return outcome && outcome->mismatches[kind].count;
}

static const char *match_text(const PlayFindings *play)
{
    bool order = has_mismatch(play->outcome, MISMATCH_ORDER) ||
                 has_mismatch(play->first_play, MISMATCH_ORDER);
    bool rounding = has_mismatch(play->outcome, MISMATCH_ROUNDING) ||
                    has_mismatch(play->first_play, MISMATCH_ROUNDING);
    return order && rounding ? ", but for rounding and the order of lists"
           : order           ? ", but for the order of lists"
           : rounding        ? ", but for rounding"
                             : "";
}

static const char *comparison_text(Arena *arena, const PlayFindings *play)
{
    uint64_t count = play->window_buffers ? play->window_buffers : play->outcome->compared;
    return text_format(
        arena, "%s %s %s%s", counted(arena, count, play->first_launch ? "buffer" : "read-back"),
        count == 1 ? "matches" : "match",
        play->first_launch ? "a first play on the same driver" : "the recording", match_text(play));
}

/* Gives why read-backs that all match would still prove nothing, or NULL. */
static const char *lack_of_evidence(Arena *arena, const PlayFindings *play)
{
    const RecordingFacts *recording = play->recording;
    const PlayOutcome *outcome = play->outcome;
    if (play->first_play_stop)
        return text_format(arena, "nothing was compared, since in a first play %s",
                           play->first_play_stop);
    if (!outcome->last_compared_launch && recording->is_cut_short)
        return "the recording is cut short or damaged before anything that a kernel made is read "
               "back";
    if (!outcome->last_compared_launch)
        return "nothing that a kernel made was read back, so nothing shows that the play is right";
    if (recording->unsupported.count)
        return text_format(
            arena, "the recording is incomplete, since it lacks %s; as far as it goes, %s",
            words_join(arena, recording->unsupported, "; "), comparison_text(arena, play));
    if (play->first_launch)
        return NULL;
    if (outcome->uncompared)
        return text_format(arena, "%s could not be compared",
                           counted(arena, outcome->uncompared, "read-back"));
    return recording->is_cut_short ? text_format(arena,
                                                 "the recording is cut short or damaged; as "
                                                 "far as it goes, %s",
                                                 comparison_text(arena, play))
                                   : NULL;
}

static bool recorded_run_failed(const RecordingFacts *recording)
{
    return recording->verdict && !text_equal(recording->verdict, verdict_word(VERDICT_PASS));
}

static void warn_of_limits(Assessment *assessment, const PlayFindings *play)
{
    Arena *arena = assessment->arena;
    const RecordingFacts *recording = play->recording;
    const PlayOutcome *outcome = play->outcome;
    if (recorded_run_failed(recording))
        add_warning(assessment,
                    "the recorded run did not pass (%s), so the recording's values may be wrong",
                    recording->cause ? recording->cause : recording->verdict);
    if (!play->first_launch && outcome->last_compared_launch < recording->last_launch)
        add_caveat(assessment, "no read-back follows %s, so that work was not checked",
                   launches_text(arena, outcome->last_compared_launch + 1, recording->last_launch));
    if (play->first_play_later_stop)
        add_warning(assessment,
                    "the first play stopped before the app's next read-back, so these values were "
                    "not compared with the recording: %s",
                    play->first_play_later_stop);
    else if (play->first_launch &&
             (!play->first_play || play->first_play->last_compared_launch < play->last_launch))
        add_caveat(assessment, "no read-back of the app follows soon, so these values were not "
                               "compared with the recording; a play without --launch does that");
}

static void warn_of_departures(Assessment *assessment, const PlayOutcome *outcome)
{
    Arena *arena = assessment->arena;
    words_extend(arena, &assessment->verdict.warnings, outcome->remarks);
    if (outcome->failed_again)
        add_warning(assessment, "%s that failed for the app did not succeed here either",
                    counted(arena, outcome->failed_again, "call"));
    if (outcome->failed_only_for_app)
        add_warning(assessment,
                    "%s that failed for the app succeeded here, which may change values",
                    counted(arena, outcome->failed_only_for_app, "call"));
}

static const char *first_error(Arena *arena, const char *log)
{
    Words lines = text_split(arena, log, "\n");
    FOR_EACH (line, lines)
        if (strcasestr(*line, "error"))
            return text_format(arena, "; the log says: %.300s", *line);
    return "";
}

static void check_outcome(Assessment *assessment, const PlayFindings *play)
{
    Arena *arena = assessment->arena;
    const PlayOutcome *outcome = play->outcome;
    const char *log = outcome ? first_error(arena, outcome->build_log) : "", *lack;
    if (outcome && outcome->has_failed)
        add_check(assessment, "played", CAUSE_GPU_CALLS_FAILED, "%s%s", outcome->stop_text, log);
    else if (outcome && *outcome->work_failed_again && recorded_run_failed(play->recording))
        add_check(assessment, "played", CAUSE_GPU_CALLS_FAILED, "%s, as it did for the app",
                  outcome->work_failed_again);
    else if (outcome && *outcome->stop_text)
        add_unknown_check(assessment, "played", true, "the recording cannot be played%s: %s%s",
                          outcome->compared ? " to its end" : "", outcome->stop_text, log);
    else if (!outcome || !outcome->reached_end)
        add_unknown_check(assessment, "played", true, "the player did not get to the end");
    else if ((lack = lack_of_evidence(arena, play)))
        add_unknown_check(assessment, "played", true, "%s", lack);
    else
        add_check(assessment, "played", CAUSE_OK, "the player got to the end, and compared %s",
                  counted(arena, outcome->compared, "read-back"));
    if (outcome && outcome->reached_end)
        warn_of_limits(assessment, play);
    if (outcome)
        warn_of_departures(assessment, outcome);
}

static void check_checksums(Assessment *assessment, const PlayFindings *play)
{
    const Error *error = play->checksums_error;
    if (error && error->cause == CAUSE_NO_EVIDENCE)
        add_unknown_check(assessment, "checksums", true, "no checksums were written: %s",
                          error->text);
    else if (error)
        add_check(assessment, "checksums", error->cause, "no checksums were written: %s",
                  error->text);
    if (play->unsteady_buffers)
        add_warning(assessment,
                    "%s came out differently in two good plays, so some checksums were left out",
                    counted(assessment->arena, play->unsteady_buffers, "buffer"));
}

/* The player's exit status only repeats its outcome, which says more. */
static void drop_exit_status(Assessment *assessment, const PlayOutcome *outcome)
{
    Checks *checks = &assessment->verdict.checks;
    Exit ended = app_or_tool_exit(assessment->start);
    if (!outcome || !outcome_exit_status(outcome) || !ended.known ||
        ended.status != W_EXITCODE(outcome_exit_status(outcome), 0) ||
        !(outcome->reached_end || *outcome->stop_text))
        return;
    size_t kept = 0;
    FOR_EACH (check, *checks)
        if (check->cause != CAUSE_EXIT_STATUS && check->cause != CAUSE_TOOL_FAILED)
            checks->items[kept++] = *check;
    checks->count = kept;
}

void check_play(Assessment *assessment)
{
    const PlayFindings *play = assessment->observation->later.play;
    drop_exit_status(assessment, play->outcome);
    check_mismatches(assessment,
                     &(Comparing){play->first_play, "in a first play, ", "the recording's", false});
    check_mismatches(assessment,
                     &(Comparing){play->outcome, "",
                                  play->first_launch ? "a first play's" : "the recording's",
                                  play->first_launch});
    if (play->window_varies)
        add_warning(assessment,
                    "this work is not steady: two more plays of it, with no tool, differ from each "
                    "other too. A kernel may race on purpose, or have a fault, or the card may be "
                    "unsteady. A tool's report on it is still of use");
    if (play->left_cache)
        add_warning(
            assessment,
            "two more plays with no tool agree with each other, and not with the first "
            "play. That was taken out of the cache, since it may be the one that went wrong");
    if (assessment->start->launches.count)
        check_outcome(assessment, play);
    check_checksums(assessment, play);
}

static const char *pass_summary(const Assessment *assessment, const PlayFindings *play)
{
    Arena *arena = assessment->arena;
    const RecordingFacts *recording = play->recording;
    const char *launches =
        play->first_launch ? launches_text(arena, play->first_launch, play->last_launch)
        : recording->is_window
            ? launches_text(arena, recording->first_launch, recording->last_launch)
            : counted(arena, recording->last_launch, "launch");
    /* OpenCL has several drivers to choose from, and CUDA only cards. */
    const char *where =
        recording->api_row == RECORDED_CUDA ? play->outcome->device : play->outcome->platform;
    return text_format(
        arena, "Played %s on %s%s%s in %s, and %s.", launches, where,
        assessment->tool ? " under " : "", assessment->tool ? assessment->tool->name : "",
        duration_text(arena, assessment->observation->time.wall), comparison_text(arena, play));
}

static const char *of_player(Arena *arena, const char *text)
{
    return text_replace(arena, text_replace(arena, text, "he app crashed", "he player crashed"),
                        "he app made no", "he player made no");
}

void reword_for_play(Assessment *assessment)
{
    Arena *arena = assessment->arena;
    const PlayFindings *play = assessment->observation->later.play;
    Verdict *verdict = &assessment->verdict;
    VerdictKind kind = cause_verdict(verdict->cause);
    if (kind == VERDICT_PASS) {
        verdict->summary = pass_summary(assessment, play);
        if (play->checksums_path)
            verdict->next_step = text_format(
                arena,
                "Copy the recording and %s to the other host, and there run: boinc-replay explain "
                "RECORDING --reference " LAUNCH_CHECKSUMS_FILE,
                play->checksums_path);
        return;
    }
    FOR_EACH (check, verdict->checks) {
        check->detail = of_player(arena, check->detail);
        /* Values that were wrong before a crash do not follow from it. */
        check->is_consequence &= check->cause != CAUSE_RESULT_DIFFERS;
    }
    verdict->summary = of_player(arena, verdict->summary);
    if (kind != VERDICT_ERROR && play->recording->unsupported.count)
        add_warning(assessment, "the recording is incomplete, which may be the cause; it lacks %s",
                    words_join(arena, play->recording->unsupported, "; "));
    if (play->place && kind != VERDICT_ERROR && verdict->cause != CAUSE_RESULT_DIFFERS)
        verdict->summary = text_format(arena, "%s That was %s.", verdict->summary, play->place);
    bool is_slow = verdict->cause == CAUSE_TIMEOUT && verdict->next_options;
    if (kind != VERDICT_ERROR && !is_slow &&
        (play->place || verdict->cause == CAUSE_RESULT_DIFFERS ||
         verdict->cause == CAUSE_GPU_CALLS_FAILED)) {
        verdict->next_step =
            text_format(arena, "Find out whose fault it is: %s", play->explain_command);
        verdict->next_options = NULL;
    }
}
