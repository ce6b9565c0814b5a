#include "inspect/container_files.h"

#include "base/file.h"
#include "inspect/namespaces.h"

static void close_file(void *descriptor)
{
    close_descriptor(descriptor);
}

const char *container_file(Arena *arena, ContainerFiles *files, const char *path)
{
    SCOPED_ARENA(scratch);
    const char *known = files->process ? index_find(&files->opened, path) : path;
    if (known)
        return known;
    int descriptor = open_regular(path_seen_by(&scratch, files->process, path));
    if (descriptor < 0)
        return "";
    arena_on_release(arena, close_file, ARENA_COPY(arena, descriptor));
    known = text_format(arena, "/proc/self/fd/%d", descriptor);
    index_add(arena, &files->opened, path, known);
    return known;
}
