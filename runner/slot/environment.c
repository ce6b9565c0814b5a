#include "slot/environment.h"

#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define LIBRARY_PATH "LD_LIBRARY_PATH"

bool is_setting(const char *text)
{
    const char *at = text;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return at != text && *at == '=' && !isdigit((unsigned char)*text);
}

Words app_settings(Arena *arena, const Task *task, Words user_settings)
{
    Words settings = {0};
    const char *old_path = getenv(LIBRARY_PATH);
    FOR_EACH (setting, user_settings) {
        if (starts_with(*setting, LIBRARY_PATH "="))
            old_path = *setting + strlen(LIBRARY_PATH "=");
        else
            words_add(arena, &settings, *setting);
    }
    words_format(arena, &settings, LIBRARY_PATH "=../../projects/%s:.:../..%s%s",
                 task->project.directory, is_empty(old_path) ? "" : ":", old_path ? old_path : "");
    return settings;
}

void settings_put(Arena *arena, Words *settings, const char *setting)
{
    size_t name_length = strcspn(setting, "=") + 1;
    bool replaced = false;
    FOR_EACH (entry, *settings) {
        if (strncmp(*entry, setting, name_length) == 0) {
            *entry = setting;
            replaced = true;
        }
    }
    if (!replaced)
        words_add(arena, settings, setting);
}

Words environment_with(Arena *arena, Words settings)
{
    Words environment = {0};
    for (char **entry = environ; *entry; entry++)
        words_add(arena, &environment, *entry);
    FOR_EACH (setting, settings)
        settings_put(arena, &environment, *setting);
    return environment;
}

const char *setting_value(Words settings, const char *name)
{
    const char *value = getenv(name);
    FOR_EACH (setting, settings)
        if (starts_with(*setting, name) && (*setting)[strlen(name)] == '=')
            value = *setting + strlen(name) + 1;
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
