/* A CUDA kernel can reach any buffer, so a window has them all, but only their used pages. */
#include "play/window_writing.h"
#include "snapshot/modules.h"
#include "snapshot/state_entries.h"

typedef struct {
    DeviceMemory *memory;
    Table *kept; /* These modules, kernels and buffers are in the window. */
    ObjectId context;
} CudaWindow;

/* The first play must not take much longer than the app took to get to the window. */
static uint64_t launches_to_read_back(uint64_t last_launch)
{
    return 100 + last_launch / 50;
}

static void keep_module_of(CudaWindow *own, ModuleSearch *search, const RecordingState *state,
                           ObjectId id)
{
    if (!id)
        return;
    const KernelState *kernel = state_kernel(state, id);
    const BufferState *buffer = state_buffer(state, id);
    module_search_add(search, kernel   ? kernel->program
                              : buffer ? buffer->module
                                       : state_program(state, id));
    if (!kernel || table_find(own->kept, id))
        return;
    table_put(own->kept, id);
    module_search_arguments(search, kernel);
}

static bool note_entry(Window *window, ModuleSearch *search, const Walk *walk)
{
    SCOPED_ARENA(scratch);
    CudaWindow *own = window->own;
    const Entry *entry = walk->entry;
    EntryType type = entry->fields.type;
    if (type == ENTRY_RELEASE || type == ENTRY_CHECKSUM || type == ENTRY_READ_BACK)
        return true;
    if (type == ENTRY_BINARY || type == ENTRY_KERNEL || type == ENTRY_BUFFER)
        table_put(own->kept, entry->fields.object);
    keep_module_of(own, search, walk->state, entry->fields.object);
    keep_module_of(own, search, walk->state, entry->fields.parent);
    keep_module_of(own, search, walk->state, entry->fields.other);
    if (!search->others.count || type == ENTRY_BINARY)
        return true;
    unsigned char *data = arena_alloc(&scratch, entry->data.size);
    if (!recording_data(window->play->recording, entry->data, data, window->error))
        return false;
    module_search_bytes(search, (Bytes){data, entry->data.size});
    return true;
}

/* Which modules the window needs depends on the pointers in memory, so this plays up to it. */
static bool prepare(Window *window)
{
    SCOPED_ARENA(scratch);
    CudaWindow *own = window->own = arena_alloc(window->scratch, sizeof *own);
    *own = (CudaWindow){memory_new(window->scratch, 0), .kept = table_new(window->scratch, 1)};
    Walk walk = walk_begin(&scratch, window->play->recording);
    while (walk_next(&walk) && walk.entry->number < window->first)
        if (walk.entry->fields.type == ENTRY_CONTEXT && !walk.entry->status)
            own->context = walk.entry->fields.object;
    if (!walk_check(&walk, window->error) || !play_to_window(window))
        return false;
    if (!memory_update(own->memory, window->player, walk.state))
        return fail_as_player(window);
    BufferStates buffers = buffer_states(&scratch, walk.state);
    ModuleSearch search = module_search_begin(&scratch, buffers);
    FOR_EACH (texture, usable_textures(&scratch, walk.state))
        module_search_address(&search, texture->binding.address);
    for (; walk.entry && walk.entry->number <= window->last; walk_next(&walk))
        if (!note_entry(window, &search, &walk))
            return false;
    module_search_memory(&search, own->memory);
    FOR_EACH (module, search.needed)
        table_put(own->kept, (*module)->id);
    FOR_EACH (buffer, buffers)
        if (!buffer->module || table_find(own->kept, buffer->module->id))
            table_put(own->kept, buffer->id);
    return walk_check(&walk, window->error);
}

static bool is_kept(const Window *window, ObjectId id)
{
    return id && table_find(((const CudaWindow *)window->own)->kept, id);
}

static bool keeps(const Window *window, const Entry *entry)
{
    EntryType type = entry->fields.type;
    return (type != ENTRY_BINARY && type != ENTRY_KERNEL && type != ENTRY_BUFFER &&
            type != ENTRY_RELEASE) ||
           is_kept(window, entry->fields.object);
}

static NewEntry part_entry(const Patch *patch)
{
    return (NewEntry){{ENTRY_PART, patch->buffer, .offset = patch->offset}, .data = patch->bytes};
}

static bool add_contents(Window *window, const RecordingState *state, ObjectIds kernels)
{
    SCOPED_ARENA(scratch);
    const CudaWindow *own = window->own;
    NewEntries entries = {0};
    add_setting_entries(&scratch, &entries, own->context, state_context_settings(state));
    FOR_EACH (id, kernels)
        if (state_kernel(state, *id))
            add_setting_entries(&scratch, &entries, *id, state_kernel(state, *id)->settings);
    FOR_EACH (texture, usable_textures(&scratch, state))
        if (!*texture->name || is_kept(window, texture->owner))
            *LIST_ADD(&scratch, &entries) = texture_entry(texture);
    FOR_EACH (patch, memory_used(&scratch, own->memory))
        if (is_kept(window, patch->buffer))
            *LIST_ADD(&scratch, &entries) = part_entry(patch);
    FOR_EACH (entry, entries)
        if (!window_add(window, entry))
            return false;
    return true;
}

/* The changed pages are compared by their values, and then put right. The checksums that follow
 * thus tolerate rounding in those pages, and no change anywhere else. */
static bool expect_changes(Window *window, Patches changes)
{
    FOR_EACH (patch, changes) {
        if (!is_kept(window, patch->buffer))
            return window_add(window, &(NewEntry){{.type = ENTRY_UNSUPPORTED},
                                                  .text = "a variable of another module, which "
                                                          "these launches change"});
        if (!window_expect(window, patch->buffer, window->queues.items[0], patch->offset,
                           patch->bytes))
            return false;
    }
    FOR_EACH (patch, changes) {
        NewEntry part = part_entry(patch);
        if (!window_add(window, &part))
            return false;
    }
    return true;
}

static bool add_expectations(Window *window, const RecordingState *state)
{
    SCOPED_ARENA(scratch);
    const CudaWindow *own = window->own;
    ObjectIds buffers = {0};
    FOR_EACH (id, state_buffers(&scratch, state))
        if (is_kept(window, *id))
            *LIST_ADD(&scratch, &buffers) = *id;
    uint64_t *checksums = arena_alloc(&scratch, buffers.count * sizeof *checksums);
    Patches changes;
    memory_track(own->memory, state);
    if (!memory_changes(&scratch, own->memory, window->player, &changes) ||
        !player_ask(window->player, window->last, buffers) ||
        !player_answer(window->player, checksums))
        return fail_as_player(window);
    if (!expect_changes(window, changes))
        return false;
    for (size_t i = 0; i < buffers.count; i++)
        if (!ADD_FIELDS(window, .type = ENTRY_CHECKSUM, .object = buffers.items[i],
                        .offset = checksums[i]))
            return false;
    window->findings->window_buffers = buffers.count;
    return true;
}

const WindowKind cuda_window = {launches_to_read_back, prepare, keeps, add_contents,
                                add_expectations};
