#include "host_side/hazards.h"

#include "host_side/command_order.h"
#include "recording/state.h"
#include "recording/table.h"

#include <sys/param.h>

/* These are OpenCL's bits in a buffer's flags. */
enum { BUFFER_READ_ONLY = 4, BUFFER_USES_HOST_MEMORY = 8 };
enum { USES_KEPT = 8, WRITES_KEPT = 1024 };

typedef struct {
    Position position;
    uint64_t call; /* This is its number for the cure of the hazard that it may be part of. */
    ObjectId buffer;
    uint64_t offset, size;
    bool writes;
} Use;

typedef struct {
    Use uses[USES_KEPT];
    uint64_t count;
} RecentUses;

typedef struct {
    Use use;
    EntryNumber ended_by; /* If set, the app learned from this blocking write that it had ended. */
} Write;

typedef struct {
    Hazards *hazards;
    RecordingState *state;
    CommandOrder *order;
    Table *buffers; /* This has the RecentUses of each. */
    uint64_t calls[FORCE_KINDS];
    Write writes[WRITES_KEPT]; /* These are the latest non-blocking ones. */
    uint64_t write_count, oldest_unawaited;
    Use last_reads[ORDER_LANES];
    bool numbers_are_unknown;
} Search;

ForceKind cure_of_hazard(HazardKind kind)
{
    static const ForceKind cures[HAZARD_KINDS] = {[HAZARD_CHANGED_SOURCE] = FORCE_BLOCKING_WRITES,
                                                  [HAZARD_UNORDERED] = FORCE_SERIAL,
                                                  [HAZARD_UNAWAITED_READ] = FORCE_BLOCKING_READS,
                                                  [HAZARD_CHANGED_BUFFER] = FORCE_PRIVATE_BUFFERS,
                                                  [HAZARD_TRUSTED_WRITE] = FORCE_BLOCKING_WRITES};
    return cures[kind];
}

bool is_counted_by(ForceKind kind, EntryType type)
{
    return kind == FORCE_BLOCKING_WRITES  ? type == ENTRY_WRITE
           : kind == FORCE_BLOCKING_READS ? type == ENTRY_READ || type == ENTRY_MAP
                                          : kind == FORCE_SERIAL && is_command(type) &&
                                                type != ENTRY_MARKER && type != ENTRY_BARRIER;
}

bool has_hazards(const Hazards *hazards)
{
    FOR_EACH_ROW (hazard, hazards->of_kind)
        if (hazard->count)
            return true;
    return false;
}

static void add_hazard(Search *search, HazardKind kind, Use use, EntryNumber later)
{
    Hazard *hazard = &search->hazards->of_kind[kind];
    CallRange calls =
        use.call && !search->numbers_are_unknown ? (CallRange){use.call, use.call} : ALL_CALLS;
    if (!hazard->count++)
        *hazard = (Hazard){1, use.position.entry, later, use.buffer, use.offset, calls};
    hazard->calls.first = MIN(hazard->calls.first, calls.first);
    hazard->calls.last = MAX(hazard->calls.last, calls.last);
}

static bool overlap(const Use *a, const Use *b)
{
    return a->offset < b->offset ? b->offset - a->offset < a->size
                                 : a->offset - b->offset < b->size;
}

static void add_use(Search *search, Use use)
{
    if (!use.buffer)
        return;
    RecentUses *recent = table_put(search->buffers, use.buffer);
    Use *place = NULL;
    for (Use *old = recent->uses; old < recent->uses + MIN(recent->count, USES_KEPT); old++) {
        if (precedes_latest(search->order, old->position)) {
            /* Taking the place of its like keeps a run of launches from pushing others out. */
            if (old->writes == use.writes && old->offset == use.offset && old->size == use.size)
                place = old;
        } else if ((old->writes || use.writes) && overlap(old, &use)) {
            add_hazard(search, HAZARD_UNORDERED, *old, use.position.entry);
        }
    }
    *(place ? place : &recent->uses[recent->count++ % USES_KEPT]) = use;
}

static void add_arguments(Search *search, ObjectId kernel_id, Use use)
{
    const KernelState *kernel = state_kernel(search->state, kernel_id);
    if (!kernel)
        return;
    FOR_EACH (argument, kernel->arguments) {
        const BufferState *buffer = argument->kind == ARGUMENT_BUFFER && argument->buffer
                                        ? state_buffer(search->state, argument->buffer)
                                        : NULL;
        if (buffer)
            add_use(search, (Use){use.position, use.call, buffer->id, 0, buffer->size,
                                  !(buffer->flags & BUFFER_READ_ONLY)});
    }
}

