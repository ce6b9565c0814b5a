/* Compares the results of whole tasks. */
#pragma once

#include "compare/comparison.h"
#include "task/task.h"

/* Returns the work unit's own rules, followed by its profile's and its layout's rules for other
 * outputs. */
Rules rules_of_task(Arena *arena, const Task *task);
/* Returns those rules for a caller that has its own control run, and so knows whether the app gives
 * the same result each time. They keep their tolerances, but put no difference down to chance. */
Rules rules_of_repeatable_task(Arena *arena, const Task *task);
Rules rules_without_tolerance(Arena *arena, Rules rules);
/* Returns the names in results/ that are compared: the outputs, and any log that a rule names. */
Words result_names(Arena *arena, const Task *task);
/* Returns the files to compare in a folder of results. A file such as .DS_Store, or a core's log,
 * is among them only if it is in `outputs`, the names that a task gives its results. */
Words results_in_folder(Arena *arena, Rules rules, Words outputs, const char *folder);
/* A name that is in neither folder is skipped. */
Comparisons compare_folders(Arena *arena, Rules rules, Words names, const char *expected,
                            const char *actual);
