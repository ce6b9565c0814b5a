#include "base/escape.h"
#include "base/json.h"
#include "base/path.h"
#include "bundle/saved.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "replay/select.h"
#include "replay/setup.h"

#include <string.h>

static const char *as_json(Arena *arena, const Setup *setup)
{
    json_t *environment = json_object();
    FOR_EACH (variable, setup->app.variables) {
        size_t length = strcspn(*variable, "=");
        json_object_set_new(environment, text_slice(arena, *variable, length),
                            json_text(*variable + length + 1));
    }
    AUTO_JSON json_t *object =
        json_pack("{s:i s:o s:o s:o s:o s:o s:o}", "format", 1, "run_directory",
                  json_text(setup->run.root), "program", json_text(setup->app.program), "directory",
                  json_text(setup->slot.working_directory), "argv", json_words(setup->app.argv),
                  "environment", environment, "warnings", json_words(setup->slot.task->warnings));
    return json_render(arena, object);
}

static const char *as_text(Arena *arena, const Setup *setup)
{
    Words arguments = {.items = setup->app.argv.items + 1, .count = setup->app.argv.count - 1};
    const struct {
        const char *label, *text;
    } lines[] = {
        {"Program:", setup->app.program},
        {"Directory:", setup->slot.working_directory},
        {"Arguments:", shell_command(arena, arguments)},
        {"Environment:", shell_command(arena, setup->app.variables)},
        {"Afterwards:",
         text_format(arena, "boinc-replay check %s", shell_quote(arena, setup->run.root))},
    };
    Buffer text = {0};
    FOR_EACH_ROW (line, lines)
        buffer_format(arena, &text, "%-13s%s\n", line->label, printable(arena, line->text));
    return buffer_text(&text);
}

int prepare_command(Arena *arena, const Options *options)
{
    Error error;
    Setup setup;
    SCOPED_SELECTION(selection);
    ReplayOptions replay = options->replay;
    if (!select_task(arena, &options->task, &selection, &error))
        return print_failure(arena, options, &error);
    /* We will be gone when the app runs, so nobody will play the client. */
    replay.protocol = protocol_of_task(&selection.task, replay.protocol)->without_client;
    if (!setup_run(arena, &selection.task, &replay, true, &setup, &error))
        return print_failure(arena, options, &error);
    const char *folder = folder_of_work_unit(arena, options->task.wu, selection.unpacked);
    if (folder && path_exists(path_join(arena, folder, BUG_REPORT_FILE)))
        print_note("warning: this is a bug report, whose options `prepare` does not apply; "
                   "its " BUG_REPORT_TEXT_FILE " lists them");
    FOR_EACH (warning, selection.task.warnings)
        print_note("warning: %s", *warning);

    return print_result((options->json ? as_json : as_text)(arena, &setup), 0);
}
