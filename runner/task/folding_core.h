/* Puts a Folding@home unit together from a core and a wudata_01.dat, wherever they came from. */
#pragma once

#include "task/request.h"

/* The unit has no core yet. `input` is its wudata_01.dat. */
Task unit_new(Arena *arena, const char *id, const char *input);
/* Replaces the core, and with it all the files that came with the earlier one. */
void unit_use_core(Arena *arena, Task *task, const char *path);
/* Makes a unit's folder the checkpoint, if the core has saved anything there. */
void unit_use_checkpoint(Arena *arena, Task *task, const char *folder);
void unit_take_title_from_log(Arena *arena, Task *task);
/* Gives the fraction that the core last reported in the unit's folder, or NAN, also for any other
 * task. */
double unit_progress(const Task *task);
bool has_core_name(const char *path);
const char *core_name(Arena *arena, long type);
const char *unit_title(Arena *arena, long project, long run, long clone, long generation);

/* Gives the wudata_01.dat that --wu names by itself or by its folder, or NULL. Any file counts if
 * --app is a core. */
const char *unit_input_named(Arena *arena, const TaskRequest *request);
/* Builds a unit that no v8 client describes. Without --app, the error offers the cores that lie
 * beside the input or in the v7 directory around it. */
bool unit_from_files(Arena *arena, const char *input, const TaskRequest *request, Task *task,
                     Error *error);
/* Takes what we tell the core ourselves out of the user's --cmdline, and refuses what does not
 * apply to a unit. */
bool unit_check_request(Arena *arena, Task *task, const TaskRequest *request, Error *error);
