#include "stress/window.h"

#include "base/path.h"
#include "compare/results.h"
#include "replay/run_directory.h"
#include "stress/loss.h"

#include <math.h>
#include <string.h>

enum { MOST_COMPARED_BYTES = 64 << 20 };

/* An output that is rewritten depends on where the run stopped, and so cannot be compared. */
static bool only_grows(const Undisturbed *undisturbed, const char *name)
{
    unsigned writes = 0;
    FOR_EACH (operation, undisturbed->log->operations) {
        if (!text_equal(operation->name, name) && !text_equal(operation->new_name, name))
            continue;
        if (operation->kind != OPERATION_WRITE && writes)
            return false;
        writes += operation->kind == OPERATION_WRITE;
    }
    return writes && !words_contain(undisturbed->log->rewritten_outputs, name);
}

/* A rule may allow the difference, but cannot be applied to a part of a file. */
static Comparison compare_beginnings(Arena *arena, const Undisturbed *undisturbed,
                                     const Report *report, const char *name)
{
    SCOPED_ARENA(scratch);
    const char *runs[] = {undisturbed->report.run_directory, report->run_directory};
    Buffer texts[2];
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        texts[i] = result_beginning(
            &scratch, path_join(&scratch, run_directory_at(&scratch, runs[i]).results, name),
            MOST_COMPARED_BYTES);
    size_t common = texts[0].count < texts[1].count ? texts[0].count : texts[1].count, same = 0,
           line = 1;
    for (; same < common && texts[0].items[same] == texts[1].items[same]; same++)
        line += texts[0].items[same] == '\n';
    Comparison comparison = {name, "bytes", .compared = common, .differing = same < common};
    if (same == common)
        return comparison;
    if (rule_for(rules_of_task(&scratch, report->task), name))
        return (Comparison){.name = name};
    const char *lines[2];
    while (same && texts[0].items[same - 1] != '\n')
        same--;
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        lines[i] = text_format(
            arena, "%.60s",
            text_slice(&scratch, texts[i].items + same, strcspn(texts[i].items + same, "\n")));
    comparison.worst[0] =
        (Difference){text_format(arena, "line %zu", line), lines[0], lines[1], .size = INFINITY};
    return comparison;
}

static bool has_state(StatusReports reports, const StatusReport *end, uint64_t digest)
{
    FOR_EACH (report, reports)
        if (report != end && (!end || report < end) && report->state_digest == digest)
            return true;
    return false;
}

/* Checkpoints follow the clock, so two runs only sometimes save at the same step. If their files
 * are then equal, nothing was lost up to there. If they never are, that shows nothing. */
static const StatusReport *equal_state(const Undisturbed *undisturbed, const DisturbanceLog *log)
{
    const StatusReport *equal = NULL;
    double last = log->made.count ? log->made.items[log->made.count - 1].ended_at : 0;
    unsigned new_states = 0;
    FOR_EACH (report, log->reports) {
        if (!report->state_digest || report->at <= last ||
            has_state(log->reports, report, report->state_digest))
            continue;
        /* The first may still be the one that was written before the last restart. */
        if (new_states++ && has_state(undisturbed->log->reports, NULL, report->state_digest))
            equal = report;
    }
    return equal;
}

Comparisons compare_window(Arena *arena, const Undisturbed *undisturbed, const Report *report,
                           const char **sentence)
{
    Comparisons comparisons = {0};
    Words sentences = {0};
    const DisturbanceLog *log = report->observation->disturbed;
    FOR_EACH (name, result_names(arena, report->task)) {
        Comparison comparison = only_grows(undisturbed, *name)
                                    ? compare_beginnings(arena, undisturbed, report, *name)
                                    : (Comparison){0};
        if (!comparison.compared)
            continue;
        *LIST_ADD(arena, &comparisons) = comparison;
        if (comparison.differing) {
            *sentence = text_format(arena, "The result %s is not the undisturbed one: %s.", *name,
                                    difference_text(arena, &comparison.worst[0]));
            return comparisons;
        }
        /* A heading that was there before the disturbance says nothing about it. */
        if (log && log->made.count && !words_contain(log->grown_outputs, *name))
            continue;
        words_format(arena, &sentences, "The first %s bytes of %s match.",
                     count_text(arena, comparison.compared), *name);
    }
    const StatusReport *equal = log ? equal_state(undisturbed, log) : NULL;
    if (equal)
        words_format(arena, &sentences,
                     "Its checkpoint at %.3g %% was the undisturbed run's, byte for byte.",
                     100 * equal->fraction);
    *sentence = sentences.count ? words_join(arena, sentences, " ") : NOTHING_COMPARED;
    return comparisons;
}

bool has_growing_output(Arena *arena, const Undisturbed *undisturbed)
{
    FOR_EACH (name, result_names(arena, undisturbed->report.task))
        if (only_grows(undisturbed, *name))
            return true;
    return false;
}
