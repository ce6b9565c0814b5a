#include "slot/environment.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define LIBRARY_PATH "LD_LIBRARY_PATH"

Words app_variables(Arena *arena, const Slot *slot, Words user_variables)
{
    Words variables = {0};
    const char *old_path = getenv(LIBRARY_PATH);
    FOR_EACH (variable, user_variables) {
        if (starts_with(*variable, LIBRARY_PATH "="))
            old_path = *variable + strlen(LIBRARY_PATH "=");
        else
            words_add(arena, &variables, *variable);
    }
    const char *own_path =
        slot->task->layout->has_absolute_paths
            ? slot->project_directory
            : text_format(arena, "../../%s:.:../..", task_program_folder(arena, slot->task));
    words_format(arena, &variables, LIBRARY_PATH "=%s%s%s", own_path, is_empty(old_path) ? "" : ":",
                 old_path ? old_path : "");
    return variables;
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
