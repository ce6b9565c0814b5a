/* Tells whether a task's program is a wrapper, which leaves the work to its children. */
#pragma once

#include "task/job.h"
#include "task/task.h"

/* The wrapper records here how many children have finished. It rewrites the file when it first
 * starts, when a child ends, and when a child's checkpoint file changes. */
#define WRAPPER_CHECKPOINT_FILE "wrapper_checkpoint.txt"

/* Gives true for BOINC's own wrapper under any name, and for a program that was made from it. */
bool is_stock_wrapper(const char *program);
/* A wrapper that is packed shows no text, so this goes by the program's name too. */
bool may_be_wrapper(const char *program);
/* Gives the file that the slot calls job.xml, or NULL. */
TaskFile *task_job_file(const Task *task);
/* Sets `task->job`. Call it whenever the task's program or files have changed. */
void task_read_job(Arena *arena, Task *task);
/* Gives true if the task has a job, or its server says so, or its program is the stock wrapper. */
bool task_is_wrapped(const Task *task);
