/* Takes the values of the options that only `stress` has. */
#include "base/suggest.h"
#include "cli/option_values.h"

#include <math.h>

bool take_scenario(const GivenOption *given)
{
    Words names = {0};
    for (const Scenario *scenario = scenario_table; scenario->name; scenario++)
        words_add(given->arena, &names, scenario->name);
    words_add_once(given->arena, &given->options->stress.scenarios, given->value);
    if (words_contain(names, given->value))
        return true;
    error_set(given->error, CAUSE_USAGE, "--scenario knows %s, but not \"%s\"",
              words_join(given->arena, names, ", "), given->value);
    error_suggest(given->error, names, given->value);
    return false;
}

bool take_window(const GivenOption *given)
{
    double *window = given->member;
    *window = INFINITY;
    return matches_any("all|none", given->value) ||
           (parse_real(given->value, window) && *window > 0) ||
           FAIL(given->error, CAUSE_USAGE,
                "with this command, %s takes seconds, such as 90, or the word all, not \"%s\"",
                given->name, given->value);
}
