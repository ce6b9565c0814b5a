#include "task/slot_files.h"

#include "base/escape.h"
#include "base/file.h"
#include "task/folding_files.h"

#include <limits.h>
#include <unistd.h>

bool is_client_file(const char *name)
{
    static const char *const names[] = {
        INIT_DATA_FILE,         MMAP_FILE,           LOCK_FILE,       FINISH_FILE,
        "boinc_setup_complete", TEMPORARY_EXIT_FILE, TASK_STATE_FILE, UNIT_LOCK_FILE,
    };
    FOR_EACH_ROW (known, names)
        if (text_equal(*known, name))
            return true;
    return false;
}

const char *link_target(Arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    if (length > 0)
        return text_slice(arena, target, (size_t)length);
    const char *head = file_head(arena, path, 511);
    const char *link = starts_with(head, "<soft_link>")
                           ? text_between(arena, head, "<soft_link>", "</soft_link>")
                           : NULL;
    return link ? xml_unescape(arena, link) : NULL;
}
