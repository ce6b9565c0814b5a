#include "slot/disk_use.h"

#include "base/path.h"

double disk_bytes_of(const Slot *slot)
{
    SCOPED_ARENA(scratch);
    double bytes = 0;
    FOR_EACH (name, tree_names(&scratch, slot->directory))
        if (!is_symbolic_link(slot_path(&scratch, slot, *name)))
            bytes += (double)file_stamp(slot_path(&scratch, slot, *name)).size;
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_OUTPUT)
            bytes +=
                (double)file_stamp(path_join(&scratch, slot->project_directory, file->name)).size;
    return bytes;
}
