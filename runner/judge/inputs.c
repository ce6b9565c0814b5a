/* Looks for an input that cannot be what the app expects. It proves nothing, since some apps take
 * an empty file, so it is mentioned only beside a failure. */
#include "base/path.h"
#include "judge/assessment.h"

#include <string.h>

void warn_of_odd_inputs(Assessment *assessment)
{
    const Slot *slot = assessment->slot;
    FOR_EACH (file, slot->task->files) {
        SCOPED_ARENA(scratch);
        const char *path = path_join(&scratch, slot->project_directory, file->name);
        if (file->role != ROLE_INPUT || !is_file(path))
            continue;
        const char *head = text_lower(&scratch, file_head(&scratch, path, 16));
        /* Without a size or a checksum from a server, a failed download looks like this. */
        bool is_page = matches_any("<html*|<!doctype html*", head) && !strstr(file->name, ".htm");
        if (is_page || !file_stamp(path).size) {
            add_warning(assessment, "the input %s is %s; if it should not be, get it again",
                        logical_name(file), is_page ? "a web page" : "empty");
            return;
        }
    }
}
