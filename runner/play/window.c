#include "base/clock.h"
#include "play/window_writing.h"

enum { STRETCH_ENTRIES = 4096 };
/* These flags of OpenCL would forbid the reads that end the window. */
enum { HOST_ACCESS_FLAGS = 7 << 7 };

static const WindowKind *const kinds[RECORDED_API_COUNT] = {
    [RECORDED_OPENCL] = &opencl_window, [RECORDED_CUDA] = &cuda_window};

static void note_command(Window *window, const Walk *walk)
{
    SCOPED_ARENA(scratch);
    ObjectId queue = walk->entry->fields.parent;
    FOR_EACH (buffer, buffers_of_command(&scratch, walk->state, walk->entry))
        *(ObjectId *)table_put(window->queue_of_buffer, *buffer) = queue;
    FOR_EACH (known, window->queues)
        if (*known == queue)
            return;
    *LIST_ADD(window->arena, &window->queues) = queue;
}

static bool survey(Window *window, uint64_t first_launch, uint64_t last_launch)
{
    SCOPED_ARENA(scratch);
    Walk walk = walk_begin(&scratch, window->play->recording);
    uint64_t more = window->kind->launches_to_read_back(last_launch);
    for (const Entry *entry; (entry = walk_next(&walk)) && entry->launch <= last_launch + more;) {
        EntryType type = entry->fields.type;
        if (type == ENTRY_LAUNCH && window->checked_at)
            break;
        if (type == ENTRY_LAUNCH && entry->launch == first_launch)
            window->first = entry->number;
        if (type == ENTRY_RELEASE && !window->first && entry->fields.object && !entry->status)
            table_put(window->released, entry->fields.object);
        if (window->first && !window->last && is_command(type))
            note_command(window, &walk);
        if (type == ENTRY_LAUNCH && entry->launch == last_launch)
            window->last = entry->number;
        if (type == ENTRY_READ_BACK && window->last && entry->fields.refers_to > window->last)
            window->checked_at = entry->number;
    }
    return walk_check(&walk, window->error) &&
           ((window->first && window->last) ||
            FAIL(window->error, CAUSE_BAD_INPUT,
                 "--launch: the recording lacks that launch, or it "
                 "was an invalid call"));
}

bool window_add(Window *window, const NewEntry *entry)
{
    window->written++;
    return writer_add(window->writer, entry, window->error);
}

bool window_expect(Window *window, ObjectId buffer, ObjectId queue, uint64_t offset, Bytes content)
{
    return ADD_FIELDS(window, .type = ENTRY_READ, .object = buffer, .parent = queue,
                      .flags = FLAG_BLOCKING, .offset = offset, .size = content.size) &&
           window_add(window, &(NewEntry){{ENTRY_READ_BACK, .refers_to = window->written},
                                          .data = content});
}

/* A command from before the window has ended, so nothing waits for it. */
static bool copy_entry(Window *window, const Entry *entry, EntryFields fields)
{
    SCOPED_ARENA(scratch);
    LIST(uint64_t) list = {0};
    bool lists_commands = is_command(fields.type) || fields.type == ENTRY_WAIT;
    for (size_t i = 0; i < entry->list_count; i++) {
        const uint64_t *item = &entry->list[i];
        if (lists_commands)
            item = *item ? table_find(window->new_numbers, *item) : NULL;
        if (item)
            *LIST_ADD(&scratch, &list) = *item;
    }
    if (fields.type == ENTRY_BUFFER)
        fields.flags &= ~(uint64_t)HOST_ACCESS_FLAGS;
    unsigned char *data = arena_alloc(&scratch, entry->data.size);
    if (!recording_data(window->play->recording, entry->data, data, window->error) ||
        !window_add(window, &(NewEntry){fields, entry->text, list.items, list.count,
                                        (Bytes){data, entry->data.size}}))
        return false;
    if (is_command(fields.type))
        *(EntryNumber *)table_put(window->new_numbers, entry->number) = window->written;
    return !entry->status || ADD_FIELDS(window, .type = ENTRY_FAILED, .status = entry->status,
                                        .refers_to = window->written);
}

