#include "report/report.h"

#include "base/escape.h"
#include "base/path.h"

#include <ctype.h>

Report report_of_error(Arena *arena, const Task *task, const Error *error)
{
    return (Report){.task = task, .verdict = verdict_of_error(arena, error)};
}

const char *next_step_text(Arena *arena, const Verdict *verdict, const char *run_directory)
{
    if (!verdict->next_options || !run_directory)
        return verdict->next_step && !starts_with(verdict->next_step, "boinc-replay")
                   ? text_format(arena, "%c%s", toupper(*verdict->next_step),
                                 verdict->next_step + 1)
                   : verdict->next_step;
    return text_format(arena, "%s: %s %s", verdict->next_step,
                       shell_quote(arena, path_join(arena, run_directory, "rerun.sh")),
                       verdict->next_options);
}
