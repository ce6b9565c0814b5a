#include "base/escape.h"
#include "base/json.h"
#include "base/path.h"
#include "base/temporary.h"
#include "bundle/collect.h"
#include "bundle/saved.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "replay/failure_source.h"
#include "runtime/container/container.h"
#include "task/client_values.h"
#include "task/data_directory.h"

typedef struct {
    const Options *options;
    json_t *saved;
    size_t problems;
} CaptureTally;

static bool saves_many(const Options *options)
{
    return options->captures_all || options->capture.keeps_watching;
}

static const char *saved_text(Arena *arena, const Options *options, const Captured *captured)
{
    Buffer text = {0};
    buffer_format(arena, &text, "Saved %s%s%s%s%s\n", printable(arena, captured->path),
                  captured->bug_report ? " as a bug report" : "",
                  captured->has_checkpoint ? ", with its checkpoint" : "",
                  captured->has_recording ? ", with its recording" : "",
                  !captured->has_expected ? ""
                  : captured->bug_report  ? ", with the results that were expected"
                                          : ", with its results");
    if (captured->bug_report && !saves_many(options))
        buffer_format(arena, &text, "Send it with this text, which is also in its %s:\n\n%s",
                      BUG_REPORT_TEXT_FILE, captured->bug_report);
    return buffer_text(&text);
}

static void announce(void *context, const Captured *captured)
{
    SCOPED_ARENA(scratch);
    CaptureTally *tally = context;
    tally->problems += captured->problem != NULL;
    FOR_EACH (warning, captured->warnings)
        print_note("warning: %s: %s", captured->name, *warning);
    if (captured->problem)
        print_note("not saved: %s", captured->problem);
    if (tally->options->json)
        json_append(
            tally->saved, "{s:o s:o s:b s:b s:o s:o s:o s:b}", "name", json_text(captured->name),
            "path", json_text(captured->problem ? NULL : captured->path), "checkpoint",
            captured->has_checkpoint, "expected", captured->has_expected, "warnings",
            json_words(captured->warnings), "problem", json_text(captured->problem), "bug_report",
            json_text(captured->bug_report), "recording", captured->has_recording);
    else if (!captured->problem)
        print_result(saved_text(&scratch, tally->options, captured), 0);
}

/* A run directory or a slot may not say which client it came from, but --data-dir does. */
static void learn_from_client(Arena *arena, const char *data_dir, Task *task)
{
    if (!task->client_values)
        task->client_values = client_values_read(arena, "", NULL);
    client_values_add(arena, task->client_values, data_dir);
    task->client.origin = is_directory(data_dir) ? data_dir : path_directory(arena, data_dir);
}

static bool capture_one(Arena *arena, const Options *options, CaptureTally *tally, Error *error)
{
    SCOPED_SELECTION(selection);
    Captured captured;
    CaptureOptions how = options->capture.options;
    how.keep_devices = options->task.devices.count;
    TaskRequest request = options->task;
    request.only_saves = true;
    AUTO_REMOVE const char *unpacked = NULL;
    if (!unpack_data_directory(arena, &request.data_dir, &unpacked, error) ||
        !select_task(arena, &request, &selection, error))
        return false;
    if (request.data_dir && !*selection.task.data_directory)
        learn_from_client(arena, request.data_dir, &selection.task);
    if (!options->task.expect)
        expect_results_of_passed_run(arena, options->task.wu, &selection.task);
    AUTO_REMOVE const char *images = NULL;
    if (options->captures_image &&
        (!make_temporary_directory(arena, NULL, &images, error) ||
         !container_add_images(arena, &selection.task, &options->replay.runtime, images, error)))
        return false;
    if (!find_failure(arena, &request, &options->replay, &selection, &how, error) ||
        !capture(arena, &selection.task, &how, options->replay.out, &captured, error))
        return false;
    announce(tally, &captured);
    return true;
}

static bool capture_many(Arena *arena, const Options *options, CaptureTally *tally, Error *error)
{
    if (options->captures_image)
        return FAIL(error, CAUSE_USAGE,
                    "--image goes with one task, and not with --all or --watch");
    Collection collection = options->capture;
    collection.data_directory = data_directory_or_default(arena, options->task.data_dir, error);
    collection.out = options->replay.out;
    collection.app_name = options->task.app_name;
    collection.announce = announce;
    collection.context = tally;
    if (collection.data_directory && collection.keeps_watching)
        print_note("Watching %s until Ctrl-C.", collection.data_directory);
    AUTO_REMOVE const char *unpacked = NULL;
    return collection.data_directory &&
           unpack_data_directory(arena, &collection.data_directory, &unpacked, error) &&
           collect_tasks(&collection, error);
}

int capture_command(Arena *arena, const Options *options)
{
    Error error;
    AUTO_JSON json_t *object = json_pack("{s:i s:[]}", "format", 1, "saved");
    CaptureTally tally = {options, json_object_get(object, "saved"), 0};
    if (!(saves_many(options) ? capture_many : capture_one)(arena, options, &tally, &error))
        return print_failure(arena, options, &error);
    return print_result(options->json ? json_render(arena, object) : "",
                        tally.problems && !options->capture.keeps_watching);
}
