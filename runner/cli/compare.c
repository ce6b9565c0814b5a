#include "cli/commands.h"
#include "cli/output.h"
#include "replay/expectation.h"
#include "report/comparison_report.h"

int compare_command(Arena *arena, const Options *options)
{
    static const Cause causes[] = {
        [UNKNOWN] = CAUSE_NO_EVIDENCE, [NO] = CAUSE_RESULT_DIFFERS, [YES] = CAUSE_OK};
    Error error;
    Comparisons comparisons = {0};
    if (!compare_given(arena, &options->task, options->operands.items[0],
                       options->operands.items[1], &comparisons, &error))
        return print_failure(arena, options, &error);
    return print_result((options->json ? compare_json : compare_text_report)(arena, comparisons),
                        cause_exit_status(causes[comparisons_match(comparisons)]));
}
