/* A Task describes one task, wherever that description came from. No text field is NULL. */
#pragma once

#include "base/error.h"
#include "task/layout.h"
#include "task/platform.h"
#include "task/rule.h"

#include <stdint.h>

/* The client fills a slot in this order, and the first file of a name wins. A file of the last
 * role is only in the project directory, and so is the link that has its open name. */
typedef enum { ROLE_APP, ROLE_INPUT, ROLE_OUTPUT, ROLE_PREFERENCE, ROLE_PROJECT } FileRole;

typedef struct {
    FileRole role;
    const char *name;      /* This is the physical name, which it has in the project directory. */
    const char *open_name; /* It is "" if the app opens the file by its physical name. */
    const char *source;    /* The user has it here. It is "" for an output that nobody has begun. */
    const char *md5;       /* It is "" if it is not known. */
    /* A link in the work unit led to this file outside it, or it is "". */
    const char *outside_link;
    double nbytes;         /* It is NAN if it is not known. */
    double max_nbytes;     /* It is NAN for an output that no server described. */
    uint64_t shared_inode; /* It is 0 unless other runs share this run's copy. */
    bool chosen_by_user;   /* A checkpoint's copy must then not take its place. */
    bool is_unlisted;      /* It was found in the project directory, and nothing describes it. */
    bool is_state;         /* The app keeps this in the project directory, to resume from it. */
    bool uploaded;         /* In a run, this output was uploaded before the checkpoint. */
    bool sticky;           /* The client keeps the file after uploading it. */
    bool main_program, copy_file, optional, executable, gzip_when_done, download_gzipped;
} TaskFile;

typedef struct {
    const char *master_url, *name, *directory; /* The last is its name under projects/. */
    const char *user_name, *team_name, *host_venue, *symstore, *preferences;
    long userid, teamid, hostid;
    double user_total_credit, user_expavg_credit, host_total_credit, host_expavg_credit;
    double resource_share, resource_share_fraction;
    bool use_symlinks;
    const struct ProjectContents *contents; /* It is NULL if the project has no directory. */
} Project;

/* This is what a task takes of the host. An app version states it, and a work unit may replace
 * it. */
typedef struct {
    const char *plan_class, *cmdline;
    const char *gpu_type; /* It is "" for a CPU task. */
    double avg_ncpus, flops, gpu_count;
} Usage;

typedef struct {
    const char *app_name, *platform, *api_version, *file_prefix;
    long version_num;
    bool is_wrapper;
    bool is_sporadic; /* The app computes only now and then, when its client lets it. */
    Usage usage;
} AppVersion;

typedef struct {
    const char *name, *command_line;
    double fpops_est, fpops_bound, memory_bound, disk_bound;
} Workunit;

/* The client tells every app these facts about itself and its host. */
typedef struct {
    long major_version, minor_version, release;
    /* Each is the inside of that XML element, and may be "". */
    const char *host_info, *global_preferences;
    const char *acct_mgr_url;
    /* The client keeps its files here, where a capture of a run finds them. It may be "". */
    const char *origin;
    bool vbox_window, no_priority_change;
    long process_priority, process_priority_special;
} Client;

typedef struct {
    const char *directory; /* It is a slot or a copy of one, or "" if the task has not begun. */
    double cpu_time, elapsed_time;
    double fraction_done; /* It is 0 if the app has reported none. */
} Checkpoint;

/* These are some of the states that the client gives a result. */
enum { STATE_RUNNABLE = 2, STATE_UPLOADING = 4, STATE_UPLOADED = 5 };

typedef LIST(long) Devices;
typedef LIST(TaskFile) TaskFiles;

typedef struct Task {
    const char *name; /* This is the name of what BOINC calls the result. */
    long state;       /* It is one of the client's states of a result. */
    double report_deadline;
    Client client;
    Project project;
    AppVersion version;
    Workunit workunit;
    TaskFiles files;
    Words extra_args;
    Devices devices; /* It is empty for a CPU task. */
    long opencl_index;
    const struct UnitGpus *unit_gpus; /* It is NULL except for a Folding@home unit on a GPU. */
    Checkpoint checkpoint;
    bool resume;
    const Platform *platform;
    const Layout *layout;
    const char *expected; /* It is a file or a folder of results, or "". */
    Rules rules;          /* They say how results are compared with the expected ones. */
    bool trust_validator; /* The user lets a validator that came with the task run unconfined. */
    const char *data_directory,
        /* These are the client's directory that describes the task, and the log that the client
         * kept of it. Each may be "". */
        *stderr_out;
    const struct Profile *profile; /* It is NULL if no profile matches the app. */
    const struct WrapperJob *job;  /* It is NULL unless a wrapper's job.xml says what runs. */
    const struct ContainerJob *container; /* It is NULL unless the work runs in a container. */
    /* It is NULL if no file of a client was read for the task. */
    struct ClientValues *client_values;
    Words warnings;
    const Error *problem; /* It says why the description cannot be used, or is NULL. */
} Task;

typedef LIST(Task) Tasks;

/* Gives a task with the client's defaults and no files. */
Task task_new(void);
/* Gives a copy whose lists can be changed without touching the original. */
Task task_copy(Arena *arena, const Task *task);
/* A description that was written by hand may lack the task's name. */
void task_ensure_name(Arena *arena, Task *task, const char *fallback);
TaskFile *task_add_file(Arena *arena, Task *task, FileRole role, const char *name);
/* Gives the last file that is marked as the main program, as the client does, or NULL. */
TaskFile *task_program(const Task *task);
TaskFile *task_find_file(const Task *task, FileRole role, const char *logical_name);
const char *logical_name(const TaskFile *file);
bool task_uses_gpu(const Task *task);
bool client_is_at_least(const Client *client, long major, long minor);
/* Gives true also when the version is not stated. */
bool task_api_before(const Task *task, long major, long minor);

/* Gives the file's source, or that plus ".gz" if it is still packed, or NULL if it is absent. */
const char *task_file_location(Arena *arena, const TaskFile *file);
/* Gives the physical names of the files that the task needs and the user does not have. */
Words task_missing_files(Arena *arena, const Task *task);
/* Fails if the task has no program, cannot read a file, is past a limit, or has a file name that
 * would lead out of the run directory. */
bool task_validate(const Task *task, Error *error);
