/* Finds the app's reason for failing, wherever it may have written it. */
#include "base/path.h"
#include "judge/assessment.h"
#include "watch/crash_watch.h"
#include "watch/payload_facts.h"

enum { MOST_OWN_LOGS = 8 };

static Reason complaint_in_own_logs(const Assessment *assessment)
{
    Arena *arena = assessment->arena;
    const Slot *slot = assessment->slot;
    FileStamp launch = file_stamp(slot_path(arena, slot, slot->task->layout->last_given_file));
    int tried = 0;
    FOR_EACH (name, directory_names(arena, slot->directory)) {
        const char *path = slot_path(arena, slot, *name);
        if (!matches_any("*.log|*.err|*log.txt|stdout.txt", *name) || is_symbolic_link(path) ||
            file_stamp(path).modified_ns < launch.modified_ns || tried++ >= MOST_OWN_LOGS)
            continue;
        Reason reason = reason_in_log(arena, path, 0, known_lines(arena, slot->task));
        reason.file = *name;
        if (reason.is_complaint && reason.later_lines <= 1)
            return reason;
    }
    return (Reason){.text = ""};
}

/* What the app says before it opens stderr.txt goes to the tool's log. A plain program may give its
 * reason on standard output. */
static Reason reason_elsewhere(const Assessment *assessment)
{
    const char *printed = assessment->observation->stdout_path;
    Reason reason = {.text = ""};
    if (assessment->tool && !assessment->log.bytes)
        reason = (Reason){.text = assessment->tool_log.reason_line,
                          .is_complaint = assessment->tool_log.reason_is_complaint};
    else if (printed && !assessment->tool)
        reason = reason_in_log(assessment->arena, printed, 0,
                               known_lines(assessment->arena, assessment->slot->task));
    /* A resumed app's logs hold the lines of its earlier runs too. */
    if (reason.is_complaint || assessment->slot->has_state)
        return reason;
    Reason own = complaint_in_own_logs(assessment);
    return own.is_complaint ? own : reason;
}

Reason find_reason(const Assessment *assessment)
{
    const LimitFacts *limit = &assessment->start->limit;
    const PayloadFacts *payload = assessment->observation->payload;
    if (payload && payload->now.was_started && !limit->diagnosis)
        return payload_last_words(assessment->arena, payload);
    Reason reason = limit->diagnosis ? limit->last_words
                                     : latest_reason(assessment->arena, assessment->slot,
                                                     &assessment->observation->work);
    if (reason.is_complaint)
        return reason;
    Reason other = reason_elsewhere(assessment);
    return other.is_complaint || (*other.text && !*reason.text) ? other : reason;
}
