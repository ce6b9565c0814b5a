#include "tune/tune.h"
#include "cli/commands.h"
#include "cli/live_line.h"
#include "cli/output.h"
#include "tune/tune_report.h"

int tune_command(Arena *arena, const Options *options)
{
    TuneRequest request = {options->tune, &options->task, &options->replay, options->builds,
                           options->batch.identity};
    LiveLine line;
    SCOPED_EXPERIMENT(experiment, experiment_line_begin(&line));
    TuneFindings findings;
    Error error;
    bool has_findings = tune(arena, &request, &experiment, &findings, &error);
    live_line_clear(&line);
    if (!has_findings)
        return print_failure(arena, options, &error);
    int status = cause_exit_status(findings.cause);
    if (!tune_export(&options->exports, &findings, &error)) {
        print_note("boinc-replay: %s", error.text);
        status = status ? status : cause_exit_status(error.cause);
    }
    return print_result(options->json ? tune_json(arena, &findings)
                                      : tune_text(arena, &findings, wants_colour()),
                        status);
}
