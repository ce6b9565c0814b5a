/* Reads the keys, passwords and names that a client keeps, only so that they can be kept out of the
 * files that we write. */
#pragma once

#include "privacy/patterns.h"
#include "xml/tree.h"

#define GUI_PASSWORD_FILE "gui_rpc_auth.cfg"

typedef struct {
    const char *path;
    const char *host_cpid; /* This is "" if the state file has none. */
    bool has_state, has_account_key;
    Words unreadable; /* These files may hold a secret and could not be read. */
} ClientDirectory;

typedef struct ClientValues {
    Privacy privacy;
    LIST(ClientDirectory) directories;
} ClientValues;

/* Reads the values of `directory`, which may be "", and of every client in a usual place on this
 * host. `parsed` is a file of that directory that has been read already, or NULL. */
ClientValues *client_values_read(Arena *arena, const char *directory, const XmlNode *parsed);
/* Adds the values of a data directory. `path` may also be one of its files, under any name. */
void client_values_add(Arena *arena, ClientValues *values, const char *path);
/* Adds the values in one of the client's files. Returns false if it exists but cannot be read. */
bool privacy_learn_file(Arena *arena, Privacy *privacy, const char *path);
