#include "bundle/bug_report.h"

#include "base/access.h"
#include "base/path.h"
#include "report/report.h"

#include <string.h>

#define UNDER_CLIENT "under_client"

static void release_json(void *value)
{
    json_decref(value);
}

const char *main_log(Arena *arena, const Task *task)
{
    return path_join(arena, "results", task->layout->log_file);
}

BugReport *bug_report_new(Arena *arena, json_t *report)
{
    BugReport bug = {.report = report};
    arena_on_release(arena, release_json, report);
    return ARENA_COPY(arena, bug);
}

/* If either part were allowed to be missing, what is left would replay as a healthy task. */
bool bug_report_read(Arena *arena, const char *folder, BugReport **bug, Error *error)
{
    const char *path = path_join(arena, folder, BUG_REPORT_FILE),
               *run = path_join(arena, folder, FAILED_RUN_FOLDER),
               *report_path = path_join(arena, run, REPORT_FILE);
    *bug = NULL;
    if (!path_exists(path) && !path_exists(report_path))
        return true;
    Conditions conditions;
    if (!check_stays_inside(path, folder, error) || !check_tree_stays_inside(run, folder, error) ||
        !conditions_read(arena, path, &conditions, error))
        return false;
    json_t *report = json_read(report_path, error);
    if (!report)
        return false;
    *bug = bug_report_new(arena, report);
    (*bug)->conditions = conditions;
    (*bug)->folder = run;
    return matches_any("fail|hang|error", json_text_at(report, "verdict")) ||
           FAIL(error, CAUSE_BAD_INPUT, "%s is damaged: it is not the report of a failed run",
                report_path);
}

bool failed_under_client(const BugReport *bug)
{
    return json_is_true(json_at(bug->report, UNDER_CLIENT));
}

/* The client tells how the app ended only in a sentence, which differs between Unix and Windows. */
static json_t *end_of_app(const char *message)
{
    const char *status = strstr(message, "exited with code "),
               *signal = strstr(message, "got signal "), *code = strstr(message, "exit code ");
    const char *found = status ? status : signal ? signal : code;
    if (!found)
        return json_object();
    json_int_t number = strtoll(found + strcspn(found, "-0123456789"), NULL, 10);
    return status || signal ? json_pack("{s:{s:I}}", "exit", status ? "status" : "signal", number)
                            : json_pack("{s:I}", "windows_exit_code", (json_int_t)(uint32_t)number);
}

BugReport *bug_report_of_client(Arena *arena, const Task *task)
{
    if (task->state != STATE_COMPUTE_ERROR)
        return NULL;
    const char *message = text_between(arena, task->stderr_out, "<message>", "</message>"),
               *log = text_between(arena, task->stderr_out, "<stderr_txt>", "</stderr_txt>");
    message = words_join(arena, text_split(arena, message ? message : "", " \t\r\n"), " ");
    const char *summary =
        text_format(arena, "The task failed under the %s client%s%s.", task->layout->client_name,
                    *message ? ", which says: " : "", message);
    BugReport *bug =
        bug_report_new(arena, json_pack("{s:i s:s s:n s:o s:b s:o}", "format", 1, "verdict", "fail",
                                        "cause", "summary", json_text(summary), UNDER_CLIENT, true,
                                        "app", end_of_app(message)));
    bug->client_log = log ? log : "";
    words_add(arena, &bug->conditions.not_recorded,
              "the client's account, environment and limits, the GPU that it chose, and any "
              "restarts of the task");
    return bug;
}
