#include "base/destination.h"

#include "base/path.h"

static bool holds_any(const char *folder, const char *names)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (name, text_split(&scratch, names, " "))
        if (path_exists(path_join(&scratch, folder, *name)))
            return true;
    return false;
}

/* A state file alone does not make a data directory. It may be a copy that someone saved in their
 * home directory. */
static bool is_boinc_directory(const char *folder)
{
    return holds_any(folder, "client_state.xml client_state_next.xml client_state_prev.xml") &&
           holds_any(folder, "projects slots lockfile gui_rpc_auth.cfg");
}

/* Version 7 of Folding@home keeps its database in the work folder. */
static bool is_client_directory(const char *folder)
{
    return is_boinc_directory(folder) ||
           (holds_any(folder, "client.db work/client.db") &&
            holds_any(folder, "cores gpus.json")) ||
           (holds_any(folder, "client.db") && holds_any(folder, "work"));
}

static const char *client_directory_above(Arena *arena, const char *folder)
{
    for (; !is_client_directory(folder); folder = path_directory(arena, folder))
        if (text_equal(folder, path_directory(arena, folder)))
            return NULL;
    return folder;
}

/* A client's slots/ or projects/ may be a link to another disk, and resolving that link would hide
 * the client's directory. So the path is also checked as it was typed, unless it holds "..", which
 * makes its text misleading. */
const char *client_directory_around(Arena *arena, const char *path)
{
    const char *found = client_directory_above(arena, path_resolved(arena, path));
    const char *typed = path_absolute(arena, path);
    return found || matches_any("*/..|*/../*", typed) ? found
                                                      : client_directory_above(arena, typed);
}

static bool check_outside_client(Arena *arena, const char *what, const char *given,
                                 const char *folder, Error *error)
{
    const char *client = client_directory_around(arena, folder);
    return !client ||
           FAIL(error, CAUSE_USAGE,
                "%s %s is refused: it is in the %s client's directory %s, which is "
                "only read; name a place outside it",
                what, given, is_boinc_directory(client) ? "BOINC" : "Folding@home", client);
}

bool destination_folder(Arena *arena, const char *what, const char *given, const char **resolved,
                        Error *error)
{
    *resolved = path_resolved(arena, given);
    return check_outside_client(arena, what, given, given, error);
}

bool destination_file(Arena *arena, const char *what, const char *given, const char **resolved,
                      Error *error)
{
    const char *folder = path_directory(arena, given);
    *resolved = path_join(arena, path_resolved(arena, folder), path_name(given));
    return check_outside_client(arena, what, given, folder, error);
}
