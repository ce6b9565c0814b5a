/* A layout holds the way in which one kind of client arranges a task's files and starts its app.
 * Code outside this folder reads a row's fields, and never asks which row it has. */
#pragma once

#include "base/error.h"

/* In an app's arguments, this word stands for the number of its client's process. */
#define CLIENT_PID_WORD "{client-pid}"

struct Task;
struct TaskRequest;

typedef struct Layout {
    const char *name; /* It is stored in task.xml, so it can never change. */
    const char *client_name;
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

    bool needs_real_gpu; /* Its GPU apps are known not to work on a processor's OpenCL driver. */
    bool has_app_config; /* Its client reads app_config.xml. */
    bool names_client;   /* Its arguments hold CLIENT_PID_WORD. */
    /* Unless a rule says otherwise, the result of this name is compared by this method. Both may be
     * NULL. */
    const char *result_file, *result_method;

    /* Gives the words after the program, less the user's own. */
    Words (*arguments)(Arena *arena, const struct Task *task);

    /* Replaces the main program by the user's, with the files that belong to that. */
    void (*use_program)(Arena *arena, struct Task *task, const char *path);
    /* Makes `slot` the task's checkpoint, if it holds one. */
    void (*use_checkpoint)(Arena *arena, struct Task *task, const char *slot);
    bool numbers_are_types; /* A version's number is in its program's name, and needs no server. */
    /* These may be NULL. The first is called once the user's options have been applied, the second
     * once the task has its devices, and the third when its first device has changed. */
    bool (*check_request)(Arena *, struct Task *, const struct TaskRequest *, Error *);
    bool (*name_hardware)(Arena *, struct Task *, const struct TaskRequest *, Error *);
    void (*follow_device)(Arena *, struct Task *);
} Layout;

extern const Layout boinc_layout, folding_layout;

/* Gives NULL if no row has that name. */
const Layout *layout_named(const char *name);
/* These two give paths from the data directory. */
const char *task_slot_folder(Arena *arena, const struct Task *task);
const char *task_program_folder(Arena *arena, const struct Task *task);
