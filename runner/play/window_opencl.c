/* An OpenCL window has the whole of each buffer that its commands name. */
#include "play/window_writing.h"

enum { LAUNCHES_TO_READ_BACK = 2000 };

static uint64_t launches_to_read_back(uint64_t last_launch)
{
    return last_launch > LAUNCHES_TO_READ_BACK ? last_launch : LAUNCHES_TO_READ_BACK;
}

static bool keeps(const Window *window, const Entry *entry)
{
    return entry->fields.type != ENTRY_RELEASE ||
           table_find(window->queue_of_buffer, entry->fields.object);
}

static bool add_contents(Window *window, const RecordingState *state, ObjectIds kernels)
{
    (void)kernels;
    FOR_EACH (id, state_buffers(window->arena, state)) {
        NewEntry entry = {.fields = {.type = ENTRY_CONTENTS, .object = *id}};
        if (table_find(window->queue_of_buffer, *id) &&
            !((player_read(window->player, *id, &entry.data) || fail_as_player(window)) &&
              window_add(window, &entry)))
            return false;
    }
    return true;
}

static bool add_expectations(Window *window, const RecordingState *state)
{
    FOR_EACH (id, state_buffers(window->arena, state)) {
        const ObjectId *queue = table_find(window->queue_of_buffer, *id);
        Bytes content;
        if (!queue)
            continue;
        if (!player_read(window->player, *id, &content))
            return fail_as_player(window);
        if (!window_expect(window, *id, *queue, 0, content))
            return false;
    }
    return true;
}

const WindowKind opencl_window = {launches_to_read_back, NULL, keeps, add_contents,
                                  add_expectations};
