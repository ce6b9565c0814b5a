#include "slot/environment.h"

#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define LIBRARY_PATH "LD_LIBRARY_PATH"

bool is_variable(const char *text)
{
    const char *at = text;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return at != text && *at == '=' && !isdigit((unsigned char)*text);
}

Words app_variables(Arena *arena, const Task *task, Words user_variables)
{
    Words variables = {0};
    const char *old_path = getenv(LIBRARY_PATH);
    FOR_EACH (variable, user_variables) {
        if (starts_with(*variable, LIBRARY_PATH "="))
            old_path = *variable + strlen(LIBRARY_PATH "=");
        else
            words_add(arena, &variables, *variable);
    }
    words_format(arena, &variables, LIBRARY_PATH "=../../projects/%s:.:../..%s%s",
                 task->project.directory, is_empty(old_path) ? "" : ":", old_path ? old_path : "");
    return variables;
}

void variables_put(Arena *arena, Words *variables, const char *variable)
{
    size_t name_length = strcspn(variable, "=") + 1;
    bool replaced = false;
    FOR_EACH (entry, *variables) {
        if (strncmp(*entry, variable, name_length) == 0) {
            *entry = variable;
            replaced = true;
        }
    }
    if (!replaced)
        words_add(arena, variables, variable);
}

static bool has_name(const char *variable, const char *name)
{
    return name && starts_with(variable, name) && variable[strlen(name)] == '=';
}

Words variables_without(Arena *arena, Words variables, const char *name)
{
    Words kept = {0};
    FOR_EACH (variable, variables)
        if (!has_name(*variable, name))
            words_add(arena, &kept, *variable);
    return kept;
}

Words environment_with(Arena *arena, Words variables)
{
    Words environment = {0};
    for (char **entry = environ; *entry; entry++)
        words_add(arena, &environment, *entry);
    FOR_EACH (variable, variables)
        variables_put(arena, &environment, *variable);
    return environment;
}

const char *variable_value(Words variables, const char *name)
{
    const char *value = getenv(name);
    FOR_EACH (variable, variables)
        if (has_name(*variable, name))
            value = *variable + strlen(name) + 1;
    return value;
}

Priority client_priority(const Task *task)
{
    static const int configured_nice[] = {19, 10, 0, -10, -15, -20};
    const Client *client = &task->client;
    bool special =
        task_uses_gpu(task) || task->version.is_wrapper || task->version.usage.avg_ncpus < 1;
    long level = special ? client->process_priority_special : client->process_priority;
    if (level < 0 || level >= (long)COUNT_OF(configured_nice))
        level = special;
    return (Priority){!client->no_priority_change, configured_nice[level], !special};
}

void priority_apply(Priority priority, int thread)
{
    if (!priority.change)
        return;
    setpriority(PRIO_PROCESS, (id_t)thread, priority.nice);
    if (priority.idle)
        sched_setscheduler(thread, SCHED_IDLE, &(struct sched_param){0});
}
