/* Finding a BOINC data directory and the state file in it. */
#pragma once

#include "xml/tree.h"

/* $BOINC_DATA_DIR, and those of the usual places that are one. */
Words usual_data_directories(Arena *arena);
/* The first of them, or NULL. */
const char *default_data_directory(Arena *arena);
/* `given`, or else that one. NULL is a failure. */
const char *data_directory_or_default(Arena *arena, const char *given, Error *error);
/* The data directory around `directory`, if that is a slot or a project directory, or NULL. */
const char *enclosing_data_directory(Arena *arena, const char *directory);
/* The first state file that is whole, in the client's order. Skipping one leaves a warning. */
const XmlNode *read_state_file(Arena *arena, const char *directory, Words *warnings, Error *error);
/* A file of the client's that is named directly, so there is nothing to fall back to. */
const XmlNode *read_client_file(Arena *arena, const char *path, Error *error);
