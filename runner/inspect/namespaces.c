#include "inspect/namespaces.h"

#include "base/path.h"

#include <stdlib.h>

bool has_other_root(pid_t pid)
{
    SCOPED_ARENA(scratch);
    const char *root = process_path(&scratch, pid, 0, "root");
    return is_directory(root) && !same_file(root, "/");
}

const char *path_seen_by(Arena *arena, pid_t pid, const char *path)
{
    return text_format(arena, "%s%s", process_path(arena, pid, 0, "root"), path);
}

pid_t inner_id(pid_t pid, pid_t thread)
{
    SCOPED_ARENA(scratch);
    const char *line =
        text_between(&scratch, process_file(&scratch, pid, thread, "status"), "\nNSpid:", "\n");
    Words ids = text_split(&scratch, line ? line : "", " \t");
    return ids.count ? (pid_t)strtol(ids.items[ids.count - 1], NULL, 10) : thread;
}

pid_t outer_id(pid_t first, pid_t id)
{
    SCOPED_ARENA(scratch);
    Pids family = process_family(&scratch, first);
    FOR_EACH (pid, family)
        FOR_EACH (thread, process_threads(&scratch, *pid))
            if (inner_id(*pid, *thread) == id)
                return *thread;
    return 0;
}
