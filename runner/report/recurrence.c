#include "report/recurrence.h"

json_t *recurrence_json(const Recurrence *recurrence)
{
    static const char *const words[] = {[FAILURE_UNKNOWN] = "unknown",
                                        [FAILURE_SAME] = "same",
                                        [FAILURE_DIFFERENT] = "different",
                                        [FAILURE_NONE] = "none"};
    json_t *differences = json_array();
    FOR_EACH (difference, recurrence->differences)
        json_append(differences, "{s:s s:o s:o}", "name", difference->key, "reported",
                    json_words(difference->reported), "here", json_words(difference->here));
    return json_pack(
        "{s:s s:o s:{s:o s:o} s:o s:o s:o s:o s:o}", "failure", words[recurrence->kind], "summary",
        json_text(recurrence->sentence), "reported", "cause", json_text(recurrence->reported_cause),
        "summary", json_text(recurrence->reported_summary), "same_results",
        json_answer(recurrence->has_reported_results), "applied", json_words(recurrence->applied),
        "not_reproduced", json_words(recurrence->not_reproduced), "tool_command",
        json_text(recurrence->tool_command), "host_differences", differences);
}

static void write_side(Page *page, const char *label, const char *side, Words lines)
{
    FOR_EACH (line, lines) {
        bool is_first = line == lines.items;
        page_line(page, "  %-10s %-11s %s", is_first ? label : "", is_first ? side : "", *line);
    }
}

void write_recurrence(Page *page, const Recurrence *recurrence)
{
    if (!recurrence)
        return;
    page_line(page, "Bug report: %s", recurrence->sentence);
    if (recurrence->kind != FAILURE_SAME)
        page_line(page, "Reported: %s", recurrence->reported_summary);
    if (recurrence->not_reproduced.count)
        page_line(page, "Not as in the reported run:");
    FOR_EACH (line, recurrence->not_reproduced)
        page_line(page, "  %s", *line);
    if (recurrence->kind == FAILURE_NONE)
        page_line(page, "One pass does not show that it is fixed. It may come only now and then, "
                        "or need a file or a variable that a report does not hold.");
    if (recurrence->tool_command)
        page_line(page, "If you trust the reporter's tool command, run: %s",
                  recurrence->tool_command);
    page_line(page, "%s",
              recurrence->differences.count ? "The two hosts differ:"
                                            : "No difference between the two hosts was found.");
    FOR_EACH (difference, recurrence->differences) {
        bool has_both = difference->reported.count && difference->here.count;
        write_side(page, difference->label,
                   has_both ? "there:" : "only there:", difference->reported);
        write_side(page, has_both ? "" : difference->label,
                   has_both ? "here:" : "only here:", difference->here);
    }
}