/* Programs are all kept, since a later one may be made from one that was released. */
static bool copy_setup(Window *window, const Entry *entry)
{
    EntryType type = entry->fields.type;
    bool is_kept = type == ENTRY_PROCESS || type == ENTRY_CONTEXT ||
                   (type >= ENTRY_SOURCE && type <= ENTRY_BINARY_TAKEN) ||
                   ((type == ENTRY_QUEUE || type == ENTRY_KERNEL || type == ENTRY_BUFFER) &&
                    !table_find(window->released, entry->fields.object));
    return !is_kept || entry->status || !window->kind->keeps(window, entry) ||
           copy_entry(window, entry, entry->fields);
}

/* The app's own read-backs are left out, since the first play has compared them. */
static bool copy_work(Window *window, const Entry *entry)
{
    EntryFields fields = entry->fields;
    if (fields.type == ENTRY_READ_BACK || fields.type == ENTRY_FAILED ||
        fields.type == ENTRY_HOST_CHANGE || (fields.type == ENTRY_UNSUPPORTED && entry->status) ||
        fields.type == ENTRY_WINDOW || fields.type == ENTRY_CHECKSUM ||
        !window->kind->keeps(window, entry))
        return true;
    if (fields.type != ENTRY_UNMAP)
        return copy_entry(window, entry, fields);
    const EntryNumber *map =
        fields.refers_to ? table_find(window->new_numbers, fields.refers_to) : NULL;
    fields.refers_to = map ? *map : 0;
    fields.type = map ? ENTRY_UNMAP : ENTRY_WRITE;
    return entry->status || (!map && !entry->data.size) || copy_entry(window, entry, fields);
}

static bool add_arguments(Window *window, const KernelState *kernel, const RecordingState *state)
{
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        const ArgumentState *argument = &kernel->arguments.items[i];
        NewEntry entry = {
            .fields = {ENTRY_ARGUMENT, kernel->id, .index = i, .offset = argument->offset}};
        if (argument->kind == ARGUMENT_VALUE)
            entry.data = argument->value;
        if (argument->kind == ARGUMENT_LOCAL)
            entry.fields.flags = FLAG_LOCAL, entry.fields.size = argument->local_size;
        if (argument->kind == ARGUMENT_BUFFER)
            entry.fields.flags = FLAG_BUFFER, entry.fields.other = argument->buffer;
        bool is_gone = entry.fields.other && !state_buffer(state, entry.fields.other);
        if (argument->kind != ARGUMENT_UNSET && !is_gone && !window_add(window, &entry))
            return false;
    }
    return true;
}

bool fail_as_player(Window *window)
{
    static const Cause causes[] = {[PLAY_CANNOT] = CAUSE_NO_EVIDENCE,
                                   [PLAY_INTERRUPTED] = CAUSE_INTERRUPTED,
                                   [PLAY_BUILD_FAILED] = CAUSE_GPU_CALLS_FAILED,
                                   [PLAY_CALL_FAILED] = CAUSE_GPU_CALLS_FAILED,
                                   [PLAY_CRASHED] = CAUSE_CRASH,
                                   [PLAY_HUNG] = CAUSE_HANG,
                                   [PLAY_LEFT_BUFFER] = CAUSE_CRASH};
    const PlayStop *stop = &window->player->stop;
    return FAIL(window->error, causes[stop->ending], "%s", stop->text);
}

static bool play_to(Window *window, EntryNumber last)
{
    while (window->played < last) {
        window->played =
            last - window->played > STRETCH_ENTRIES ? window->played + STRETCH_ENTRIES : last;
        if (running_seconds() > window->deadline)
            return FAIL(window->error, CAUSE_TIMEOUT, "--timeout was reached");
        if (!player_play(window->player, window->played))
            return fail_as_player(window);
    }
    return true;
}

