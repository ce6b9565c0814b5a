#include "host_side/host_calls.h"

#include "host_side/host_api.h"
#include "recording/table.h"

typedef struct {
    uint64_t launch;
    const char *kernel;
    NamedBuffer named;
} ArgumentUse;

static const char *call_text(Arena *arena, const HostApi *api, const Entry *entry, uint64_t size,
                             uint64_t number)
{
    static const char *const nouns[ENTRY_TYPE_COUNT] = {
        [ENTRY_WRITE] = "write", [ENTRY_READ] = "read", [ENTRY_FILL] = "fill",
        [ENTRY_COPY] = "copy",   [ENTRY_MAP] = "map",   [ENTRY_UNMAP] = "unmap"};
    const char *noun = nouns[entry->fields.type] ? nouns[entry->fields.type] : "call";
    if (!number)
        return text_format(arena, "the %s of %s bytes", noun, count_text(arena, size));
    if (api->calls_transfers_copies)
        return text_format(arena, "copy %s %s the card (%s bytes)", count_text(arena, number),
                           entry->fields.type == ENTRY_WRITE ? "to" : "from",
                           count_text(arena, size));
    return text_format(arena, "%s %s (%s bytes, %sblocking)", noun, count_text(arena, number),
                       count_text(arena, size), entry->fields.flags & FLAG_BLOCKING ? "" : "non-");
}

/* Notes this launch as the latest use of each of its buffers. */
static void note_arguments(Table *uses, NamedBuffers named, ArgumentUse use)
{
    for (size_t i = named.count; i--;) {
        use.named = named.items[i];
        *(ArgumentUse *)table_put(uses, use.named.buffer->id) = use;
    }
}

static const char *launch_text(Arena *arena, uint64_t launch, const char *kernel)
{
    return text_format(arena, "launch %s (kernel %s)", count_text(arena, launch), kernel);
}

static void set_use(Arena *arena, HostCall *call, ArgumentUse use)
{
    call->launch = use.launch;
    call->kernel = text_copy(arena, use.kernel);
    const char *launch = launch_text(arena, use.launch, use.kernel);
    if (use.named.is_module_texture)
        call->buffer = text_format(arena, "a texture of %s", launch);
    else if (use.named.buffer)
        call->buffer = text_format(arena, "argument %zu of %s", use.named.argument, launch);
    else
        call->buffer = text_format(arena, "a buffer within reach of %s", launch);
}

static HostCall call_of_entry(Arena *arena, const HostApi *api, const Entry *entry,
                              const KernelState *kernel, uint64_t writes, uint64_t reads)
{
    EntryType type = entry->fields.type;
    HostCall call = {type, type == ENTRY_WRITE ? entry->data.size : entry->fields.size,
                     .buffer = "a buffer"};
    uint64_t number = is_counted_by(FORCE_BLOCKING_READS, type) ? reads : 0;
    call.text =
        kernel ? launch_text(arena, entry->launch, kernel->title)
               : call_text(arena, api, entry, call.size, type == ENTRY_WRITE ? writes : number);
    call.launch = kernel ? entry->launch : 0;
    call.kernel = kernel ? text_copy(arena, kernel->title) : NULL;
    return call;
}

HostCall describe_call(Arena *arena, const Recording *recording, EntryNumber wanted,
                       ObjectId buffer)
{
    SCOPED_ARENA(scratch);
    RecordingState *state = state_new(&scratch, recording);
    Cursor *cursor = recording_cursor(&scratch, recording);
    Table *uses = table_new(&scratch, sizeof(ArgumentUse));
    const HostApi *api = host_api(recording);
    NamedBuffers named = {0};
    ArgumentUse latest = {0};
    HostCall call = {.text = "a call", .buffer = "a buffer"};
    uint64_t writes = 0, reads = 0, first_launch = 0;
    for (const Entry *entry;
         (entry = cursor_next(cursor)) && state_apply(state, entry, IGNORED_ERROR);) {
        EntryType type = entry->fields.type;
        writes += is_counted_by(FORCE_BLOCKING_WRITES, type);
        reads += is_counted_by(FORCE_BLOCKING_READS, type);
        const KernelState *kernel =
            type == ENTRY_LAUNCH ? state_kernel(state, entry->fields.object) : NULL;
        if (kernel) {
            latest = (ArgumentUse){.launch = entry->launch, .kernel = kernel->title};
            named.count = 0;
            api->name_buffers(&scratch, state, kernel, &named);
            note_arguments(uses, named, latest);
        }
        if (entry->number == wanted) {
            call = call_of_entry(arena, api, entry, kernel, writes, reads);
            buffer = buffer || kernel ? buffer : entry->fields.object;
            first_launch = entry->launch + !kernel;
        }
        if (entry->number < wanted)
            continue;
        const ArgumentUse *use = buffer ? table_find(uses, buffer) : NULL;
        bool looks_back = is_counted_by(FORCE_BLOCKING_READS, call.type);
        bool is_found = use && (looks_back || use->launch >= first_launch);
        bool is_nearest = !call.launch && latest.launch && (looks_back || kernel);
        if (is_found || (is_nearest && api->reaches_any_buffer))
            set_use(arena, &call, is_found ? *use : latest);
        if (is_found || looks_back || call.type == ENTRY_LAUNCH)
            break;
    }
    return call;
}

EntryNumber entry_of_call(const Recording *recording, ForceKind kind, uint64_t number)
{
    SCOPED_ARENA(scratch);
    Cursor *cursor = recording_cursor(&scratch, recording);
    for (const Entry *entry; number && (entry = cursor_next(cursor));) {
        if (entry->fields.type == ENTRY_WINDOW && entry->fields.size)
            return 0;
        if (is_counted_by(kind, entry->fields.type) && !--number)
            return entry->number;
    }
    return 0;
}

static const char *unordered_text(Arena *arena, const HostApi *api, HostCall *call, HostCall later)
{
    HostCall earlier = *call;
    if ((later.type == ENTRY_LAUNCH && !api->names_earlier_launch) || !earlier.launch)
        *call = later;
    return text_format(arena, "No %s, event or wait orders %s and %s, which share %s.", api->queue,
                       earlier.text, later.text, call->buffer);
}

const char *describe_hazard(Arena *arena, const Recording *recording, const Hazards *hazards,
                            HazardKind kind, HostCall *call)
{
    const Hazard *hazard = &hazards->of_kind[kind];
    const char *byte = count_text(arena, hazard->offset);
    *call = describe_call(arena, recording, hazard->entry, hazard->buffer);
    switch (kind) {
    case HAZARD_CHANGED_SOURCE:
        return text_format(arena,
                           "The app changes or frees the source of %s before it has waited for "
                           "it. That write goes to %s, and the change begins at byte %s.",
                           call->text, call->buffer, byte);
    case HAZARD_UNORDERED:
        return unordered_text(arena, host_api(recording), call,
                              describe_call(arena, recording, hazard->later, hazard->buffer));
    case HAZARD_UNAWAITED_READ:
        return text_format(arena, "The app never waits for %s, which is of %s.", call->text,
                           call->buffer);
    case HAZARD_CHANGED_BUFFER:
        return text_format(arena,
                           "The app changes the host memory of %s, from byte %s on, without "
                           "mapping it. That memory is the driver's (CL_MEM_USE_HOST_PTR).",
                           call->buffer, byte);
    default:
        return text_format(arena,
                           "The app changes or frees the source of %s, which goes to %s, once %s "
                           "has returned behind it.",
                           call->text, call->buffer,
                           describe_call(arena, recording, hazard->later, 0).text);
    }
}
