#include "cli/output.h"

#include "base/escape.h"
#include "report/service_report.h"
#include "service/sandbox.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool wants_colour(void)
{
    return isatty(STDOUT_FILENO) && is_empty(getenv("NO_COLOR")) &&
           !text_equal(getenv("TERM"), "dumb");
}

int print_result(const char *text, int status)
{
    if ((fputs(text, stdout) >= 0 && fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
        return status;
    print_note("boinc-replay: cannot write to standard output: %s", strerror(errno));
    return status ? status : cause_exit_status(CAUSE_SYSTEM_ERROR);
}

void print_note(const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s\n", printable(&scratch, text_vformat(&scratch, format, arguments)));
    va_end(arguments);
}

int print_report(Arena *arena, const Options *options, const Report *report,
                 const char *next_command)
{
    int status = cause_exit_status(report->verdict->cause);
    Error error;
    if (!export_run(&options->exports, report, &error)) {
        print_note("boinc-replay: %s", error.text);
        status = status ? status : cause_exit_status(error.cause);
    }
    bool has_page = report->run_directory || next_command;
    if (!has_page)
        print_note("boinc-replay: %s", report->verdict->summary);
    if (options->json)
        return print_result(report_json(arena, report), status);
    if (!has_page)
        return status;
    return print_result(
        report_text(arena, report, (TextOptions){next_command, wants_colour(), options->verbose}),
        status);
}

int print_failure(Arena *arena, const Options *options, const Error *error)
{
    Report report = report_of_error(arena, NULL, error);
    return print_report(arena, options, &report, NULL);
}

int print_batch(Arena *arena, const Options *options, const Batch *batch)
{
    int status = cause_exit_status(batch_cause(batch));
    if (!options->json)
        return print_result(batch_text(arena, batch, wants_colour()), status);
    write_batch_json(stdout, batch);
    return print_result("", status);
}

/* If the unit cannot be read, the first run reports why. */
void print_service_limits(const Options *options)
{
    SCOPED_ARENA(scratch);
    Sandbox *sandbox;
    if (options->json || !options->replay.service.unit ||
        !sandbox_plan(&scratch, &options->replay.service, "/", &sandbox, IGNORED_ERROR))
        return;
    Page page = {.arena = &scratch};
    write_service(&page, &sandbox->service, false);
    FOR_EACH (line, text_split(&scratch, buffer_text(&page.text), "\n"))
        print_note("%s", *line);
}
