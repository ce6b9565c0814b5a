#include "host_side/overtaking.h"

#include "cuda_image/image.h"
#include "host_side/buffer_uses.h"
#include "host_side/command_order.h"
#include "host_side/hazards.h"
#include "recording/walk.h"

enum { MOST_PENDING = 1024, USES_COMPARED = 32 };

PendingCommands pending_commands(Arena *arena, const Recording *recording, uint64_t call)
{
    SCOPED_ARENA(scratch);
    struct {
        PendingCommand command;
        Position position;
    } *latest = arena_alloc(&scratch, MOST_PENDING * sizeof *latest);
    CommandOrder *order = order_new(&scratch);
    Cursor *cursor = recording_cursor(&scratch, recording);
    PendingCommands pending = {0};
    uint64_t calls = 0;
    while (calls < call) {
        const Entry *entry = cursor_next(cursor);
        if (!entry || (entry->fields.type == ENTRY_WINDOW && entry->fields.size))
            return pending;
        Position position = entry->status ? (Position){0} : order_add(order, entry);
        if (!is_counted_by(FORCE_SERIAL, entry->fields.type))
            continue;
        latest[calls % MOST_PENDING].position = position;
        latest[calls % MOST_PENDING].command = (PendingCommand){
            calls + 1, entry->launch, entry->number, entry->fields.type, entry->fields.parent};
        calls++;
    }
    for (uint64_t i = calls > MOST_PENDING ? calls - MOST_PENDING : 0; i < calls; i++)
        if (!is_known_to_app(order, latest[i % MOST_PENDING].position))
            *LIST_ADD(arena, &pending) = latest[i % MOST_PENDING].command;
    return pending;
}

typedef struct {
    const ProgramState *program; /* This is NULL if the command is no launch. */
    const char *name;
} Launched;

static Launched launched_by(const Walk *walk)
{
    const EntryFields *fields = &walk->entry->fields;
    const KernelState *kernel =
        fields->type == ENTRY_LAUNCH ? state_kernel(walk->state, fields->object) : NULL;
    return kernel ? (Launched){kernel->program, kernel->name} : (Launched){0};
}

static Answer uses_atomics(Launched kernel)
{
    Bytes bytes = kernel.program->binary;
    CudaImage *image = image_open(bytes.start, bytes.size, kernel.program->capability);
    if (!image)
        return UNKNOWN;
    KernelTraits traits = image_kernel_traits(image, kernel.name);
    image_close(image);
    return !traits.is_from_ptx                                     ? UNKNOWN
           : traits.uses_atomic_result || traits.uses_real_atomics ? YES
                                                                   : NO;
}

static Answer both_use_atomics(Launched a, Launched b)
{
    Answer first = uses_atomics(a), second = first == NO ? NO : uses_atomics(b);
    return second == NO || first == second ? second : UNKNOWN;
}

static ObjectId shared_buffer(const BufferUses *late, const BufferUses *later)
{
    for (size_t i = 0; i < late->list.count && i < USES_COMPARED; i++)
        FOR_EACH (use, later->list)
            if (uses_conflict(&late->list.items[i], use))
                return use->buffer;
    return 0;
}

Overtaking find_overtaking(const Recording *recording, PendingCommand late, uint64_t last_call)
{
    SCOPED_ARENA(scratch);
    const HostApi *api = host_api(recording);
    CommandOrder *order = order_new(&scratch);
    Walk walk = walk_begin(&scratch, recording);
    Overtaking found = {0};
    BufferUses late_uses = {0}, uses = {0};
    Launched late_kernel = {0}, later_kernel = {0};
    Position late_position = {0};
    uint64_t calls = 0;
    bool has_ended = false;
    for (const Entry *entry; (entry = walk_next(&walk));) {
        const EntryFields *fields = &entry->fields;
        if (fields->type == ENTRY_HOST_CHANGE && fields->refers_to == late.entry) {
            found.changes_source = true;
            found.changed_byte = fields->offset;
        }
        bool is_counted = is_counted_by(FORCE_SERIAL, fields->type);
        calls += is_counted;
        if (entry->status || has_ended)
            continue;
        Position position = order_add(order, entry);
        if (entry->number == late.entry) {
            late_position = position;
            late_kernel = launched_by(&walk);
            find_buffer_uses(&scratch, api, walk.state, entry, &late_uses);
        } else if (is_counted && entry->number > late.entry &&
                   precedes_latest(order, late_position)) {
            has_ended = calls > last_call;
        } else if (is_counted && entry->number > late.entry) {
            find_buffer_uses(&scratch, api, walk.state, entry, &uses);
            ObjectId buffer = shared_buffer(&late_uses, &uses);
            found.sharing_commands += buffer != 0;
            if (!found.later || (buffer && !found.buffer)) {
                found.buffer = buffer;
                found.later = entry->number;
                later_kernel = launched_by(&walk);
            }
        }
    }
    found.use_atomics = late_kernel.program && later_kernel.program
                            ? both_use_atomics(late_kernel, later_kernel)
                            : NO;
    return found;
}
