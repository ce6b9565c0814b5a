#include "stress/stress.h"
#include "cli/commands.h"
#include "cli/live_line.h"
#include "cli/output.h"
#include "stress/stress_report.h"

int stress_command(Arena *arena, const Options *options)
{
    StressRequest request = {options->stress, &options->task, &options->replay, options->operands,
                             options->batch.identity};
    LiveLine line;
    SCOPED_EXPERIMENT(experiment, experiment_line_begin(&line));
    StressFindings findings;
    Error error;
    bool finished = stress(arena, &request, &experiment, &findings, &error);
    live_line_clear(&line);
    if (!finished)
        return print_failure(arena, options, &error);
    int status = stress_exit_status(&findings);
    if (!stress_export(&options->exports, &findings, &error)) {
        print_note("boinc-replay: %s", error.text);
        status = status ? status : cause_exit_status(error.cause);
    }
    return print_result(options->json ? stress_json(arena, &findings)
                                      : stress_text(arena, &findings, wants_colour()),
                        status);
}
