#include "task/data_directory.h"

#include "base/decode.h"
#include "base/file.h"
#include "base/path.h"
#include "task/folding_directory.h"
#include "task/folding_files.h"
#include "task/salvage.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const state_files[] = {"client_state_next.xml", "client_state.xml",
                                          "client_state_prev.xml"};

static bool is_forbidden(const char *path)
{
    return access(path, R_OK) != 0 && errno == EACCES;
}

static bool is_data_directory(const char *path)
{
    SCOPED_ARENA(scratch);
    FOR_EACH_ROW (name, state_files)
        if (path_exists(path_in_any_case(&scratch, path, *name)))
            return true;
    return false;
}

/* A Linux package names the directory here, and so does a user who has moved it. */
static const char *configured_directory(Arena *arena)
{
    static const char key[] = "data_dir=";
    SCOPED_ARENA(scratch);
    Buffer text = {0};
    read_text_file(&scratch, "/etc/boinc-client/config.properties", 1 << 20, &text, IGNORED_ERROR);
    FOR_EACH (line, text_split(&scratch, buffer_text(&text), "\r\n")) {
        const char *setting = text_trim(&scratch, *line);
        if (starts_with(setting, key))
            return text_trim(arena, setting + strlen(key));
    }
    return "";
}

Words usual_data_directories(Arena *arena)
{
    const char *const places[] = {
        ".",
        configured_directory(arena),
        "/var/lib/boinc-client",
        "/var/lib/boinc",
        "~/BOINC",
        "~/.var/app/edu.berkeley.BOINC",
        "~/snap/boinc/current",
        "~/.BOINC",
        USUAL_FOLDING_DIRECTORY,
    };
    const char *chosen = getenv("BOINC_DATA_DIR"), *home = getenv("HOME");
    Words found = {0};
    if (!is_empty(chosen))
        words_add(arena, &found, chosen);
    FOR_EACH_ROW (place, places) {
        if (!**place)
            continue;
        const char *path =
            starts_with(*place, "~/") && home ? path_join(arena, home, *place + 2) : *place;
        /* A directory that we may not enter counts too, so that the user is told how to get in. */
        bool counts = is_data_directory(path) || folding_directory_at(arena, path) ||
                      (**place == '/' && is_forbidden(path_join(arena, path, state_files[1])));
        FOR_EACH (earlier, found)
            counts &= !same_file(*earlier, path);
        if (counts)
            words_add(arena, &found, path);
    }
    return found;
}

const char *default_data_directory(Arena *arena)
{
    Words found = usual_data_directories(arena);
    return found.count ? found.items[0] : NULL;
}

const char *data_directory_or_default(Arena *arena, const char *given, Error *error)
{
    const char *path = given ? given : default_data_directory(arena);
    if (!path)
        error_set(error, CAUSE_MISSING_INPUT,
                  "found no BOINC data directory, nor Folding@home's, in the usual places; name "
                  "one with --data-dir");
    return path;
}

const char *enclosing_data_directory(Arena *arena, const char *directory)
{
    const char *parent = path_directory(arena, path_real(arena, directory));
    const char *root = path_directory(arena, parent);
    return matches_any("slots|projects", path_name(parent)) && is_data_directory(root) ? root
                                                                                       : NULL;
}

const char *client_of_folder(Arena *arena, const char *folder)
{
    const char *client = enclosing_data_directory(arena, folder);
    return client ? client : directory_above_work(arena, folder);
}

const char *file_of_latest_state(Arena *arena, const char *path)
{
    const char *folding = folding_directory_at(arena, path);
    if (folding)
        return path_join(arena, folding, CLIENT_DATABASE WAL_ENDING);
    return is_directory(path) ? path_join(arena, path, state_files[1]) : path;
}

/* The client falls back to an older state file only from one that it did not finish writing. We
 * report any other damage, because an older file might silently describe other tasks. */
static bool lacks_its_end(Buffer text)
{
    enum { TAIL_BYTES = 4096 };
    static const char end[] = "</client_state>";
    size_t length = text.count < TAIL_BYTES ? text.count : TAIL_BYTES;
    return !memmem(text.items + text.count - length, length, end, strlen(end));
}

static const XmlNode *read_or_salvage(Arena *arena, const char *path, bool *is_cut_short,
                                      Error *error)
{
    SCOPED_ARENA(scratch);
    Buffer text;
    if (!read_text_file(&scratch, path, XML_LARGEST_FILE, &text, error))
        return NULL;
    const XmlNode *root = xml_parse(arena, path, text.items, text.count, error);
    *is_cut_short = !root && lacks_its_end(text);
    return root || *is_cut_short ? root : salvage_state(arena, path, text);
}

const XmlNode *read_client_file(Arena *arena, const char *path, Error *error)
{
    return read_or_salvage(arena, path, &(bool){false}, error);
}

/* A v7 client's directory is not read, but its units can be named. */
static const char *advice_on_units(Arena *arena, const char *directory)
{
    Words inputs = paths_matching(
        arena, path_join(arena, glob_escape(arena, directory), "work/*/" UNIT_INPUT_FILE));
    return inputs.count ? text_format(arena, ". Name a unit in it by its path: --wu %s",
                                      words_join(arena, inputs, " or --wu "))
                        : "";
}

const XmlNode *read_state_file(Arena *arena, const char *directory, Words *warnings, Error *error)
{
    error_set(
        error, CAUSE_BAD_INPUT,
        "%s is not a BOINC data directory: it has no client_state.xml, nor the " CLIENT_DATABASE
        " of Folding@home v8%s",
        directory, advice_on_units(arena, directory));
    const char *skipped = NULL;
    FOR_EACH_ROW (name, state_files) {
        const char *path = path_in_any_case(arena, directory, *name);
        if (is_forbidden(path)) {
            error_set(error, CAUSE_BAD_INPUT,
                      "cannot read %s: permission denied. Join the group that owns it, usually "
                      "with `sudo usermod -aG boinc $USER`, and log in again",
                      directory);
            return NULL;
        }
        if (!path_exists(path))
            continue;
        bool is_cut_short = !file_stamp(path).size;
        const XmlNode *root = read_or_salvage(arena, path, &is_cut_short, error);
        if (root && !xml_is(root, "client_state")) {
            xml_error(error, root, "expected <client_state>, found <%s>", root->name);
            return NULL;
        }
        if (root && skipped)
            words_format(arena, warnings, "%s is cut short, so %s was read instead", skipped, path);
        if (root || !is_cut_short)
            return root;
        skipped = path;
    }
    return NULL;
}
