#include "task/unit_folder.h"

#include "base/path.h"
#include "task/task_file.h"

const char *saved_work_unit_around(Arena *arena, const char *path)
{
    for (path = path_resolved(arena, path); !text_equal(path, "/");) {
        path = path_directory(arena, path);
        if (is_file(path_join(arena, path, TASK_FILE)) &&
            is_directory(path_join(arena, path, "files")))
            return path;
    }
    return NULL;
}
