/* Opens saved work units. Each is a folder with a task.xml, or an archive of such a folder. */
#pragma once

#include "task/task.h"

/* Goes by the content, since inputs are often gzip or zip files too. */
bool is_saved_work_unit(const char *path);
/* Returns true for a name that the format uses at the top of a work unit or a run directory. */
bool is_part_of_work_unit(const char *name);
/* An archive is unpacked into a new folder in `unpack_in`, or in $TMPDIR if that is NULL.
 * `*unpacked` names that folder even on failure, and the caller removes it when it is done with the
 * task. An archive of several work units is refused. */
bool saved_work_unit_open(Arena *arena, const char *path, const char *unpack_in, Task *task,
                          const char **unpacked, Error *error);

/* Makes an error about a file in the temporary `folder` name the archive instead. Returns false. */
bool name_archive_in_error(const char *archive, const char *folder, Error *error);

/* Returns the shallowest folder with a task.xml in an unpacked archive, or else the archive's
 * top. */
const char *work_unit_inside(Arena *arena, const char *unpacked);
/* Returns the folder from which `saved_work_unit_open` has read `path`, or NULL if that is NULL or
 * no saved work unit. */
const char *folder_of_work_unit(Arena *arena, const char *path, const char *unpacked);

/* If `*path` is an archive of a data directory, unpacks it as above and points `*path` at the copy.
 * `*path` may be NULL. */
bool unpack_data_directory(Arena *arena, const char **path, const char **unpacked, Error *error);
