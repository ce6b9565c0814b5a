#include "base/access.h"

#include "base/escape.h"
#include "base/path.h"

#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

/* The obstacle is the file itself, or the deepest directory on its way that can be seen. */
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
