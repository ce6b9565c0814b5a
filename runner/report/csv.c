#include "base/escape.h"
#include "report/exports.h"

#include <math.h>
#include <string.h>

/* Each column takes its value from that path in a run's report. */
static const struct {
    const char *heading, *path;
} columns[] = {
    {"work_unit", "work_unit"},
    {"task", "task.name"},
    {"app", "task.app"},
    {"variant", "variant"},
    {"round", "round"},
    {"verdict", "verdict"},
    {"cause", "cause"},
    {"attempts", "attempts"},
    {"flaky", "flaky"},
    {"wall", "time.wall"},
    {"user", "time.user"},
    {"system", "time.system"},
    {"peak_memory_bytes", "app.peak_memory_bytes"},
    {"gpu_used", "gpu.used"},
    {"gpu_launches", "gpu.launches"},
    {"gpu_busy_seconds", "gpu.busy_seconds"},
    {"summary", "summary"},
    {"run_directory", "run_directory"},
};

/* A spreadsheet runs a cell that begins like a formula, whatever quotes are around it. Where it
 * splits at semicolons, a cell begins after each of those too. */
static void write_text(FILE *file, const char *text)
{
    SCOPED_ARENA(scratch);
    bool at_start = true;
    putc('"', file);
    for (const char *at = printable(&scratch, text); *at; at++) {
        if (at_start && strchr("=+-@", *at))
            putc('\'', file);
        at_start = *at == ';' || (at_start && strchr(" \"", *at));
        fprintf(file, *at == '"' ? "\"%c" : "%c", *at);
    }
    putc('"', file);
}

static void write_cell(FILE *file, const json_t *value)
{
    if (json_is_string(value))
        write_text(file, json_string_value(value));
    else if (json_is_number(value))
        fprintf(file, "%.15g", json_number_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", file);
}

void write_csv(FILE *file, const Batch *batch)
{
    FOR_EACH_ROW (column, columns)
        fprintf(file, "%s,", column->heading);
    fputs("gpu_joules\r\n", file);
    FOR_EACH (job, batch->jobs) {
        if (!job_is_reported(job))
            continue;
        AUTO_JSON json_t *report = job_report(job);
        FOR_EACH_ROW (column, columns) {
            write_cell(file, json_at(report, column->path));
            putc(',', file);
        }
        if (!isnan(job->measured.joules))
            fprintf(file, "%.15g", job->measured.joules);
        fputs("\r\n", file);
    }
}
