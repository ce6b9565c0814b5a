/* An append-only file of JSON objects, one to a line, that survives being killed mid-write. */
#pragma once

#include "base/json.h"

/* A new array of the entries, or NULL. A last line that was cut short is removed from the file. */
json_t *journal_read(const char *path, Error *error);
bool journal_append(const char *path, const json_t *entry, Error *error);
