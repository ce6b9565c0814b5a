#include "replay/run_record.h"

#include "base/json_bytes.h"
#include "base/path.h"
#include "base/write.h"

bool run_record_write(const char *root, const RunRecord *record, const Slot *slot, Error *error)
{
    SCOPED_ARENA(scratch);
    json_t *baselines = json_array();
    FOR_EACH (baseline, slot->baselines)
        json_append(baselines, "{s:o s:o* s:I s:I s:I}", "name", json_text(baseline->name),
                    "name_bytes", json_bytes_unless_utf8(baseline->name), "inode",
                    (json_int_t)baseline->stamp.inode, "size", (json_int_t)baseline->stamp.size,
                    "modified_ns", (json_int_t)baseline->stamp.modified_ns);
    AUTO_JSON json_t *object =
        json_pack("{s:i s:s s:b s:b s:o}", "format", 1, "mode", record->protocol->name, "prepared",
                  record->prepared, "resumed", slot->task->resume, "there_before", baselines);
    return file_write(path_join(&scratch, root, RUN_FILE), json_render(&scratch, object), 0666,
                      error);
}

static bool read_baselines(Arena *arena, const json_t *array, Slot *slot)
{
    FOR_EACH_JSON (item, array) {
        const char *name;
        json_int_t inode, size, modified;
        if (json_unpack(item, "{s:s s:I s:I s:I}", "name", &name, "inode", &inode, "size", &size,
                        "modified_ns", &modified))
            return false;
        const json_t *bytes = json_object_get(item, "name_bytes");
        *LIST_ADD(arena, &slot->baselines) =
            (Baseline){bytes ? text_of_json_bytes(arena, bytes) : text_copy(arena, name),
                       {(uint64_t)inode, size, modified}};
    }
    return json_is_array(array);
}

bool run_record_read(Arena *arena, const char *root, RunRecord *record, Task *task, Slot *slot,
                     Error *error)
{
    const char *path = path_join(arena, root, RUN_FILE), *mode;
    AUTO_JSON json_t *object = json_read(path, error);
    if (!object)
        return false;
    int format, prepared, resumed;
    json_t *baselines;
    if (json_unpack(object, "{s:i s:s s:b s:b s:o}", "format", &format, "mode", &mode, "prepared",
                    &prepared, "resumed", &resumed, "there_before", &baselines) ||
        format != 1 || !read_baselines(arena, baselines, slot))
        return FAIL(error, CAUSE_BAD_INPUT, "%s is damaged, or from a newer boinc-replay", path);
    /* Files alone cannot show whether the app talked to a client. */
    const Protocol *protocol = protocol_named(mode);
    *record = (RunRecord){protocol ? protocol->without_client : &standalone_protocol, prepared};
    task->resume = resumed;
    return true;
}
