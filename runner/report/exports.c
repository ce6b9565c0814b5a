#include "report/exports.h"

#include "base/output.h"
#include "base/path.h"
#include "report/export_files.h"

#include <string.h>

static bool write_file(const char *path, void (*write)(FILE *, const Batch *), const Batch *batch,
                       Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_OUTPUT(output);
    if (!path)
        return true;
    if (!(is_stream(path) ? output_begin_stream(path, &output, error)
                          : output_begin(&scratch, path, &output, error)))
        return false;
    write(output.file, batch);
    return output_commit(&output, error);
}

static const struct {
    ExportKind kind;
    size_t offset; /* of its path in Exports */
    void (*write)(FILE *, const Batch *);
} formats[] = {
    {{"--junit", "*.xml|*.junit", "<?xml *<testsuites name=\"boinc-replay\"*"},
     offsetof(Exports, junit),
     write_junit},
    {{"--csv", "*.csv", "work_unit,task,app,variant,round,verdict,*"},
     offsetof(Exports, csv),
     write_csv},
    {{"--html", "*.html|*.htm", "<!DOCTYPE html>* - boinc-replay</title>*"},
     offsetof(Exports, html),
     write_html},
};

static const char **path_at(Exports *exports, size_t offset)
{
    return (const char **)((char *)exports + offset);
}

bool exports_make_room(Arena *arena, Exports *exports, Words *notes, Error *error)
{
    FOR_EACH_ROW (format, formats)
        if (!export_make_room(arena, &format->kind, path_at(exports, format->offset), notes, error))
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
    AUTO_JSON json_t *head =
        json_pack("{s:i s:I s:I s:I s:I s:o s:o s:o s:o s:O?}", "format", 1, "passed",
                  (json_int_t)totals.passed, "failed", (json_int_t)totals.failed, "flaky",
                  (json_int_t)totals.flaky, "not_run", (json_int_t)totals.not_run, "missing",
                  json_words(batch->missing), "summary", json_text(batch_sentence(&scratch, batch)),
                  "warnings", json_words(batch->warnings), "directory", json_text(batch->directory),
                  "benchmark", batch->benchmark);
    const char *text = json_render(&scratch, head), *separator = "";
    fprintf(file, "%.*s,\n  \"runs\": [\n", (int)(strlen(text) - strlen("\n}\n")), text);
    FOR_EACH (job, batch->jobs) {
        if (!job_is_reported(job))
            continue;
        AUTO_JSON json_t *report = job_report(job);
        fputs(separator, file);
        json_write_line(file, report);
        separator = ",";
    }
    fputs("  ]\n}\n", file);
}

static void write_benchmark(FILE *file, const Batch *batch)
{
    SCOPED_ARENA(scratch);
    fputs(json_render(&scratch, batch->benchmark), file);
}

bool write_batch_report(const Batch *batch, Error *error)
{
    SCOPED_ARENA(scratch);
    return write_file(batch->benchmark ? path_join(&scratch, batch->directory, BENCHMARK_FILE)
                                       : NULL,
                      write_benchmark, batch, error) &&
           write_file(path_join(&scratch, batch->directory, REPORT_FILE), write_batch_json, batch,
                      error);
}
