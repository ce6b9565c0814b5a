#include "inspect/idle.h"

#include "base/path.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool waits_for_ever(pid_t pid, pid_t thread)
{
    SystemCall call;
    ProcessStatus status;
    return process_status(pid, thread, &status) && status.state == 'S' &&
           thread_system_call(pid, thread, &call) && call.waits_for_ever;
}

static Words descriptor_paths(Arena *arena, pid_t pid)
{
    const char *folder = process_path(arena, pid, 0, "fd");
    Words paths = directory_names(arena, folder);
    FOR_EACH (path, paths)
        *path = path_join(arena, folder, *path);
    return paths;
}

/* A timer or a GPU may end a wait that has no limit of its own. */
static bool may_be_woken(Arena *scratch, pid_t pid)
{
    FOR_EACH (path, descriptor_paths(scratch, pid)) {
        char target[64] = "";
        if (readlink(*path, target, sizeof target - 1) > 0 &&
            matches_any("anon_inode:?timerfd?|/dev/nvidia*|/dev/dri/*|/dev/kfd", target))
            return true;
    }
    return *process_file(scratch, pid, 0, "timers");
}

bool process_is_idle(pid_t pid)
{
    SCOPED_ARENA(scratch);
    Pids threads = process_threads(&scratch, pid);
    FOR_EACH (thread, threads)
        if (!waits_for_ever(pid, *thread))
            return false;
    return threads.count && !may_be_woken(&scratch, pid);
}

bool process_can_write(pid_t pid, const char *path)
{
    SCOPED_ARENA(scratch);
    Words descriptors = descriptor_paths(&scratch, pid);
    struct stat link; /* The link's mode shows how the file was opened. */
    FOR_EACH (descriptor, descriptors)
        if (same_file(*descriptor, path) && lstat(*descriptor, &link) == 0 &&
            link.st_mode & S_IWUSR)
            return true;
    FOR_EACH (line, text_split(&scratch, process_file(&scratch, pid, 0, "maps"), "\n"))
        if (strstr(*line, " rw-s ") && text_equal(strchr(*line, '/'), path))
            return true;
    return false;
}
