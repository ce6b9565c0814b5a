#include "slot/uploads.h"

#include "base/copy.h"
#include "base/path.h"
#include "base/write.h"
#include "task/slot_files.h"

#include <math.h>

static const char *path_in(Arena *arena, const Slot *slot, const char *folder, const TaskFile *file)
{
    return text_format(arena, "%s/%s/%s", slot->data_directory, folder, file->name);
}

const char *slot_uploaded_path(Arena *arena, const Slot *slot, const TaskFile *output)
{
    return path_in(arena, slot, UPLOADED_FOLDER, output);
}

bool slot_upload_has_failed(const Slot *slot, const TaskFile *output)
{
    SCOPED_ARENA(scratch);
    return path_exists(path_in(&scratch, slot, NOT_UPLOADED_FOLDER, output));
}

bool slot_upload(const Slot *slot, const TaskFile *output)
{
    SCOPED_ARENA(scratch);
    const char *kept = slot_uploaded_path(&scratch, slot, output);
    if (output->uploaded || path_exists(kept))
        return true;
    const char *path = slot_output_path(&scratch, slot, output);
    /* The client looks only in the project directory. Where no server has described the output, it
     * was we who chose between a link and a copy. */
    bool is_out_of_reach = is_copied_into_slot(slot->task, output) && !isnan(output->max_nbytes);
    if (is_out_of_reach || !is_file(path)) {
        const char *mark = path_in(&scratch, slot, NOT_UPLOADED_FOLDER, output);
        if (make_parent_directories(mark, 0777, IGNORED_ERROR))
            file_write(mark, "", 0666, IGNORED_ERROR);
        return false;
    }
    /* A file that is a link, or that cannot be copied, stays where it is and is judged there. It is
     * copied and not moved, so that later writes through an open file do not count. */
    if (!text_equal(path_real(&scratch, path), path) ||
        !make_parent_directories(kept, 0777, IGNORED_ERROR))
        return true;
    if (!file_copy(path, kept, 0644, IGNORED_ERROR))
        remove_file(kept);
    else if (!output->sticky)
        remove_file(path);
    return true;
}
