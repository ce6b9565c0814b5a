/* The app's environment and priority. Variables are "NAME=VALUE". */
#pragma once

#include "task/task.h"

/* True if the name is one that a shell would accept. */
bool is_variable(const char *text);
/* The user's variables and the library path: all that differs from our own environment. */
Words app_variables(Arena *arena, const Task *task, Words user_variables);
/* Our own environment with `variables` applied. The last variable of a name wins. */
Words environment_with(Arena *arena, Words variables);
/* What a variable would be there, or NULL. */
const char *variable_value(Words variables, const char *name);
/* A copy without the variable of that name. `name` may be NULL. */
Words variables_without(Arena *arena, Words variables, const char *name);
/* Replaces the variable of that name, or adds it. */
void variables_put(Arena *arena, Words *variables, const char *variable);

typedef struct {
    bool change;
    int nice;
    bool idle; /* SCHED_IDLE */
} Priority;

Priority client_priority(const Task *task);
/* Sets it for one thread, or the calling one if `thread` is 0. */
void priority_apply(Priority priority, int thread);
