/* Sets up the app's environment and priority. Each variable is written as "NAME=VALUE". */
#pragma once

#include "task/task.h"

/* Gives true if the text is NAME=VALUE, with a name that a shell would accept. */
bool is_variable(const char *text);
/* Gives the user's variables and the library path, which are all that differs from our own
 * environment. */
Words app_variables(Arena *arena, const Task *task, Words user_variables);
/* Gives our own environment with `variables` applied. The last variable of a name wins. */
Words environment_with(Arena *arena, Words variables);
/* Gives the value that the variable would have in that environment, or NULL. */
const char *variable_value(Words variables, const char *name);
/* Gives a copy without the variable of that name. `name` may be NULL. */
Words variables_without(Arena *arena, Words variables, const char *name);
/* Replaces the variable of that name, or adds it. */
void variables_put(Arena *arena, Words *variables, const char *variable);

typedef struct {
    bool change;
    int nice;
    bool idle; /* The thread gets the policy SCHED_IDLE. */
} Priority;

Priority client_priority(const Task *task);
/* Sets it for one thread, or the calling one if `thread` is 0. */
void priority_apply(Priority priority, int thread);
