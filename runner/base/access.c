#include "base/access.h"

#include "base/escape.h"
#include "base/path.h"

#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns the group that may read the file, or NULL if joining a group would not help. If the file
 * cannot even be seen, the deepest visible directory of its path is the one that bars the way. */
static const char *group_with_access(Arena *arena, const char *path)
{
    struct stat status;
    mode_t needed = S_IRGRP;
    for (; stat(path, &status) != 0; path = path_directory(arena, path), needed = S_IXGRP)
        if (text_equal(path, path_directory(arena, path)))
            return NULL;
    if (!(status.st_mode & needed) || !status.st_gid || status.st_uid == geteuid())
        return NULL;
    const struct group *group = getgrgid(status.st_gid);
    return group ? text_copy(arena, group->gr_name) : NULL;
}

bool check_access(const char *path, Error *error)
{
    int number = errno;
    if (access(path, R_OK) == 0 || errno != EACCES) {
        errno = number;
        return true;
    }
    SCOPED_ARENA(scratch);
    const char *group = group_with_access(&scratch, path);
    if (!group)
        return FAIL(error, CAUSE_BAD_INPUT, "cannot read %s: Permission denied", path);
    return FAIL(error, CAUSE_BAD_INPUT,
                "cannot read %s: permission denied. Join the group that owns it, with "
                "`sudo usermod -aG %s $USER`, and log in again",
                path, shell_quote(&scratch, group));
}

bool check_stays_inside(const char *path, const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *target = path_real(&scratch, path), *root = path_real(&scratch, folder);
    return access(path, F_OK) != 0 || text_equal(target, root) || path_is_below(target, root) ||
           FAIL(error, CAUSE_BAD_INPUT,
                "%s is refused: a symbolic link leads it out of %s, to %s; if you trust that "
                "file, put a copy in the link's place",
                path, folder, target);
}

bool check_tree_stays_inside(const char *path, const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    if (!check_stays_inside(path, folder, error))
        return false;
    FOR_EACH (name, tree_names(&scratch, path)) {
        const char *entry = path_join(&scratch, path, *name);
        if (is_symbolic_link(entry) && !check_stays_inside(entry, folder, error))
            return false;
    }
    return true;
}
