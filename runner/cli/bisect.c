#include "bisect/bisect.h"
#include "bisect/finding_report.h"
#include "cli/commands.h"
#include "cli/live_line.h"
#include "cli/option_table.h"
#include "cli/output.h"

static bool parse_run_command(Arena *arena, Words command, Trial *trial, Error *error)
{
    Options options;
    if (!options_parse(arena, COMMAND_RUN, command, &options, error))
        return false;
    *trial = (Trial){.request = options.task, .options = options.replay};
    return true;
}

static bool takes_value(const char *name)
{
    const Option *option = option_table;
    while (option->name && !text_equal(option->name, name))
        option++;
    return option->value_name;
}

static ToolOptions pair_with_values(Arena *arena, Words words)
{
    ToolOptions options = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *name = words.items[i];
        *LIST_ADD(arena, &options) =
            (ToolOption){.flag = name, .value = takes_value(name) ? words.items[++i] : NULL};
    }
    return options;
}

int bisect_command(Arena *arena, const Options *options)
{
    BisectRequest request = options->bisect;
    request.parse = parse_run_command;
    request.task = &options->task;
    request.replay = &options->replay;
    request.builds = options->builds;
    request.drivers = options->opencl_drivers;
    request.fixed_options = pair_with_values(arena, request.fixed_words);
    LiveLine line;
    SCOPED_EXPERIMENT(experiment, experiment_line_begin(&line));
    Finding finding;
    Error error;
    bool finished = bisect(arena, &request, &experiment, &finding, &error);
    live_line_clear(&line);
    if (!finished)
        return print_failure(arena, options, &error);
    return print_result((options->json ? finding_json : finding_text)(arena, &finding),
                        finding.culprit.count ? 0 : 1);
}
