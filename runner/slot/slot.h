/* Builds a private data directory with one project and one slot, as the client would have. */
#pragma once

#include "base/file.h"
#include "task/task.h"

typedef struct {
    const char *name; /* This is the logical name. */
    FileStamp stamp;
} Baseline;

/* This is how the app sees the run, where its runtime makes that differ from how we see it. */
typedef struct {
    const char *data_directory;     /* It is NULL if the app uses our own paths. */
    const char *shared_memory_name; /* It is NULL if the app opens the slot's mapped file itself. */
    bool has_other_pids;
    const char *name_prefix; /* If set, it precedes the names of the task and its work unit. */
    Words host_facts;        /* Each TAG=VALUE replaces that element of the host's description. */
} AppView;

typedef struct {
    const Task *task;
    AppView view;
    const char *data_directory, *project_directory, *directory, *program; /* All are absolute. */
    const char *working_directory, *log_path;
    /* These record stderr.txt and the outputs as they were before the app ran, since that content
     * proves nothing about this run. */
    LIST(Baseline) baselines;
    bool has_state;           /* The app's own files were copied in for it to resume from. */
    double checkpoint_period; /* Unless it is 0, it replaces the client's preference. */
} Slot;

/* Returns the seconds that the app is told to leave between checkpoints. */
double slot_checkpoint_period(const Slot *slot);

/* Works out the paths alone. Nothing is read or made. */
Slot slot_at(Arena *arena, const Task *task, const char *data_directory);
/* Copies and verifies the task's files, and records their sizes and checksums in `task`. */
bool slot_build(Arena *arena, Task *task, const char *data_directory, const char *shared_inputs,
                Slot *slot, Error *error);

/* Makes the slot fresh for a tool's next pass. It moves what the app has left into `folder`, and
 * fills the slot again. stderr.txt stays, as it does at a restart. The program is not opened, since
 * we may hold a lease on it. */
bool slot_renew(const Slot *slot, const char *folder, Error *error);

/* Gives the app's command as its client would start it. */
Words slot_argv(Arena *arena, const Slot *slot);
/* Gives the checkpoint that the app starts from. Its times are 0 unless the app resumes. */
Checkpoint slot_checkpoint(const Slot *slot);

const char *slot_path(Arena *arena, const Slot *slot, const char *name);
/* Gives the file's name in the slot, with the version's file prefix where that applies. */
const char *slot_entry_name(Arena *arena, const Task *task, const TaskFile *file);
/* Gives true if the slot holds the file itself, and not a link to it. */
bool is_copied_into_slot(const Task *task, const TaskFile *file);
/* Gives true if the slot holds a text file that says where this input is. Only BOINC's API
 * understands such a file. A wrapper's job is left out, since its link may lead to a changed job.
 */
bool is_read_through_link_file(const Task *task, const TaskFile *file);
/* Gives true if the task's files suggest that its program leaves the work to other programs. */
bool task_has_wrapper(const Task *task, const char *program);
/* Gives the file that BOINC's API would open for this name. */
const char *slot_resolved_path(Arena *arena, const Slot *slot, const char *name);
/* Gives the path to which the app writes this output, or where it is kept after an early upload. */
const char *slot_output_path(Arena *arena, const Slot *slot, const TaskFile *file);
FileStamp slot_baseline(const Slot *slot, const char *name);
/* What stderr.txt holds now will not count as this run's. */
void slot_leave_log_behind(Arena *arena, Slot *slot);
/* Gives the offset at which this run's part of stderr.txt begins. */
off_t slot_stderr_offset(const Slot *slot);
