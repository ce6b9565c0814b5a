/* Reads a SQLite database that another program holds locked. Its bytes go only into our memory,
 * since they hold keys, and the program's files are neither locked nor changed. */
#pragma once

#include "base/error.h"

#define WAL_ENDING "-wal"

typedef struct {
    const char *table, *name, *value;
} DatabaseRow;

typedef LIST(DatabaseRow) DatabaseRows;

typedef struct {
    const char *path;
    Buffer main, wal; /* The second is the write-ahead log, which has the newest rows. */
} DatabaseCopy;

/* Gives both files as they were at one moment. */
bool database_copy(Arena *arena, const char *path, DatabaseCopy *copy, Error *error);
/* Gives the columns `name` and `value` of those of the tables that exist. */
bool database_rows(Arena *arena, const DatabaseCopy *copy, Words tables, DatabaseRows *rows,
                   Error *error);
/* Gives NULL if there is no such row. */
const char *database_value(DatabaseRows rows, const char *table, const char *name);