bool play_to_window(Window *window)
{
    if (play_to(window, window->first - 1))
        return true;
    Error cause = *window->error;
    return FAIL(window->error, cause.cause, "the play did not get as far as launch %s: %s",
                count_text(window->arena, window->findings->first_launch), cause.text);
}

static bool add_state(Window *window, const RecordingState *state, ObjectIds kernels)
{
    FOR_EACH (id, kernels)
        if (state_kernel(state, *id) && !add_arguments(window, state_kernel(state, *id), state))
            return false;
    return window->kind->add_contents(window, state, kernels);
}

static bool add_start(Window *window, Walk *walk)
{
    ObjectIds kernels = {0};
    for (const Entry *entry; (entry = walk_next(walk)) && entry->number < window->first;) {
        if (entry->fields.type == ENTRY_KERNEL &&
            !table_find(window->released, entry->fields.object) &&
            window->kind->keeps(window, entry))
            *LIST_ADD(window->arena, &kernels) = entry->fields.object;
        if (!copy_setup(window, entry))
            return false;
    }
    return walk_check(walk, window->error) && play_to_window(window) &&
           ADD_FIELDS(window, .type = ENTRY_WINDOW, .size = window->findings->first_launch - 1) &&
           add_state(window, walk->state, kernels);
}

static bool add_expectations(Window *window, const RecordingState *state)
{
    FOR_EACH (queue, window->queues)
        if (!ADD_FIELDS(window, .type = ENTRY_WAIT, .parent = *queue))
            return false;
    return window->kind->add_expectations(window, state);
}

static bool play_and_compare(Window *window, EntryNumber last, PlayFindings *findings)
{
    const char *outcome;
    if (!play_to(window, last))
        return false;
    if (!player_outcome(window->player, &outcome))
        return fail_as_player(window);
    findings->first_play = outcome_parse(window->arena, outcome);
    return true;
}

/* A window in which the first play goes wrong is just what a debugger is wanted for, so it is still
 * written, with nothing to expect. */
static bool finish_first_play(Window *window, const RecordingState *state, PlayFindings *findings)
{
    Error *error = window->error;
    if (!play_and_compare(window, window->first - 1, findings))
        return false;
    if (!play_and_compare(window, window->last, findings)) {
        findings->first_play_stop = text_copy(window->arena, error->text);
        return error->cause != CAUSE_INTERRUPTED && error->cause != CAUSE_TIMEOUT;
    }
    if (!add_expectations(window, state))
        return false;
    if (play_and_compare(window, window->checked_at, findings))
        return true;
    findings->first_play_later_stop = text_copy(window->arena, error->text);
    return error->cause != CAUSE_INTERRUPTED;
}

bool window_write(Arena *arena, const SidePlay *play, const char *target, PlayFindings *findings,
                  Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    Window window = {.arena = arena,
                     .scratch = &scratch,
                     .kind = kinds[recording_facts(play->recording)->api_row],
                     .play = play,
                     .findings = findings,
                     .error = error,
                     .released = table_new(&scratch, 1),
                     .queue_of_buffer = table_new(&scratch, sizeof(ObjectId)),
                     .new_numbers = table_new(&scratch, sizeof(EntryNumber)),
                     .player = &player,
                     .deadline = running_seconds() + play->total_seconds};
    PlayerOptions options = {.stall_seconds = play->stall_seconds, .compares_values = true};
    if (!survey(&window, findings->first_launch, findings->last_launch) ||
        !writer_open(&scratch, target, &window.writer, error))
        return false;
    player_start(&scratch, recording_facts(play->recording)->path, &play->driver, &options,
                 play->folder, &player);
    Walk walk = walk_begin(&scratch, play->recording);
    if ((window.kind->prepare && !window.kind->prepare(&window)) || !add_start(&window, &walk))
        return false;
    for (const Entry *entry = walk.entry; entry;
         entry = entry->number < window.last ? walk_next(&walk) : NULL)
        if (!copy_work(&window, entry))
            return false;
    return walk_check(&walk, error) && finish_first_play(&window, walk.state, findings) &&
           writer_close(window.writer, 0, error);
}
