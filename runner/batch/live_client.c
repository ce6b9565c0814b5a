#include "batch/live_client.h"

#include "base/file.h"
#include "base/path.h"
#include "task/data_directory.h"
#include "task/slot_files.h"
#include "xml/tree.h"

/* `task` is NULL if any running task counts. */
static bool slot_runs_on(const char *slot, const Task *task)
{
    SCOPED_ARENA(scratch);
    if (!file_is_locked(path_join(&scratch, slot, LOCK_FILE)))
        return false;
    if (!task)
        return true;
    const XmlNode *init_data =
        xml_read(&scratch, path_join(&scratch, slot, INIT_DATA_FILE), IGNORED_ERROR);
    long number;
    FOR_EACH (device, task->devices)
        if (text_equal(xml_text(&scratch, init_data, "gpu_type"), task->version.usage.gpu_type) &&
            parse_integer(xml_text(&scratch, init_data, "gpu_device_num"), &number) &&
            number == *device)
            return true;
    return false;
}

bool live_client_shares_gpu(const Task *task, const char *data_directory)
{
    SCOPED_ARENA(scratch);
    Words directories = usual_data_directories(&scratch);
    if (data_directory)
        words_add(&scratch, &directories, data_directory);
    FOR_EACH (directory, directories) {
        Words slots = paths_matching(
            &scratch, path_join(&scratch, glob_escape(&scratch, *directory), "slots/*"));
        FOR_EACH (slot, slots)
            if (slot_runs_on(*slot, task))
                return true;
    }
    return false;
}

bool live_client_has_tasks(const char *data_directory)
{
    return live_client_shares_gpu(NULL, data_directory);
}
