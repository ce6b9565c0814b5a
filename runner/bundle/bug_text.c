/* Writes the text of a bug report that is pasted into a forum or a tracker. */
#include "base/escape.h"
#include "base/file.h"
#include "base/path.h"
#include "bundle/bug_report.h"
#include "report/page.h"
#include "task/container.h"

#include <string.h>

enum { SHOWN_LOG_LINES = 5, LOG_TAIL_BYTES = 8192, LONGEST_LINE = 600 };

/* The indent makes Markdown show each line as it is, whatever an app has put in it. */
static void write_field(Page *page, const char *label, const char *text)
{
    if (*text)
        page_line(page, "    %-11s%.*s%s", *label ? text_format(page->arena, "%s:", label) : "",
                  LONGEST_LINE, text, strlen(text) > LONGEST_LINE ? "..." : "");
}

static void write_fields(Page *page, const char *label, Words lines)
{
    FOR_EACH (line, lines)
        write_field(page, line == lines.items ? label : "", *line);
}

static void write_command(Page *page, const Conditions *conditions)
{
    Arena *arena = page->arena;
    Words options = {0};
    FOR_EACH (option, conditions->options)
        words_extend(arena, &options, option_words(arena, *option));
    FOR_EACH (variable, conditions->variables)
        words_extend(arena, &options, WORDS(arena, "--env", *variable));
    write_field(page, "Options", shell_command(arena, options));
    write_field(page, "Variables", shell_command(arena, conditions->inherited));
    write_field(page, "Tool", shell_command(arena, conditions->tool));
}

static void write_host(Page *page, const HostFacts *host)
{
    Words later = {0};
    for (HostFact fact = 0; fact < HOST_FACT_COUNT; fact++) {
        write_fields(page, host_fact_label(fact), host->facts[fact]);
        if (host->is_learnt_later[fact])
            words_add(page->arena, &later, host_fact_label(fact));
    }
    const char *what = later.count == HOST_FACT_COUNT ? "The host's facts"
                                                      : words_join(page->arena, later, " and ");
    if (later.count)
        write_field(page, "Note",
                    text_format(page->arena, "%s: as found at the capture, not at the run", what));
}

static Words end_of_log(Arena *arena, const char *path)
{
    Buffer tail = file_part(arena, path, file_tail_offset(path, LOG_TAIL_BYTES), LOG_TAIL_BYTES);
    Words lines = text_split(arena, buffer_text(&tail), "\r\n");
    if (lines.count <= SHOWN_LOG_LINES)
        return lines;
    return (Words){.items = lines.items + lines.count - SHOWN_LOG_LINES, .count = SHOWN_LOG_LINES};
}

/* The log of a container's wrapper ends with its own tidying. Under a tool, what a container or a
 * program without the BOINC API says is in the tool's log. */
static Words last_words(Arena *arena, const Task *task, const char *run)
{
    Words logs = runs_docker_wrapper(task)
                     ? WORDS(arena, "results/" CONTAINER_LOG, TOOL_LOG, "results/" IMAGE_BUILD_LOG,
                             main_log(arena, task))
                     : WORDS(arena, main_log(arena, task), TOOL_LOG);
    FOR_EACH (log, logs) {
        Words lines = end_of_log(arena, path_join(arena, run, *log));
        if (lines.count)
            return lines;
    }
    return (Words){0};
}

const char *bug_report_text(Arena *arena, const BugReport *bug, const Task *task,
                            const char *folder, const char *name)
{
    Page page = {.arena = arena};
    const char *cause = json_text_at(bug->report, "cause");
    write_field(&page, "Failure",
                text_format(arena, "%s%s%s%s", json_text_at(bug->report, "summary"),
                            *cause ? " (" : "", cause, *cause ? ")" : ""));
    write_field(&page, "Stuck", json_text_at(bug->report, "hang.explanation"));
    write_field(&page, "Task", task->name);
    write_field(&page, "Project",
                task->layout->slot_name
                    ? task->project.master_url
                    : text_format(arena, "%s %s", task->project.name, task->workunit.name));
    write_field(&page, "Program", task_program(task)->name);
    write_command(&page, &bug->conditions);
    write_host(&page, &bug->conditions.host);
    write_fields(&page, "Log ends",
                 last_words(arena, task, path_join(arena, folder, FAILED_RUN_FOLDER)));
    write_field(&page, "Replay",
                text_format(arena, "boinc-replay --wu %s", shell_quote(arena, name)));
    return buffer_text(&page.text);
}
