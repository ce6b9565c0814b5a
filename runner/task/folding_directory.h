/* Finds the directory of a Folding@home v8 client, and reads its database. */
#pragma once

#include "task/database.h"

#define CLIENT_DATABASE "client.db"
#define USUAL_FOLDING_DIRECTORY "/var/lib/fah-client"

/* `path` may also be the database itself. Gives NULL if it is neither. */
const char *folding_directory_at(Arena *arena, const char *path);
/* Gives the directory that holds `work/`, if `folder` is a unit's folder in that, or else NULL. */
const char *directory_above_work(Arena *arena, const char *folder);
bool folding_rows_of_copy(Arena *arena, const DatabaseCopy *copy, DatabaseRows *rows, Error *error);
bool folding_rows_read(Arena *arena, const char *directory, DatabaseRows *rows, Error *error);
