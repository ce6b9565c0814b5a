/* Judges the end of an app whose protocol gives each exit status a meaning. */
#include "base/lines.h"
#include "base/path.h"
#include "judge/assessment.h"

#include <string.h>
#include <sys/wait.h>

enum { TAIL_BYTES = 16 << 10, QUOTED_BYTES = 200, LOADER_FAILED = 127 };

/* Gives the exit that this start's log names last, or NULL. */
static const ListedExit *logged_exit(const Assessment *assessment)
{
    const Protocol *protocol = assessment->protocol;
    const char *path = assessment->slot->log_path;
    off_t tail = file_tail_offset(path, TAIL_BYTES), start = slot_stderr_offset(assessment->slot);
    const ListedExit *logged = NULL;
    SCOPED_LINES(lines, path, tail > start ? tail : start);
    FOR_EACH_LINE (line, lines) {
        const char *name = strstr(line, protocol->exit_line);
        /* With no client to set it aside, a log holds the ends of earlier starts too. */
        if (strstr(line, protocol->start_line))
            logged = NULL;
        if (name)
            logged = listed_exit_named(
                protocol, text_trim(assessment->arena, name + strlen(protocol->exit_line)));
    }
    return logged;
}

/* The line after a setback's own gives the cause. */
static void warn_of_setback(Assessment *assessment, const Setback *setback)
{
    Arena *arena = assessment->arena;
    Words quoted = {0};
    size_t count = 0;
    SCOPED_LINES(lines, assessment->slot->log_path, slot_stderr_offset(assessment->slot));
    FOR_EACH_LINE (line, lines) {
        count += strstr(line, setback->line) != NULL;
        if (count && quoted.count < 2)
            words_add(arena, &quoted,
                      text_trim(arena, text_slice(arena, line, strnlen(line, QUOTED_BYTES))));
    }
    if (count)
        add_warning(assessment, "%s (%zu time%s); the log says: %s", setback->meaning, count,
                    plural(count), words_join(arena, quoted, " / "));
}

static bool has_empty_result(const Assessment *assessment)
{
    FOR_EACH (file, assessment->slot->task->files)
        if (file->role == ROLE_OUTPUT && !file->chosen_by_user && !file->optional &&
            !file_stamp(slot_output_path(assessment->arena, assessment->slot, file)).size)
            return true;
    return false;
}

static void check_finished(Assessment *assessment, const char *ending)
{
    const ListedExit *logged = logged_exit(assessment);
    double fraction = assessment->observation->work.fraction_done;
    if (logged && logged->kind != EXIT_FINISHED)
        add_check(assessment, "exit-status", CAUSE_EXIT_STATUS,
                  "%s, but its log ends with %s: %s%s", ending, logged->name, logged->meaning,
                  quote_log(assessment));
    else if (has_empty_result(assessment))
        add_check(assessment, "exit-status", CAUSE_MISSING_OUTPUT,
                  "%s, but left no result, so its client would throw the work away%s", ending,
                  quote_complaint(assessment));
    else
        add_check(assessment, "exit-status", CAUSE_OK, "%s", ending);
    if (assessment->start->ending == ENDED_UNWATCHED)
        return;
    if (!assessment->start->attached)
        add_caveat(assessment, "the app wrote no progress that its client would accept");
    else if (fraction < 0.99)
        add_caveat(assessment, "the app said that it had finished when it was at %.1f %%",
                   100 * fraction);
}

static void check_row(Assessment *assessment, const ListedExit *row, const char *ending)
{
    bool asks_for_restart = row->kind == EXIT_QUIT || row->kind == EXIT_RESTART;
    if (row->kind == EXIT_FINISHED) {
        check_finished(assessment, ending);
    } else if (asks_for_restart && assessment->start->ending == ENDED_AT_STOP_POINT) {
        add_check(assessment, "exit-status", CAUSE_OK, "%s", ending);
    } else {
        add_check(assessment, "exit-status",
                  asks_for_restart ? CAUSE_TEMPORARY_EXIT : CAUSE_EXIT_STATUS, "%s: %s%s", ending,
                  row->meaning, quote_log(assessment));
        assessment->verdict.next_step = row->next_step;
    }
}

/* A debugger hides the status, and nobody watches a prepared run. */
static void check_by_log(Assessment *assessment)
{
    const ListedExit *logged = logged_exit(assessment);
    if (logged)
        check_row(assessment, logged,
                  text_format(assessment->arena, "the app's log ends with %s", logged->name));
    else
        add_unknown_check(assessment, "exit-status", true,
                          "the app's exit status is not known, and its log does not name one%s",
                          quote_complaint(assessment));
}

void check_listed_exit(Assessment *assessment, Exit ended)
{
    Arena *arena = assessment->arena;
    const RuntimeEnd *whole = &assessment->start->runtime_end;
    for (const Setback *row = assessment->protocol->setbacks; row && row->line; row++)
        warn_of_setback(assessment, row);
    if (assessment->start->app_signalled)
        return;
    if (whole->has_code)
        ended = (Exit){true, W_EXITCODE((int)(whole->code & UINT8_MAX), 0)};
    if (!ended.known) {
        check_by_log(assessment);
        return;
    }
    const ListedExit *row =
        whole->code > UINT8_MAX ? NULL : listed_exit(assessment->protocol, ended.status);
    const char *ending = text_format(
        arena, "the app exited with status %s",
        whole->code_text
            ? whole->code_text
            : text_format(arena, "%u",
                          whole->has_code ? whole->code : (unsigned)WEXITSTATUS(ended.status)));
    if (!row)
        add_check(assessment, "exit-status", CAUSE_EXIT_STATUS,
                  "%s, which its client does not know, and takes for a crash%s", ending,
                  quote_log(assessment));
    else if (row->code == LOADER_FAILED && !assessment->log.bytes)
        add_check(assessment, "exit-status", CAUSE_EXIT_STATUS,
                  "%s before it had logged anything, as when a library is missing%s", ending,
                  quote_log(assessment));
    else
        check_row(assessment, row, text_format(arena, "%s (%s)", ending, row->name));
}
