/* Takes the values of the options that only `tune` has. */
#include "cli/option_values.h"
#include "tune/table.h"

bool take_task_counts(const GivenOption *given)
{
    Counts *counts = &given->options->tune.task_counts;
    Words numbers = text_split(given->arena, given->value, ", ");
    bool are_counts = numbers.count;
    FOR_EACH (number, numbers)
        are_counts &= parse_between(*number, 1, MOST_TASKS_AT_ONCE, LIST_ADD(given->arena, counts));
    return are_counts || refuse_value(given, "counts from 1 to 256, such as 1,2,3");
}

bool take_aim(const GivenOption *given)
{
    for (Aim aim = 0; aim < AIM_COUNT; aim++) {
        given->options->tune.aim = aim;
        if (text_equal(aim_table[aim].name, given->value))
            return true;
    }
    return refuse_value(given, "speed, energy or cpu");
}

bool take_waits_to_try(const GivenOption *given)
{
    given->options->tune.waits =
        text_equal(given->value, "block") ? WAITS_BOTH : WAITS_ONLY_SPINNING;
    return matches_any("block|spin", given->value) || refuse_value(given, "block or spin");
}

bool take_most_trials(const GivenOption *given)
{
    return parse_between(given->value, 4, 100, &given->options->tune.most_trials) ||
           refuse_value(given, "a count from 4 to 100");
}
