/* The files from which a bug report is read or made. The first byte picks which one this is. */
#include "bundle/bug_report.h"
#include "bundle/variables.h"
#include "fuzz.h"
#include "replay/rerun_script.h"

static void require_round_trip(Arena *arena, Conditions *conditions)
{
    Conditions again;
    const char *path = path_join(arena, scratch_directory(), "written.json");
    REQUIRE(conditions_write(path, conditions, IGNORED_ERROR));
    if (!conditions_read(arena, path, &again, IGNORED_ERROR))
        return; /* A script may hold more words than the format allows. */
    REQUIRE(words_equal(conditions->options, again.options));
    REQUIRE(words_equal(conditions->variables, again.variables));
    REQUIRE(words_equal(conditions->tool, again.tool));
}

static void use_conditions(Arena *arena, BugReport *bug, Task *task)
{
    FOR_EACH (variable, bug->conditions.variables)
        reason_to_withhold(*variable, true);
    task_add_file(arena, task, ROLE_APP, "program")->main_program = true;
    REQUIRE(!strchr(bug_report_text(arena, bug, task, scratch_directory(), "name"), '\x1b'));
    require_round_trip(arena, &bug->conditions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { AS_CONDITIONS, AS_SCRIPT, AS_CLIENT_LOG, KINDS };
    if (!size)
        return 0;
    SCOPED_ARENA(arena);
    const char *text = text_slice(&arena, (const char *)data + 1, size - 1);
    Task task = task_new();
    task.state = STATE_COMPUTE_ERROR;
    task.stderr_out = data[0] % KINDS == AS_CLIENT_LOG ? text : "";
    BugReport *bug = bug_report_of_client(&arena, &task);
    REQUIRE(bug && failed_under_client(bug));
    if (data[0] % KINDS == AS_SCRIPT) {
        const char *script = text_format(&arena, "\nexec \"$program\" run %s", text);
        if (!conditions_of_rerun_script(&arena, script, &bug->conditions))
            return 0;
    } else if (data[0] % KINDS == AS_CONDITIONS) {
        const char *path = scratch_file(&arena, BUG_REPORT_FILE, data + 1, size - 1);
        if (!conditions_read(&arena, path, &bug->conditions, IGNORED_ERROR))
            return 0;
    }
    use_conditions(&arena, bug, &task);
    return 0;
}
