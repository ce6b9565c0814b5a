#include "base/path.h"

#include <dirent.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_join(Arena *arena, const char *directory, const char *name)
{
    char *path = arena_alloc(arena, strlen(directory) + strlen(name) + 2);
    stpcpy(stpcpy(stpcpy(path, directory), ends_with(directory, "/") ? "" : "/"), name);
    return path;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_directory(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : text_slice(arena, path, (size_t)(slash - path));
}

const char *path_absolute(Arena *arena, const char *path)
{
    char here[PATH_MAX];
    if (path[0] == '/' || !getcwd(here, sizeof here))
        return path;
    while (starts_with(path, "./"))
        path += 1 + strspn(path + 1, "/");
    return path_join(arena, here, path);
}

const char *path_real(Arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? text_copy(arena, resolved) : path_absolute(arena, path);
}

const char *path_relative(Arena *arena, const char *from, const char *to)
{
    Buffer relative = {0};
    while (!starts_with(to, path_join(arena, from, ""))) {
        from = path_directory(arena, from);
        buffer_format(arena, &relative, "../");
    }
    buffer_format(arena, &relative, "%s", to + strlen(path_join(arena, from, "")));
    return relative.items;
}

bool path_stays_inside(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ')
            return false;
    if (is_empty(name) || name[0] == '/' || ends_with(name, "/") ||
        text_equal(path_name(name), "."))
        return false;
    return !text_equal(name, "..") && !starts_with(name, "../") && !ends_with(name, "/..") &&
           !strstr(name, "/../");
}

static bool is_command(const char *path)
{
    return is_file(path) && access(path, X_OK) == 0;
}

const char *path_of_command(Arena *arena, const char *command)
{
    if (strchr(command, '/'))
        return is_command(command) ? path_absolute(arena, command) : NULL;
    const char *search = getenv("PATH");
    FOR_EACH (directory, text_split(arena, search ? search : "/usr/bin:/bin", ":")) {
        const char *candidate = path_join(arena, *directory, command);
        if (is_command(candidate))
            return path_absolute(arena, candidate);
    }
    return NULL;
}

const char *installed_file(Arena *arena, const char *name)
{
    const char *bin = path_directory(arena, path_real(arena, "/proc/self/exe"));
    return path_join(arena, path_join(arena, path_directory(arena, bin), "lib/boinc-replay"), name);
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_symbolic_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

Words directory_names(Arena *arena, const char *directory)
{
    Words names = {0};
    DIR *stream = opendir(directory);
    if (!stream)
        return names;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            words_add(arena, &names, text_copy(arena, entry->d_name));
    closedir(stream);
    words_sort(&names);
    return names;
}

const char *path_in_any_case(Arena *arena, const char *directory, const char *name)
{
    SCOPED_ARENA(scratch);
    const char *exact = path_join(arena, directory, name);
    Words names = path_exists(exact) ? (Words){0} : directory_names(&scratch, directory);
    FOR_EACH (other, names)
        if (strcasecmp(*other, name) == 0)
            return path_join(arena, directory, *other);
    return exact;
}

Words tree_names(Arena *arena, const char *directory)
{
    Words pending = directory_names(arena, directory), files = {0};
    for (size_t i = 0; i < pending.count; i++) {
        const char *name = pending.items[i], *path = path_join(arena, directory, name);
        struct stat status;
        if (lstat(path, &status) != 0)
            continue;
        if (!S_ISDIR(status.st_mode)) {
            words_add(arena, &files, name);
            continue;
        }
        FOR_EACH (child, directory_names(arena, path))
            words_add(arena, &pending, path_join(arena, name, *child));
    }
    return files;
}

Words paths_matching(Arena *arena, const char *pattern)
{
    Words paths = {0};
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            words_add(arena, &paths, text_copy(arena, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

const char *glob_escape(Arena *arena, const char *text)
{
    Buffer pattern = {0};
    for (; *text; text++)
        buffer_format(arena, &pattern, "%s%c", strchr("*?[\\", *text) ? "\\" : "", *text);
    return buffer_text(&pattern);
}

const char *path_resolved(Arena *arena, const char *path)
{
    const char *resolved = "/";
    Words names = text_split(arena, path_absolute(arena, path), "/");
    if (strlen(path) >= PATH_MAX)
        return path_absolute(arena, path);
    FOR_EACH (name, names) {
        if (text_equal(*name, ".."))
            resolved = path_directory(arena, resolved);
        else if (!text_equal(*name, "."))
            resolved = path_real(arena, path_join(arena, resolved, *name));
    }
    return resolved;
}

bool path_is_below(const char *path, const char *folder)
{
    return starts_with(path, folder) && (ends_with(folder, "/") || path[strlen(folder)] == '/');
}

bool path_is_within(const char *path, const char *folder)
{
    return text_equal(path, folder) || path_is_below(path, folder);
}

const char *unique_name(Arena *arena)
{
    uint64_t random = 0;
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        random = (uint64_t)getpid();
    return text_format(arena, UNIQUE_NAME_PREFIX "%016" PRIx64, random);
}

bool is_desktop_clutter(const char *path)
{
    return matches_any(".DS_Store|._*|*~|.#*|#*#|.*.sw[a-p]|.~lock.*#|~$*|[Tt]humbs.db|"
                       "[Dd]esktop.ini|.directory|*:Zone.Identifier|.gitkeep|.gitignore|"
                       ".gitattributes|.nfs0*|__MACOSX",
                       path_name(path)) ||
           matches_any("__MACOSX/*|*/__MACOSX/*", path);
}

const char *path_not_taken(Arena *arena, const char *path)
{
    const char *free_path = path;
    for (unsigned number = 2; path_exists(free_path); number++)
        free_path = text_format(arena, "%s-%u", path, number);
    return free_path;
}
