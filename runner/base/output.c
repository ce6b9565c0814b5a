#include "base/output.h"

#include <fcntl.h>
#include <sys/stat.h>

bool is_stream(const char *path)
{
    struct stat status;
    return starts_with(path, "/dev/fd/") || starts_with(path, "/dev/std") ||
           (lstat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)));
}

bool output_begin(Arena *arena, const char *path, Output *output, Error *error)
{
    return make_parent_directories(path, 0777, error) &&
           output_replace(arena, path, 0666, output, error);
}

bool output_begin_stream(const char *path, Output *output, Error *error)
{
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    *output = (Output){.path = path, .file = descriptor < 0 ? NULL : fdopen(descriptor, "a")};
    return output->file || FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path);
}
