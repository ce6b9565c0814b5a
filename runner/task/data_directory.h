/* Finds a client's data directory and the state file in it. */
#pragma once

#include "xml/tree.h"

/* Returns $BOINC_DATA_DIR, followed by each of the usual places that holds a data directory. */
Words usual_data_directories(Arena *arena);
/* Returns the first of those, or NULL. */
const char *default_data_directory(Arena *arena);
/* Returns `given`, or else the default. If there is neither, it sets the error and returns NULL. */
const char *data_directory_or_default(Arena *arena, const char *given, Error *error);
/* If `directory` is a slot or a project directory, returns its data directory, and otherwise
 * NULL. */
const char *enclosing_data_directory(Arena *arena, const char *directory);
/* Does the same, also for the folder of a Folding@home unit. */
const char *client_of_folder(Arena *arena, const char *folder);
/* Gives the file that changes when the tasks at `path` do. */
const char *file_of_latest_state(Arena *arena, const char *path);
/* Reads the first state file that is complete, in the client's order. Skipping one adds a
 * warning. */
const XmlNode *read_state_file(Arena *arena, const char *directory, Words *warnings, Error *error);
/* Reads one of the client's files that the user has named, so no other file is tried. */
const XmlNode *read_client_file(Arena *arena, const char *path, Error *error);
