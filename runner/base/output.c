#include "base/output.h"

#include "base/file.h"
#include "base/path.h"

#include <unistd.h>

bool output_begin(Arena *arena, const char *path, Output *output, Error *error)
{
    bool is_stream = starts_with(path, "/dev/fd/") || starts_with(path, "/dev/std") ||
                     (path_exists(path) && !is_file(path) && !is_symbolic_link(path));
    *output = (Output){.path = path};
    if (!is_stream) {
        if (!make_parent_directories(path, 0777, error))
            return false;
        output->partial =
            text_format(arena, "%s/.partial-%d", path_directory(arena, path), getpid());
        unlink(output->partial);
    }
    output->file = is_stream ? fopen(path, "ae") : fopen(output->partial, "wxe");
    return output->file || FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path);
}

bool output_commit(Output *output, Error *error)
{
    bool written = !ferror(output->file);
    written &= fclose(output->file) == 0;
    output->file = NULL;
    if (!written || (output->partial && rename(output->partial, output->path) != 0))
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", output->path);
    output->partial = NULL;
    return true;
}

void output_abandon(Output *output)
{
    if (output->file)
        fclose(output->file);
    if (output->partial)
        unlink(output->partial);
}