static void add_uses(Search *search, const EntryFields *fields, Use use)
{
    use.call = search->calls[FORCE_SERIAL];
    if (fields->type == ENTRY_LAUNCH) {
        add_arguments(search, fields->object, use);
        return;
    }
    bool is_mapping = fields->type == ENTRY_MAP || fields->type == ENTRY_UNMAP;
    use.writes = is_mapping ? fields->flags & FLAG_WRITES : fields->type != ENTRY_READ;
    add_use(search, use);
    if (fields->type == ENTRY_COPY)
        add_use(search, (Use){use.position, use.call, fields->other, fields->other_offset, use.size,
                              false});
}

/* Passes over the writes that the app now knows to have ended, and notes how it learned that. */
static void note_ended_writes(Search *search, EntryNumber blocking_write)
{
    if (search->write_count - search->oldest_unawaited > WRITES_KEPT)
        search->oldest_unawaited = search->write_count - WRITES_KEPT;
    for (uint64_t i = search->oldest_unawaited; i < search->write_count; i++) {
        Write *write = &search->writes[i % WRITES_KEPT];
        if (!write->ended_by && precedes_latest(search->order, write->use.position))
            write->ended_by = blocking_write;
        search->oldest_unawaited += i == search->oldest_unawaited && write->ended_by;
    }
}

static void add_command(Search *search, const Entry *entry, Position position)
{
    const EntryFields *fields = &entry->fields;
    bool is_write = fields->type == ENTRY_WRITE, blocks = fields->flags & FLAG_BLOCKING;
    Use use = {position, .buffer = fields->object, fields->offset,
               is_write ? entry->data.size : fields->size};
    add_uses(search, fields, use);
    use.call = search->calls[is_write ? FORCE_BLOCKING_WRITES : FORCE_BLOCKING_READS];
    if (is_write && blocks)
        note_ended_writes(search, entry->number);
    else if (is_write)
        search->writes[search->write_count++ % WRITES_KEPT] = (Write){use, 0};
    else if (is_counted_by(FORCE_BLOCKING_READS, fields->type) && !blocks)
        search->last_reads[position.lane] = use;
    search->hazards->has_non_blocking_reads |=
        search->last_reads[position.lane].position.entry != 0;
}

static void add_host_change(Search *search, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    if (!fields->refers_to) {
        Use use = {{entry->number, 0}, .buffer = fields->object, fields->offset};
        add_hazard(search, HAZARD_CHANGED_BUFFER, use, 0);
        return;
    }
    FOR_EACH_ROW (write, search->writes) {
        if (write->use.position.entry != fields->refers_to)
            continue;
        Use use = write->use;
        use.offset = fields->offset;
        add_hazard(search, write->ended_by ? HAZARD_TRUSTED_WRITE : HAZARD_CHANGED_SOURCE, use,
                   write->ended_by);
    }
}

static void add_unawaited_reads(Search *search)
{
    FOR_EACH_ROW (read, search->last_reads)
        if (!is_known_to_app(search->order, read->position))
            add_hazard(search, HAZARD_UNAWAITED_READ, *read, 0);
}

static void add_entry(Search *search, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    for (ForceKind kind = 0; kind <= FORCE_SERIAL; kind++)
        search->calls[kind] += is_counted_by(kind, fields->type);
    if (entry->status)
        return;
    Position position = order_add(search->order, entry);
    if (is_counted_by(FORCE_SERIAL, fields->type))
        add_command(search, entry, position);
    else if (fields->type == ENTRY_HOST_CHANGE)
        add_host_change(search, entry);
    else if (fields->type == ENTRY_BUFFER)
        search->hazards->uses_host_memory |= (fields->flags & BUFFER_USES_HOST_MEMORY) != 0;
    else if (fields->type == ENTRY_RELEASE)
        table_remove(search->buffers, fields->object);
    else if (fields->type == ENTRY_WINDOW)
        search->numbers_are_unknown |= fields->size != 0;
    else if (fields->type == ENTRY_END && !(fields->flags & FLAG_AT_LIMIT))
        add_unawaited_reads(search);
}

bool find_hazards(const Recording *recording, Hazards *hazards, Error *error)
{
    SCOPED_ARENA(scratch);
    *hazards = (Hazards){0};
    Search *search = arena_alloc(&scratch, sizeof *search);
    search->hazards = hazards;
    search->state = state_new(&scratch, recording);
    search->order = order_new(&scratch);
    search->buffers = table_new(&scratch, sizeof(RecentUses));
    Cursor *cursor = recording_cursor(&scratch, recording);
    for (const Entry *entry; (entry = cursor_next(cursor));) {
        add_entry(search, entry);
        if (!state_apply(search->state, entry, error))
            return false;
    }
    return cursor_check(cursor, error);
}
