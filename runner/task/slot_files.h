/* The client and the BOINC API talk to each other through files of these names in a slot. */
#pragma once

#include "base/text.h"

#define INIT_DATA_FILE "init_data.xml"
#define STDERR_FILE "stderr.txt"
#define MMAP_FILE "boinc_mmap_file"
#define LOCK_FILE "boinc_lockfile"
#define FINISH_FILE "boinc_finish_called"
#define TEMPORARY_EXIT_FILE "boinc_temporary_exit"
#define TASK_STATE_FILE "boinc_task_state.xml"
#define WRAPPER_JOB_FILE "job.xml"
#define UPLOAD_REQUEST_PREFIX "boinc_ufr_"
#define UPLOAD_STATUS_PREFIX "boinc_ufs_"
/* These two are our own, in a run's data directory, and use the outputs' physical names. The second
 * has an empty file for each early upload that the client could not have made. */
#define UPLOADED_FOLDER "uploaded"
#define NOT_UPLOADED_FOLDER "not_uploaded"

/* Gives true for a file that belongs to one start of the app, and is neither its data nor its
 * state. */
bool is_client_file(const char *name);
/* Gives the path that a link file or a symbolic link points to, or NULL if `path` is neither. */
const char *link_target(Arena *arena, const char *path);
