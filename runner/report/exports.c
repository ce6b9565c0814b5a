#include "report/exports.h"

#include "base/destination.h"
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "task/task_file.h"
#include "task/unit_folder.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

typedef struct {
    const char *option;
    size_t offset; /* This is where Exports holds its path. */
    BatchWriter *write;
    const char *usual_names; /* These are shell patterns, in lower case. */
    const char *our_start;   /* This shell pattern matches the start of a file that we wrote. */
} ExportFormat;

static const ExportFormat formats[] = {
    {"--junit", offsetof(Exports, junit), write_junit, "*.xml|*.junit",
     "<?xml *<testsuites name=\"boinc-replay\"*"},
    {"--csv", offsetof(Exports, csv), write_csv, "*.csv",
     "work_unit,task,app,variant,round,verdict,*"},
    {"--html", offsetof(Exports, html), write_html, "*.html|*.htm",
     "<!DOCTYPE html>* - boinc-replay</title>*"},
};

/* A pipe or a device such as /dev/stdout cannot be replaced, so it is written directly. */
static bool is_stream(const char *path)
{
    struct stat status;
    return starts_with(path, "/dev/fd/") || starts_with(path, "/dev/std") ||
           (lstat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)));
}

static bool open_export(Arena *arena, const char *path, Output *output, Error *error)
{
    if (!is_stream(path))
        return make_parent_directories(path, 0777, error) &&
               output_replace(arena, path, 0666, output, error);
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    *output = (Output){.path = path, .file = descriptor < 0 ? NULL : fdopen(descriptor, "a")};
    return output->file || FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path);
}

/* Replacing a link loses no file, since what it points to is left alone. */
static bool may_replace(Arena *arena, const ExportFormat *format, const char *path)
{
    return !path_exists(path) || is_symbolic_link(path) ||
           (is_file(path) && (!file_stamp(path).size ||
                              fnmatch(format->our_start, file_head(arena, path, 4096), 0) == 0));
}

static bool is_part_of_task(Arena *arena, const char *path)
{
    return text_equal(path_name(path), TASK_FILE) || saved_work_unit_around(arena, path);
}

static bool move_aside(Arena *arena, const char *path, Words *notes, Error *error)
{
    const char *backup;
    int number = 1;
    while (path_exists(backup = text_format(arena, "%s.~%d~", path, number)))
        number++;
    words_format(arena, notes, "%s was not written by boinc-replay, so it is kept as %s", path,
                 path_name(backup));
    return move_path(path, backup, MOVE_TO_NEW_NAME, error);
}

static bool make_room(Arena *arena, const ExportFormat *format, const char **path, Words *notes,
                      Error *error)
{
    const char *given = *path;
    if (!given || is_stream(given))
        return true;
    if (!destination_file(arena, format->option, given, path, error))
        return false;
    if (may_replace(arena, format, *path))
        return true;
    if (is_file(*path) && !is_part_of_task(arena, *path) &&
        matches_any(format->usual_names, text_lower(arena, *path)))
        return move_aside(arena, *path, notes, error);
    return FAIL(error, CAUSE_USAGE,
                "%s %s is refused: it is there already, and boinc-replay did not write it",
                format->option, given);
}

static bool write_file(const char *path, BatchWriter *write, const Batch *batch, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_OUTPUT(output);
    if (!path)
        return true;
    if (!open_export(&scratch, path, &output, error))
        return false;
    write(output.file, batch);
    return output_commit(&output, error);
}

static const char **path_at(Exports *exports, size_t offset)
{
    return (const char **)((char *)exports + offset);
}

bool exports_make_room(Arena *arena, Exports *exports, Words *notes, Error *error)
{
    FOR_EACH_ROW (format, formats)
        if (!make_room(arena, format, path_at(exports, format->offset), notes, error))
            return false;
    return true;
}

/* Room is made again, since the run may have put a file of its own under one of the names. */
bool write_exports(const Exports *exports, const Batch *batch, Error *error)
{
    SCOPED_ARENA(scratch);
    Exports resolved = *exports;
    if (!exports_make_room(&scratch, &resolved, &(Words){0}, error))
        return false;
    FOR_EACH_ROW (format, formats)
        if (!write_file(*path_at(&resolved, format->offset), format->write, batch, error))
            return false;
    return true;
}

bool export_page(const Exports *exports, void (*write)(FILE *file, const void *content),
                 const void *content, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_OUTPUT(output);
    Exports resolved = {.html = exports->html};
    if (!resolved.html)
        return true;
    if (!exports_make_room(&scratch, &resolved, &(Words){0}, error) ||
        !open_export(&scratch, resolved.html, &output, error))
        return false;
    write(output.file, content);
    return output_commit(&output, error);
}

bool export_run(const Exports *exports, const Report *report, Error *error)
{
    SCOPED_ARENA(scratch);
    if (!exports->junit && !exports->csv && !exports->html)
        return true;
    /* The text is parsed again, so that every export has the numbers as report.json rounds them. */
    AUTO_JSON json_t *parsed = json_parse("", report_json(&scratch, report), error);
    Job job = {.work_unit = report->task ? report->task->name : "run",
               .variant = "",
               .done = true,
               .attempts = 1,
               .report = parsed};
    job_set_result(&scratch, &job, parsed);
    return write_exports(exports, &(Batch){.jobs = {.items = &job, .count = 1}, .is_one_run = true},
                         error);
}

void write_batch_json(FILE *file, const Batch *batch)
{
    SCOPED_ARENA(scratch);
    BatchTotals totals = batch_totals(batch);
    AUTO_JSON json_t *members = json_pack(
        "{s:i s:I s:I s:I s:I s:I s:o s:o s:o s:o s:O?}", "format", 1, "passed",
        (json_int_t)totals.passed, "failed", (json_int_t)(totals.failed - totals.undecided),
        "undecided", (json_int_t)totals.undecided, "flaky", (json_int_t)totals.flaky, "not_run",
        (json_int_t)totals.not_run, "missing", json_words(batch->missing), "summary",
        json_text(batch_sentence(&scratch, batch)), "warnings", json_words(batch->warnings),
        "directory", json_text(batch->directory), "benchmark", batch->benchmark);
    JsonWriter writer = {.file = file};
    json_writer_open(&writer, NULL, '{');
    const char *key;
    json_t *value;
    json_object_foreach (members, key, value)
        json_writer_add(&writer, key, json_incref(value));
    json_writer_open(&writer, "runs", '[');
    writer.one_line_values = true;
    FOR_EACH (job, batch->jobs)
        if (job_is_reported(job))
            json_writer_add(&writer, NULL, job_report(job));
    json_writer_close(&writer, ']');
    json_writer_close(&writer, '}');
}

bool write_batch_report(const Batch *batch, Error *error)
{
    SCOPED_ARENA(scratch);
    if (batch->benchmark && !file_write(path_join(&scratch, batch->directory, BENCHMARK_FILE),
                                        json_render(&scratch, batch->benchmark), 0666, error))
        return false;
    return write_file(path_join(&scratch, batch->directory, REPORT_FILE), write_batch_json, batch,
                      error);
}
