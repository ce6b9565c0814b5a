#include "task/secrets.h"

#include "base/path.h"
#include "task/slot_files.h"

Privacy task_privacy(Arena *arena, const Task *task)
{
    const ClientValues *values =
        task->client_values ? task->client_values : client_values_read(arena, "", NULL);
    Privacy privacy = privacy_copy(arena, &values->privacy);
    if (*task->checkpoint.directory)
        privacy_learn_file(arena, &privacy,
                           path_join(arena, task->checkpoint.directory, INIT_DATA_FILE));
    return privacy;
}

/* A password that is an ordinary word is left in names, where it is more likely to be the app's
 * name than a leak. */
const char *name_without_secrets(Arena *arena, const Privacy *privacy, const char *name)
{
    return without_private_text(arena, privacy, PRIVATE_SECRET, name);
}

/* Returns true if the text held a secret of one of these kinds. */
static bool drop_secrets(Arena *arena, const Privacy *privacy, unsigned kinds, const char **text)
{
    const char *before = *text;
    *text = without_private_text(arena, privacy, kinds, before);
    return *text != before;
}

static void warn_if(bool replaced, Arena *arena, Task *task, const char *place)
{
    if (!replaced)
        return;
    const char *warning =
        text_format(arena, "a key or a password in %s was replaced by zeros", place);
    words_add_once(arena, &task->warnings, warning);
}

void drop_secrets_of_project(Arena *arena, const Privacy *privacy, Task *task)
{
    Project *project = &task->project;
    Client *client = &task->client;
    warn_if(drop_secrets(arena, privacy, ALL_SECRETS, &project->preferences), arena, task,
            "the project's preferences");
    const char **texts[] = {
        &project->master_url,  &project->name,       &project->user_name,
        &project->team_name,   &project->host_venue, &project->symstore,
        &client->acct_mgr_url, &client->host_info,   &client->global_preferences};
    FOR_EACH_ROW (text, texts)
        drop_secrets(arena, privacy, PRIVATE_SECRET | PRIVATE_LIKELY_SECRET, *text);
}

static void drop_from_problem(Arena *arena, const Privacy *privacy, Task *task)
{
    const char *text = task->problem->text;
    if (!drop_secrets(arena, privacy, ALL_SECRETS, &text))
        return;
    Error clean;
    error_set(&clean, task->problem->cause, "%s", text);
    task->problem = ARENA_COPY(arena, clean);
}

void drop_secrets_of_work(Arena *arena, const Privacy *privacy, Task *task)
{
    bool in_arguments = drop_secrets(arena, privacy, ALL_SECRETS, &task->workunit.command_line);
    in_arguments |= drop_secrets(arena, privacy, ALL_SECRETS, &task->version.usage.cmdline);
    FOR_EACH (word, task->extra_args)
        in_arguments |= drop_secrets(arena, privacy, ALL_SECRETS, word);
    bool in_names = drop_secrets(arena, privacy, PRIVATE_SECRET, &task->name);
    in_names |= drop_secrets(arena, privacy, PRIVATE_SECRET, &task->workunit.name);
    FOR_EACH (file, task->files) {
        /* The user's own program keeps its name, because the command that starts it has been built
         * by the time that it is copied. */
        if (!(file->main_program && file->chosen_by_user))
            in_names |= drop_secrets(arena, privacy, PRIVATE_SECRET, &file->name);
        in_names |= drop_secrets(arena, privacy, PRIVATE_SECRET, &file->open_name);
    }
    FOR_EACH (warning, task->warnings)
        drop_secrets(arena, privacy, PRIVATE_SECRET, warning);
    if (task->problem)
        drop_from_problem(arena, privacy, task);
    warn_if(in_arguments, arena, task, "the command line");
    warn_if(in_names, arena, task, "the name of the task or of a file");
}

void task_drop_secrets(Arena *arena, const Privacy *privacy, Task *task)
{
    drop_secrets_of_project(arena, privacy, task);
    drop_secrets_of_work(arena, privacy, task);
    Rules shared = task->rules;
    task->rules = (Rules){0};
    FOR_EACH (original, shared) {
        Rule *rule = LIST_ADD(arena, &task->rules);
        *rule = *original;
        warn_if(drop_secrets(arena, privacy, ALL_SECRETS, &rule->command), arena, task,
                "the validator's command");
    }
}
