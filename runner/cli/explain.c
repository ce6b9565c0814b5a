#include "explain/explain.h"
#include "base/temporary.h"
#include "bundle/saved_recording.h"
#include "cli/commands.h"
#include "cli/live_line.h"
#include "cli/output.h"

int explain_command(Arena *arena, const Options *options)
{
    ExplainRequest request = {.task = &options->task,
                              .replay = &options->replay,
                              .recording =
                                  options->operands.count ? *options->operands.items : NULL,
                              .reference = options->reference};
    AUTO_REMOVE const char *unpacked = NULL;
    Error error;
    if (request.recording && !unpack_recording(arena, &request.recording, &unpacked, &error))
        return print_failure(arena, options, &error);
    LiveLine line;
    SCOPED_EXPERIMENT(experiment, experiment_line_begin(&line));
    Explanation explanation;
    bool finished = explain(arena, &request, &experiment, &explanation, &error);
    live_line_clear(&line);
    if (!finished)
        return print_failure(arena, options, &error);
    int status = explanation.names_cause ? 0 : 1;
    if (!export_page(&options->exports, write_explanation_page, &explanation, &error)) {
        print_note("boinc-replay: %s", error.text);
        status = cause_exit_status(error.cause);
    }
    return print_result((options->json ? explanation_json : explanation_text)(arena, &explanation),
                        status);
}
