#include "replay/recurrence.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/lines.h"
#include "base/path.h"
#include "bundle/private.h"
#include "bundle/variables.h"
#include "privacy/json.h"
#include "replay/run_conditions.h"
#include "replay/run_directory.h"
#include "report/failure.h"
#include "report/stable_words.h"

#include <math.h>
#include <string.h>

enum { SEARCHED_LOG_BYTES = 1 << 20 };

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

static const char *stable_text(Arena *arena, const char *line)
{
    return words_join(arena, stable_words_of_line(arena, line), " ");
}

/* A reason is one or more lines of a log. Returns true if a log of the run has the first. */
static bool logs_have_reason(const Task *task, const char *run, const char *reason)
{
    SCOPED_ARENA(arena);
    const char *end = strstr(reason, " / ");
    const char *wanted =
        stable_text(&arena, end ? text_slice(&arena, reason, (size_t)(end - reason)) : reason);
    FOR_EACH (name, WORDS(&arena, main_log(&arena, task), TOOL_LOG, "results/stdout.txt")) {
        const char *path = path_join(&arena, run, *name);
        SCOPED_LINES(log, path, file_tail_offset(path, SEARCHED_LOG_BYTES));
        FOR_EACH_LINE (line, log) {
            SCOPED_ARENA(scratch);
            if (strstr(stable_text(&scratch, line), wanted))
                return true;
        }
    }
    return !*wanted;
}

/* Two apps that both exit with status 1 have not failed alike if only one of them says why. */
static const char *unshared_reason(Arena *arena, const BugReport *bug, const Report *report,
                                   const char *reported, const char *here)
{
    if (*reported && !*here && !logs_have_reason(report->task, report->run_directory, reported))
        return text_format(arena, "this run's log has no line like \"%s\"", reported);
    if (*here && !*reported && !logs_have_reason(report->task, bug->folder, here))
        return text_format(arena, "the reported log has no line like \"%s\"", here);
    return NULL;
}

/* The client judges nothing, so only the app's status and its log can be compared. */
static Finding compare_with_client(Arena *arena, const BugReport *bug, const Report *report,
                                   const json_t *now)
{
    static const char *const paths[] = {"app.exit.status", "app.exit.signal",
                                        "app.windows_exit_code"};
    FOR_EACH_ROW (path, paths) {
        double code = json_number_at(bug->report, *path);
        if (isnan(code))
            continue;
        return came_back_unless(arena, code != json_number_at(now, *path)
                                           ? "the app did not end as it did under the client"
                                           : unshared_reason(arena, bug, report, "",
                                                             failure_signature(arena, now).reason));
    }
    return (Finding){FAILURE_UNKNOWN, "The task fails here too, but the client recorded too little "
                                      "to tell whether in the same way."};
}

/* An app may end alike whether its driver is missing or its program does not compile. A run without
 * a probe sees fewer events, so having none is no difference. */
static const char *difference_in_event(Arena *arena, const json_t *reported, const json_t *now)
{
    const char *earlier = json_text_at(reported, "event"), *later = json_text_at(now, "event");
    return *earlier && *later && !text_equal(earlier, later)
               ? text_format(arena, "after a fault of the kind \"%s\", not \"%s\"", later, earlier)
               : NULL;
}

static Finding compare_reports(Arena *arena, const BugReport *bug, const Report *report,
                               const json_t *now)
{
    if (failed_under_client(bug))
        return compare_with_client(arena, bug, report, now);
    FailureSignature earlier = failure_signature(arena, bug->report),
                     later = failure_signature(arena, now);
    const char *difference = failure_difference(arena, &earlier, &later);
    difference = difference ? difference : difference_in_event(arena, bug->report, now);
    return came_back_unless(
        arena, difference ? text_format(arena, "it failed %s", difference)
                          : unshared_reason(arena, bug, report, earlier.reason, later.reason));
}

/* The reported run has usually been scrubbed, so a line that names the host is the same only once
 * this run has been scrubbed too. */
static Finding compare_failures(Arena *arena, const BugReport *bug, const Report *report)
{
    AUTO_JSON json_t *now = json_parse(REPORT_FILE, report_json(arena, report), IGNORED_ERROR);
    Finding finding = compare_reports(arena, bug, report, now);
    if (finding.kind != FAILURE_DIFFERENT)
        return finding;
    Scrubber of_task = scrubber_of_task(arena, report->task),
             scrubber = scrubber_of_failed_run(&of_task, bug);
    Treatment treatment = treatments_for(report->task, false).description;
    scrub_json(&scrubber, &treatment, now, "");
    Finding scrubbed = compare_reports(arena, bug, report, now);
    return scrubbed.kind == FAILURE_SAME ? scrubbed : finding;
}

static Finding find_outcome(Arena *arena, const Reproduction *reproduction, const Report *report)
{
    const BugReport *bug = reproduction->bug;
    VerdictKind now = cause_verdict(report->verdict->cause);
    if (now == VERDICT_ERROR)
        return (Finding){FAILURE_UNKNOWN, "This run cannot tell whether the failure comes back."};
    if (text_equal(json_text_at(bug->report, "verdict"), verdict_word(VERDICT_ERROR)))
        return (Finding){FAILURE_UNKNOWN,
                         "The reported run came to no verdict, so the two cannot be compared."};
    if (now != VERDICT_PASS)
        return compare_failures(arena, bug, report);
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
    Finding finding = find_outcome(arena, reproduction, report);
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
