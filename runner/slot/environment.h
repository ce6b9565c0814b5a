/* The app's environment and priority. Settings are "NAME=VALUE". */
#pragma once

#include "task/task.h"

/* True if the name is one that a shell would accept. */
bool is_setting(const char *text);
/* The user's settings and the library path: all that differs from our own environment. */
Words app_settings(Arena *arena, const Task *task, Words user_settings);
/* Our own environment with `settings` applied. The last setting of a name wins. */
Words environment_with(Arena *arena, Words settings);
/* What a variable would be there, or NULL. */
const char *setting_value(Words settings, const char *name);
/* Replaces the setting of that name, or adds it. */
void settings_put(Arena *arena, Words *settings, const char *setting);

typedef struct {
    bool change;
    int nice;
    bool idle; /* SCHED_IDLE */
} Priority;

Priority client_priority(const Task *task);
/* Sets it for one thread, or the calling one if `thread` is 0. */
void priority_apply(Priority priority, int thread);
