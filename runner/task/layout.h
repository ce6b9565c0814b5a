/* A layout holds the way in which one kind of client arranges a task's files and starts its app.
 * Code outside this folder reads a row's fields, and never asks which row it has. */
#pragma once

#include "base/text.h"

/* In an app's arguments, this word stands for the number of its client's process. */
#define CLIENT_PID_WORD "{client-pid}"

struct Task;

typedef struct Layout {
    const char *name;     /* It is stored in task.xml, so it can never change. */
    const char *protocol; /* Its apps speak only the protocol of this name, unless this is NULL. */

    /* These are in the data directory. The first holds the task's `project.directory`. */
    const char *programs_folder, *slots_folder;
    const char *slot_name;   /* If it is NULL, the slot has the task's name. */
    bool starts_above_slot;  /* The app's working directory is the folder of all slots. */
    bool links_programs;     /* The slot has an entry for each of the app's own files. */
    bool has_absolute_paths; /* The program and its libraries are named by such paths. */

    const char *log_file;        /* The app writes its log to this file in the slot. */
    const char *routine_lines;   /* A line of the log with one of these parts gives no reason. */
    const char *stateless_files; /* These patterns match its files that hold no work. */
    const char *last_given_file; /* Any file that is newer than this one is the app's. */

    bool names_client; /* Its arguments hold CLIENT_PID_WORD. */
    /* Gives the words after the program, less the user's own. */
    Words (*arguments)(Arena *arena, const struct Task *task);
} Layout;

extern const Layout boinc_layout, folding_layout;

/* Gives NULL if no row has that name. */
const Layout *layout_named(const char *name);
/* These two give paths from the data directory. */
const char *task_slot_folder(Arena *arena, const struct Task *task);
const char *task_program_folder(Arena *arena, const struct Task *task);
