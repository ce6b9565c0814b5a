#include "replay/recurrence.h"

#include "base/escape.h"
#include "base/lines.h"
#include "base/path.h"
#include "bundle/private.h"
#include "bundle/variables.h"
#include "privacy/json.h"
#include "replay/run_conditions.h"
#include "replay/run_directory.h"
#include "report/failure.h"
#include "report/stable_words.h"
#include "task/slot_files.h"

#include <math.h>

typedef struct {
    RecurrenceKind kind;
    const char *text;
} Finding;

static Finding came_back_unless(Arena *arena, const char *difference)
{
    return difference ? (Finding){FAILURE_DIFFERENT,
                                  text_format(arena, "Another failure came: %s.", difference)}
                      : (Finding){FAILURE_SAME, "The same failure came back."};
}

static bool log_has_line(const char *path, const char *wanted)
{
    SCOPED_ARENA(arena);
    SCOPED_LINES(log, path, 0);
    Words words = stable_words_of_line(&arena, wanted);
    FOR_EACH_LINE (line, log) {
        SCOPED_ARENA(scratch);
        if (words_equal(words, stable_words_of_line(&scratch, line)))
            return true;
    }
    return false;
}

/* The client judges nothing, so only the app's status and its log can be compared. */
static Finding compare_with_client(Arena *arena, const BugReport *bug, const json_t *now)
{
    static const char *const paths[] = {"app.exit.status", "app.exit.signal",
                                        "app.windows_exit_code"};
    FOR_EACH_ROW (path, paths) {
        double code = json_number_at(bug->report, *path);
        if (isnan(code))
            continue;
        const char *reason = failure_signature(arena, now).reason;
        if (code != json_number_at(now, *path))
            return came_back_unless(arena, "the app did not end as it did under the client");
        if (*reason && !log_has_line(path_join(arena, bug->folder, "results/" STDERR_FILE), reason))
            return came_back_unless(
                arena, text_format(arena, "the reported log has no line like \"%s\"", reason));
        return came_back_unless(arena, NULL);
    }
    return (Finding){FAILURE_UNKNOWN, "The task fails here too, but the client recorded too little "
                                      "to tell whether in the same way."};
}

/* The reported run has been scrubbed, so this one must be too. Otherwise a line that names the host
 * would differ. */
static void scrub_as_reported(Scrubber *scrubber, const Task *task, json_t *value)
{
    Treatment treatment = treatments_for(task, false).description;
    scrub_json(scrubber, &treatment, value, "");
}

static Finding compare_failures(Scrubber *scrubber, const BugReport *bug, const Report *report)
{
    Arena *arena = scrubber->arena;
    AUTO_JSON json_t *now = json_parse(REPORT_FILE, report_json(arena, report), IGNORED_ERROR);
    if (failed_under_client(bug))
        return compare_with_client(arena, bug, now);
    FailureSignature earlier = failure_signature(arena, bug->report),
                     as_seen = failure_signature(arena, now);
    if (!failure_difference(arena, &earlier, &as_seen))
        return came_back_unless(arena, NULL);
    scrub_as_reported(scrubber, report->task, now);
    FailureSignature scrubbed = failure_signature(arena, now);
    const char *difference = failure_difference(arena, &earlier, &scrubbed);
    return came_back_unless(arena,
                            difference ? text_format(arena, "it failed %s", difference) : NULL);
}

static Finding find_outcome(Scrubber *scrubber, const Reproduction *reproduction,
                            const Report *report)
{
    const BugReport *bug = reproduction->bug;
    VerdictKind now = cause_verdict(report->verdict->cause);
    if (now == VERDICT_ERROR)
        return (Finding){FAILURE_UNKNOWN, "This run cannot tell whether the failure comes back."};
    if (text_equal(json_text_at(bug->report, "verdict"), verdict_word(VERDICT_ERROR)))
        return (Finding){FAILURE_UNKNOWN,
                         "The reported run came to no verdict, so the two cannot be compared."};
    if (now != VERDICT_PASS)
        return compare_failures(scrubber, bug, report);
    return (Finding){FAILURE_NONE, reproduction->not_reproduced.count
                                       ? "The failure did not come back, but this run was not "
                                         "made as the reported one was."
                                       : "The failure did not come back."};
}

static Answer has_reported_results(Arena *arena, const BugReport *bug, const Report *report)
{
    const Task *task = report->task;
    Comparisons comparisons =
        compare_folders(arena, rules_of_task(arena, task), result_names(arena, task),
                        run_directory_at(arena, bug->folder).results,
                        run_directory_at(arena, report->run_directory).results);
    Answer all = comparisons.count ? YES : UNKNOWN;
    FOR_EACH (comparison, comparisons)
        if (all != NO && comparison_matches(comparison) != YES)
            all = comparison_matches(comparison);
    return all;
}

/* A reported variable that was not set here is among what was not reproduced, so only those that
 * this host adds are left to tell. */
static HostDifferences compare_hosts(Arena *arena, const Conditions *reported,
                                     const ReplayOptions *options, const Report *report,
                                     bool asks_drivers)
{
    Conditions here = conditions_of_options(arena, options, false);
    if (asks_drivers && report->verdict->cause != CAUSE_INTERRUPTED)
        add_drivers_of_run(arena, options, report, &here.host);
    HostDifferences differences = host_differences(arena, &reported->host, &here.host);
    Words there = words_copy(arena, reported->inherited);
    words_extend(arena, &there, reported->variables);
    add_difference(arena, &differences,
                   (HostDifference){"environment", "Variable",
                                    .here = variables_not_in(arena, here.inherited, there)});
    return differences;
}

static const char *tool_command(Arena *arena, const Reproduction *reproduction,
                                const ReplayOptions *options)
{
    Words tool = reproduction->bug->conditions.tool;
    if (!tool.count || options->tool.count)
        return NULL;
    return text_format(arena, "boinc-replay %s -- %s",
                       shell_command(arena, reproduction->own_words), shell_command(arena, tool));
}

void compare_with_bug_report(Arena *arena, const Reproduction *reproduction,
                             const ReplayOptions *options, bool asks_drivers, Report *report)
{
    if (!reproduction)
        return;
    const BugReport *bug = reproduction->bug;
    Scrubber of_task = scrubber_of_task(arena, report->task);
    Scrubber scrubber = scrubber_of_failed_run(&of_task, bug);
    Finding finding = find_outcome(&scrubber, reproduction, report);
    Recurrence recurrence = {
        .kind = finding.kind,
        .sentence = finding.text,
        .reported_cause = json_member_text(arena, bug->report, "cause"),
        .reported_summary = json_text_at(bug->report, "summary"),
        .has_reported_results = UNKNOWN,
        .applied = reproduction->applied,
        .not_reproduced = reproduction->not_reproduced,
        .tool_command = tool_command(arena, reproduction, options),
        .differences = compare_hosts(arena, &bug->conditions, options, report, asks_drivers)};
    if (finding.kind == FAILURE_SAME && report->verdict->cause == CAUSE_RESULT_DIFFERS)
        recurrence.has_reported_results = has_reported_results(arena, bug, report);
    if (recurrence.has_reported_results != UNKNOWN)
        recurrence.sentence = recurrence.has_reported_results == YES
                                  ? "The same failure came back, with the same wrong results."
                                  : "The results are wrong here too, but with other values.";
    report->recurrence = ARENA_COPY(arena, recurrence);
    if (report->run_directory)
        run_directory_amend(arena, report, NULL);
}
