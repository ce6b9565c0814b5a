#include "service/unit.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>
#include <unistd.h>

#define SUFFIX ".service"
#define ADMINISTRATOR_FOLDER "/etc/systemd/system"

enum { MOST_FILE_BYTES = 256 << 10, MOST_DROP_INS = 200, MOST_NAME_BYTES = 255 };

static const char usual_folders[] =
    "/etc/systemd/system.control:/run/systemd/system.control:/run/systemd/transient:"
    "/run/systemd/generator.early:" ADMINISTRATOR_FOLDER ":/etc/systemd/system.attached:"
    "/run/systemd/system:/run/systemd/system.attached:/run/systemd/generator:"
    "/usr/local/lib/systemd/system:/lib/systemd/system:/usr/lib/systemd/system:"
    "/run/systemd/generator.late";

static Words search_path(Arena *arena)
{
    const char *chosen = getenv("SYSTEMD_UNIT_PATH");
    Words folders = {0};
    FOR_EACH (folder, text_split(arena, chosen ? chosen : "", ":"))
        words_add(arena, &folders, path_absolute(arena, *folder));
    if (is_empty(chosen) || ends_with(chosen, ":"))
        words_extend(arena, &folders, text_split(arena, usual_folders, ":"));
    return folders;
}

/* Gives "a@.service" for "a@b.service", and NULL for a name that has no instance. */
static const char *template_of(Arena *arena, const char *name)
{
    const char *at = strchr(name, '@');
    return at ? text_format(arena, "%.*s@" SUFFIX, (int)(at - name), name) : NULL;
}

static const char *first_file_named(Arena *arena, Words folders, const char *name)
{
    FOR_EACH (folder, folders)
        if (name && path_exists(path_join(arena, *folder, name)))
            return path_join(arena, *folder, name);
    return NULL;
}

static bool is_masked(const char *path)
{
    return same_file(path, "/dev/null") || (is_file(path) && !file_stamp(path).size);
}

/* A link to a unit of another name is an alias, and the drop-ins of each name apply. */
static Words names_of(Arena *arena, Words folders, const char *name, const char *file)
{
    Words names = WORDS(arena, name);
    FOR_EACH (folder, folders)
        FOR_EACH (entry, directory_names(arena, *folder))
            if (ends_with(*entry, SUFFIX) && !strchr(*entry, '@') &&
                same_file(path_join(arena, *folder, *entry), file))
                words_add_once(arena, &names, *entry);
    return names;
}

/* For "a-b.service" these are that name, its template if it has one, and "a-.service". */
static Words drop_in_names(Arena *arena, const char *name)
{
    Words names = WORDS(arena, name);
    if (template_of(arena, name))
        words_add(arena, &names, template_of(arena, name));
    size_t prefix = strchr(name, '@') ? strcspn(name, "@") : strlen(name) - strlen(SUFFIX);
    for (size_t length = prefix; length > 1; length--)
        if (name[length - 1] == '-')
            words_format(arena, &names, "%.*s" SUFFIX, (int)length, name);
    return names;
}

/* Of several drop-ins with one name, only that in the first of these folders is read. */
static Words drop_in_folders(Arena *arena, Words folders, Words names)
{
    Words found = {0};
    FOR_EACH (name, names)
        FOR_EACH (folder, folders)
            FOR_EACH (stem, drop_in_names(arena, *name))
                words_format(arena, &found, "%s/%s.d", *folder, *stem);
    FOR_EACH (folder, folders)
        words_format(arena, &found, "%s/service.d", *folder);
    return found;
}

static bool add_drop_ins(Arena *arena, Words folders, Unit *unit, Error *error)
{
    Words names = {0};
    FOR_EACH (folder, folders) {
        if (is_directory(*folder) && access(*folder, R_OK | X_OK) != 0)
            return FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read the drop-ins in %s", *folder);
        FOR_EACH (name, directory_names(arena, *folder)) {
            if (matches_any("[!.]*.conf", *name))
                words_add_once(arena, &names, *name);
            else if (!matches_any(".*|*~", *name))
                words_format(arena, &unit->warnings,
                             "systemd ignores %s/%s: its name does not end in .conf", *folder,
                             *name);
            if (names.count + unit->warnings.count > MOST_DROP_INS)
                return FAIL(error, CAUSE_BAD_INPUT, "cannot read %s: it has over %d drop-ins",
                            unit->name, MOST_DROP_INS);
        }
    }
    words_sort(&names);
    FOR_EACH (name, names) {
        const char *path = first_file_named(arena, folders, *name);
        if (path && !is_masked(path))
            words_add(arena, &unit->files, path);
    }
    return true;
}

