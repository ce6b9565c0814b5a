#include "slot/job_variables.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/write.h"
#include "slot/environment.h"
#include "task/slot_files.h"
#include "task/wrapper.h"

#include <string.h>

/* The wrapper gives up on the whole task at a longer <setenv>. */
enum { LONGEST_SETENV = 8190 };

/* These hold lists, so our entries are added to the job's own. */
#define LIST_VARIABLES "LD_LIBRARY_PATH=*|LD_PRELOAD=*|OPENCL_LAYERS=*"

static const char *name_of(Arena *arena, const char *variable)
{
    return text_slice(arena, variable, strcspn(variable, "=") + 1);
}

/* `name` ends with its equals sign. */
static Words entries_of(Arena *arena, Words variables, const char *name)
{
    FOR_EACH (variable, variables)
        if (starts_with(*variable, name))
            return text_split(arena, *variable + strlen(name), ":");
    return (Words){0};
}

/* The job's entries take the place of the client's, or else come first. */
static const char *merged_list(Arena *arena, const char *variable, Words of_client, Words of_job)
{
    const char *name = name_of(arena, variable);
    Words lost = entries_of(arena, of_client, name), own = entries_of(arena, of_job, name);
    Words merged = lost.count ? (Words){0} : words_copy(arena, own);
    FOR_EACH (entry, text_split(arena, variable + strlen(name), ":"))
        FOR_EACH (kept, words_contain(lost, *entry) ? own : WORDS(arena, *entry))
            words_add_once(arena, &merged, *kept);
    return text_format(arena, "%s%s", name, words_join(arena, merged, ":"));
}

static bool add_setenv_elements(Arena *arena, const JobChild *child, Words ours, Words of_client,
                                Buffer *text, Error *error)
{
    Words of_job = {0};
    FOR_EACH (setting, child->variables)
        words_add(arena, &of_job, setting->variable);
    Words all = words_copy(arena, of_job);
    FOR_EACH (variable, ours)
        variables_put(arena, &all,
                      matches_any(LIST_VARIABLES, *variable)
                          ? merged_list(arena, *variable, of_client, of_job)
                          : *variable);
    FOR_EACH (variable, all) {
        const char *escaped = xml_escape(arena, *variable, XML_AS_CLIENT_TEXT);
        if (strlen(escaped) > LONGEST_SETENV)
            return FAIL(
                error, CAUSE_BAD_INPUT,
                "cannot pass %s... to %s: the wrapper takes at most %d bytes for a variable",
                name_of(arena, *variable), child->application, LONGEST_SETENV);
        buffer_format(arena, text, "<setenv>%s</setenv>\n", escaped);
    }
    return true;
}

bool job_link_changed(Arena *arena, const Slot *slot, Error *error)
{
    return !is_file(path_join(arena, slot->data_directory, CHANGED_JOB_FILE)) ||
           file_write(slot_path(arena, slot, WRAPPER_JOB_FILE),
                      "<soft_link>../../" CHANGED_JOB_FILE "</soft_link>\n", 0666, error);
}

bool job_pass_variables(Arena *arena, const Slot *slot, Words variables, Error *error)
{
    const Task *task = slot->task;
    Words of_client = app_variables(arena, slot, (Words){0}), ours = {0};
    FOR_EACH (variable, variables)
        if (!words_contain(of_client, *variable))
            words_add(arena, &ours, *variable);
    if (!task->job || task->job->problem || !ours.count)
        return true;
    /* The run's copy is read, since any secret has been taken out of that one. */
    const char *copy = path_join(arena, slot->project_directory, task_job_file(task)->name);
    WrapperJob job = job_parse(arena, file_head(arena, copy, LARGEST_JOB_BYTES));
    Buffer text = {0};
    size_t copied = 0;
    FOR_EACH (child, job.children) {
        FOR_EACH (setting, child->variables) {
            buffer_add(arena, &text, job.text + copied, setting->begin - copied);
            copied = setting->end;
        }
        if (child->variables.count &&
            !add_setenv_elements(arena, child, ours, of_client, &text, error))
            return false;
    }
    buffer_format(arena, &text, "%s", job.text + copied);
    return !copied || (file_write(path_join(arena, slot->data_directory, CHANGED_JOB_FILE),
                                  buffer_text(&text), 0666, error) &&
                       job_link_changed(arena, slot, error));
}
