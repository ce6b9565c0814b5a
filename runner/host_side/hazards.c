#include "host_side/hazards.h"

#include "host_side/buffer_uses.h"
#include "host_side/command_order.h"
#include "recording/table.h"

#include <sys/param.h>

enum { BUFFER_USES_HOST_MEMORY = 8 }; /* This is OpenCL's bit in a buffer's flags. */
enum { USES_KEPT = 8, WRITES_KEPT = 1024 };

typedef struct {
    Position position;
    uint64_t call; /* This is its number for the cure of the hazard that it may be part of. */
    BufferUse part;
    uint64_t serial_call;
    EntryType type;
    ObjectId object; /* This is the command's kernel or buffer. */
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
    Arena *arena;
    const HostApi *api;
    RecordingState *state;
    BufferUses uses;
    CommandOrder *order;
    Table *buffers; /* This has the RecentUses of each. */
    uint64_t calls[FORCE_KINDS];
    uint64_t last_before_wait; /* This numbers the last command that the app did not wait in. */
    Write writes[WRITES_KEPT]; /* These are the latest non-blocking ones. */
    uint64_t write_count, oldest_unawaited;
    Use last_reads[ORDER_LANES], last_commands[ORDER_LANES];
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
        *hazard = (Hazard){1, use.position.entry, later, use.part.buffer, use.part.offset, calls};
    hazard->calls.first = MIN(hazard->calls.first, calls.first);
    hazard->calls.last = MAX(hazard->calls.last, calls.last);
}

static void note_pattern(Search *search, PatternRank rank, const Use *earlier, const Use *later,
                         uint64_t last_call)
{
    if (search->api->reaches_any_buffer && !search->numbers_are_unknown)
        add_pattern(&search->hazards->patterns,
                    (Pattern){rank, (uint64_t)earlier->object << 8 | earlier->type,
                              later ? (uint64_t)later->object << 8 | later->type : 0,
                              .calls = {earlier->serial_call, last_call}});
}

static void add_use(Search *search, Use use)
{
    RecentUses *recent = table_put(search->buffers, use.part.buffer);
    Use *place = NULL;
    for (Use *old = recent->uses; old < recent->uses + MIN(recent->count, USES_KEPT); old++) {
        if (precedes_latest(search->order, old->position)) {
            /* Taking the place of its like keeps a run of launches from pushing others out. */
            if (old->part.writes == use.part.writes && old->part.offset == use.part.offset &&
                old->part.size == use.part.size)
                place = old;
        } else if (uses_conflict(&old->part, &use.part)) {
            bool are_launches = old->type == ENTRY_LAUNCH && use.type == ENTRY_LAUNCH;
            add_hazard(search, HAZARD_UNORDERED, *old, use.position.entry);
            note_pattern(search, are_launches ? PATTERN_LAUNCHES : PATTERN_COPY, old, &use,
                         use.serial_call - 1);
        }
    }
    *(place ? place : &recent->uses[recent->count++ % USES_KEPT]) = use;
}

static void add_uses(Search *search, const Entry *entry, Use use)
{
    use.call = use.serial_call;
    find_buffer_uses(search->arena, search->api, search->state, entry, &search->uses);
    FOR_EACH (part, search->uses.list) {
        use.part = *part;
        add_use(search, use);
    }
    FOR_EACH_ROW (old, search->last_commands)
        if (!precedes_latest(search->order, old->position) &&
            (old->type == ENTRY_LAUNCH || use.type == ENTRY_LAUNCH))
            note_pattern(search, PATTERN_NO_BUFFER, old, &use, use.serial_call - 1);
    search->last_commands[use.position.lane] = use;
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
    Use use = {position, .part = {fields->object, .offset = fields->offset},
               search->calls[FORCE_SERIAL], fields->type, fields->object};
    add_uses(search, entry, use);
    search->last_before_wait = blocks ? search->last_before_wait : use.serial_call;
    use.call = search->calls[is_write ? FORCE_BLOCKING_WRITES : FORCE_BLOCKING_READS];
    if (is_write && blocks && search->api->has_early_writes)
        note_ended_writes(search, entry->number);
    else if (is_write && !blocks)
        search->writes[search->write_count++ % WRITES_KEPT] = (Write){use, 0};
    else if (is_counted_by(FORCE_BLOCKING_READS, fields->type) && !blocks)
        search->last_reads[position.lane] = use;
    if (!search->hazards->first_non_blocking_read)
        search->hazards->first_non_blocking_read = search->last_reads[position.lane].serial_call;
}

static void add_host_change(Search *search, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    if (!fields->refers_to) {
        Use use = {{entry->number, 0}, .part = {fields->object, .offset = fields->offset}};
        add_hazard(search, HAZARD_CHANGED_BUFFER, use, 0);
        return;
    }
    FOR_EACH_ROW (write, search->writes) {
        if (write->use.position.entry != fields->refers_to)
            continue;
        Use use = write->use;
        use.part.offset = fields->offset;
        add_hazard(search, write->ended_by ? HAZARD_TRUSTED_WRITE : HAZARD_CHANGED_SOURCE, use,
                   write->ended_by);
        note_pattern(search, PATTERN_HOST, &use, NULL, search->last_before_wait);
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
    search->arena = &scratch;
    search->api = host_api(recording);
    search->state = state_new(&scratch, recording);
    search->order = order_new(&scratch);
    search->buffers = table_new(&scratch, sizeof(RecentUses));
    Cursor *cursor = recording_cursor(&scratch, recording);
    for (const Entry *entry; (entry = cursor_next(cursor));) {
        add_entry(search, entry);
        if (!state_apply(search->state, entry, error))
            return false;
    }
    sort_patterns(&hazards->patterns);
    return cursor_check(cursor, error);
}