bool read_systemd_file(Arena *arena, const char *path, const char **text, Error *error)
{
    AUTO_CLOSE int descriptor = open_regular(path);
    if (descriptor < 0)
        return FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
    Buffer bytes = file_part(arena, path, 0, MOST_FILE_BYTES + 1);
    *text = buffer_text(&bytes);
    if (bytes.count > MOST_FILE_BYTES)
        return FAIL(error, CAUSE_BAD_INPUT, "cannot read %s: it is larger than %d KiB", path,
                    MOST_FILE_BYTES >> 10);
    return strlen(*text) == bytes.count ||
           FAIL(error, CAUSE_BAD_INPUT,
                "cannot read %s: it is not plain text; systemd reads only UTF-8", path);
}

static const char *whole_name(Arena *arena, const char *name)
{
    return ends_with(name, SUFFIX) ? name : text_format(arena, "%s" SUFFIX, name);
}

static bool find_unit(Arena *arena, const char *given, Words *folders, Unit *unit, Error *error)
{
    bool is_path = strchr(given, '/') || (strchr(given, '.') && is_file(given));
    const char *name = unit->name = whole_name(arena, path_name(given));
    const char *file =
        is_path ? path_absolute(arena, given) : first_file_named(arena, *folders, name);
    file = file ? file : first_file_named(arena, *folders, template_of(arena, name));
    if (!file || !path_exists(file) || strlen(name) > MOST_NAME_BYTES)
        return FAIL(error, CAUSE_MISSING_INPUT, "cannot find the service %s: %s", given,
                    is_path ? "there is no such file"
                            : "no folder of systemd's has it; give the path of its file");
    if (is_masked(file))
        return FAIL(error, CAUSE_BAD_INPUT,
                    "the service %s is masked, so systemd would not start it: %s is empty or "
                    "leads to /dev/null",
                    given, file);
    const char *real_name = path_name(path_real(arena, file));
    if (ends_with(real_name, SUFFIX) && !strchr(real_name, '@') && !text_equal(real_name, name)) {
        const char *first = is_path ? NULL : first_file_named(arena, *folders, real_name);
        unit->name = real_name;
        file = first ? first : file;
    }
    if (is_path)
        words_add_once(arena, folders, path_directory(arena, file));
    words_add(arena, &unit->files, file);
    return true;
}

bool unit_read(Arena *arena, const char *given, Unit *unit, Error *error)
{
    *unit = (Unit){0};
    Words folders = search_path(arena);
    if (!find_unit(arena, given, &folders, unit, error))
        return false;
    Words names = names_of(arena, folders, unit->name, unit->files.items[0]);
    if (!add_drop_ins(arena, drop_in_folders(arena, folders, names), unit, error))
        return false;
    FOR_EACH (file, unit->files) {
        const char *text;
        if (!read_systemd_file(arena, *file, &text, error) ||
            !parse_unit_text(arena, *file, text, &unit->lines, &unit->warnings, error))
            return false;
        if (!unit->lines.count)
            return FAIL(error, CAUSE_BAD_INPUT,
                        "%s is not a service's unit: it has no lines under [Service]", *file);
    }
    return true;
}

const char *unit_next_drop_in(Arena *arena, const Unit *unit)
{
    const char *name = "zz-boinc-replay.conf";
    const char *last = path_name(unit->files.items[unit->files.count - 1]);
    /* An underscore sorts after the dot that it replaces. */
    if (unit->files.count > 1 && strcmp(last, name) >= 0)
        name = text_format(arena, "%.*s_2.conf", (int)(strlen(last) - strlen(".conf")), last);
    return text_format(arena, ADMINISTRATOR_FOLDER "/%s.d/%s", unit->name, name);
}
