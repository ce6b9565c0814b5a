#include "judge/uploads.h"

#include "slot/uploads.h"

#include <math.h>

void check_uploads(Assessment *assessment)
{
    const Slot *slot = assessment->slot;
    FOR_EACH (file, slot->task->files) {
        if (file->role != ROLE_OUTPUT || !slot_upload_has_failed(slot, file))
            continue;
        const char *name = logical_name(file);
        bool is_in_slot = is_copied_into_slot(slot->task, file) && !isnan(file->max_nbytes);
        const char *text = text_format(
            assessment->arena,
            "the app asked for an early upload of %s, %s, for which the client aborts a task", name,
            is_in_slot ? "but <copy_file/> keeps that output out of the client's reach"
                       : "but had not written that output");
        add_check(assessment, text_format(assessment->arena, "upload:%s", name),
                  CAUSE_MISSING_OUTPUT, "%s", text);
    }
}
