#include "recording/checker.h"

#include "base/path.h"
#include "recording/format.h"
#include "recording/rules.h"
#include "recording/table.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_LINK_DEPTH = 16, BYTES_OF_ROW = 200, BYTES_OF_ARGUMENT = 200 };
/* The first is what stays of a released object, and the second a word of a set of numbers. */
enum { BYTES_OF_RELEASED = 24, BYTES_OF_WORD = 32, WORD_BITS = 64 };

typedef struct {
    ObjectType type;
    bool is_gone, is_used;
    uint32_t link_depth, arguments;
    uint64_t size; /* This is a buffer's size, or that of a kernel's largest argument. */
    EntryNumber made_at;
} Object;

/* This is a call that later entries refer to. */
typedef struct {
    EntryType type;
    ObjectId object;
    bool awaits_read_back, is_mapped;
    uint64_t offset, size;
    EntryNumber map; /* An unmap ended this one. */
} Call;

typedef struct {
    EntryNote note;
    EntryType type; /* This is set only for an invalid entry. */
} Remark;

struct Checker {
    Table *objects, *calls, *remarks;
    /* Released objects leave these two sets of numbers: their own, and those of their entries. */
    Table *released, *makers_of_released;
    uint64_t kept_bytes, omitted[ENTRY_TYPE_COUNT];
};

Checker *checker_new(Arena *arena)
{
    Checker checker = {.objects = table_new(arena, sizeof(Object)),
                       .calls = table_new(arena, sizeof(Call)),
                       .remarks = table_new(arena, sizeof(Remark)),
                       .released = table_new(arena, sizeof(uint64_t)),
                       .makers_of_released = table_new(arena, sizeof(uint64_t))};
    return ARENA_COPY(arena, checker);
}

static void set_add(Table *set, uint64_t number)
{
    *(uint64_t *)table_put(set, number / WORD_BITS + 1) |= (uint64_t)1 << number % WORD_BITS;
}

static bool set_has(const Table *set, uint64_t number)
{
    const uint64_t *word = table_find(set, number / WORD_BITS + 1);
    return word && *word >> number % WORD_BITS & 1;
}

/* With NOTHING, an object of any type will do. */
static Object *use(const Checker *checker, uint64_t id, ObjectType type)
{
    Object *object = table_find(checker->objects, id);
    if (!object || object->is_gone || (type && object->type != type))
        return NULL;
    object->is_used = true;
    return object;
}

static bool follows_rule(const Checker *checker, const Entry *entry, const Rule *rule)
{
    const EntryFields *fields = &entry->fields;
    for (size_t i = 0; i < entry->list_count; i++)
        if (rule->listed ? !use(checker, entry->list[i], rule->listed)
                         : !entry->list[i] || entry->list[i] >= entry->number)
            return false;
    if (rule->makes && (!fields->object || fields->object > MOST_OBJECTS ||
                        table_find(checker->objects, fields->object) ||
                        set_has(checker->released, fields->object)))
        return false;
    return entry->data.size <= rule->most_data && fields->refers_to < entry->number &&
           (!rule->object || use(checker, fields->object, rule->object)) &&
           (!rule->parent || use(checker, fields->parent, rule->parent)) &&
           (!rule->other || use(checker, fields->other, rule->other));
}

static void remember(Checker *checker, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    bool is_map = fields->type == ENTRY_MAP;
    *(Call *)table_put(checker->calls, entry->number) = (Call){
        .type = fields->type,
        .object = fields->object,
        .awaits_read_back = fields->type == ENTRY_READ || (is_map && fields->flags & FLAG_READS),
        .is_mapped = is_map,
        .offset = fields->offset,
        .size = fields->size,
        .map = fields->refers_to};
}

static bool make_object(Checker *checker, const Entry *entry, const Rule *rule)
{
    Object object = {.type = rule->makes,
                     .size = rule->makes == BUFFER ? entry->fields.size : 0,
                     .made_at = entry->number};
    for (size_t i = 0; rule->listed && i < entry->list_count; i++) {
        uint32_t depth = use(checker, entry->list[i], PROGRAM)->link_depth + 1;
        object.link_depth = depth > object.link_depth ? depth : object.link_depth;
    }
    if (object.link_depth > MOST_LINK_DEPTH)
        return false;
    *(Object *)table_put(checker->objects, entry->fields.object) = object;
    remember(checker, entry);
    return true;
}

static bool names_its_headers(const Entry *entry)
{
    SCOPED_ARENA(scratch);
    size_t count = 0;
    for (const char *at = entry->text; (at = strchr(at, '\n')); count++) {
        at++;
        if (!path_stays_inside(text_slice(&scratch, at, strcspn(at, "\n"))))
            return false;
    }
    return count == entry->list_count;
}

static uint64_t bytes_of_arguments(const Object *object)
{
    return object->arguments * (BYTES_OF_ARGUMENT + object->size);
}

static bool set_argument(Checker *checker, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    if (fields->index >= MOST_ARGUMENTS ||
        (fields->flags & FLAG_BUFFER && fields->other && !use(checker, fields->other, BUFFER)))
        return false;
    Object *kernel = use(checker, fields->object, KERNEL);
    if (fields->index >= kernel->arguments || entry->data.size > kernel->size) {
        checker->kept_bytes -= bytes_of_arguments(kernel);
        kernel->arguments = MAX(kernel->arguments, fields->index + 1);
        kernel->size = MAX(kernel->size, entry->data.size);
        checker->kept_bytes += bytes_of_arguments(kernel);
    }
    return true;
}

static bool read_back(Checker *checker, const Entry *entry)
{
    Call *call = table_find(checker->calls, entry->fields.refers_to);
    if (!call || !call->awaits_read_back || call->size != entry->data.size)
        return false;
    call->awaits_read_back = false;
    if (call->type == ENTRY_READ)
        table_remove(checker->calls, entry->fields.refers_to);
    return true;
}

static bool unmap(Checker *checker, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    Call *map = table_find(checker->calls, fields->refers_to);
    if (!map || !map->is_mapped || map->object != fields->object || map->offset != fields->offset ||
        map->size != fields->size || (entry->data.size && entry->data.size != map->size))
        return false;
    map->is_mapped = false;
    remember(checker, entry);
    return true;
}

/* This fails for an object that has been used, since no app gets one from a call that failed. */
static bool undo(Checker *checker, Call *call)
{
    if (entry_rules[call->type].makes) {
        Object *object = table_find(checker->objects, call->object);
        object->is_gone |= !object->is_used;
        return !object->is_used;
    }
    if (call->type == ENTRY_UNMAP)
        ((Call *)table_find(checker->calls, call->map))->is_mapped = true;
    call->awaits_read_back = call->is_mapped = false;
    return true;
}

static bool fail_call(Checker *checker, const EntryFields *fields)
{
    Call *call = table_find(checker->calls, fields->refers_to);
    if (!fields->refers_to)
        return fields->status;
    if (!fields->status || set_has(checker->makers_of_released, fields->refers_to) ||
        (call && !undo(checker, call)))
        return false;
    Remark *remark = table_put(checker->remarks, fields->refers_to);
    if (remark->note.is_invalid && !remark->note.status)
        checker->omitted[remark->type]--;
    remark->note.status = fields->status;
    return true;
}

/* A program stays in memory, since kernels and binaries may outlive it. */
static bool release_object(Checker *checker, ObjectId id)
{
    const Object *object = use(checker, id, NOTHING);
    if (!object)
        return false;
    if (object->type != PROGRAM)
        checker->kept_bytes -= BYTES_OF_ROW - BYTES_OF_RELEASED + bytes_of_arguments(object);
    set_add(checker->released, id);
    set_add(checker->makers_of_released, object->made_at);
    table_remove(checker->calls, object->made_at);
    table_remove(checker->objects, id);
    return true;
}

static bool apply(Checker *checker, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    switch (fields->type) {
    case ENTRY_INCLUDE:
        return path_stays_inside(entry->text);
    case ENTRY_COMPILE:
        return names_its_headers(entry);
    case ENTRY_ARGUMENT:
        return set_argument(checker, entry);
    case ENTRY_CONTENTS:
        return use(checker, fields->object, BUFFER)->size == entry->data.size;
    case ENTRY_READ:
    case ENTRY_MAP:
        remember(checker, entry);
        return true;
    case ENTRY_UNMAP:
        return unmap(checker, entry);
    case ENTRY_LAUNCH:
        return fields->range.dimensions >= 1 && fields->range.dimensions <= 3;
    case ENTRY_WAIT:
        return !fields->parent || use(checker, fields->parent, QUEUE);
    case ENTRY_READ_BACK:
        return read_back(checker, entry);
    case ENTRY_RELEASE:
        return release_object(checker, fields->object);
    case ENTRY_FAILED:
        return fail_call(checker, fields);
    case ENTRY_HOST_CHANGE:
        return fields->refers_to || use(checker, fields->object, BUFFER);
    case ENTRY_WINDOW:
        return fields->size <= MOST_LAUNCHES;
    default:
        return true;
    }
}

bool checker_add(Checker *checker, const Entry *entry)
{
    EntryType type = entry->fields.type;
    const Rule *rule = &entry_rules[type];
    if (!follows_rule(checker, entry, rule) ||
        !(rule->makes ? make_object(checker, entry, rule) : apply(checker, entry))) {
        *(Remark *)table_put(checker->remarks, entry->number) =
            (Remark){{.is_invalid = true}, type};
        checker->omitted[type]++;
        return false;
    }
    if (rule->is_kept)
        checker->kept_bytes +=
            BYTES_OF_ROW * (1 + entry->list_count) + strlen(entry->text) + entry->data.size;
    return true;
}

const EntryNote *checker_note(const Checker *checker, EntryNumber number)
{
    const Remark *remark = table_find(checker->remarks, number);
    return remark ? &remark->note : NULL;
}

Words checker_omissions(Arena *arena, const Checker *checker)
{
    Words texts = {0};
    for (size_t type = 1; type < ENTRY_TYPE_COUNT; type++)
        if (checker->omitted[type] && !entry_rules[type].is_harmless)
            words_add(arena, &texts, entry_rules[type].invalid);
    return texts;
}

const char *invalid_entry_text(EntryType type)
{
    return entry_rules[type].invalid;
}

bool is_harmless_to_omit(EntryType type)
{
    return entry_rules[type].is_harmless;
}

uint64_t checker_held_bytes(const Checker *checker)
{
    return checker->kept_bytes +
           BYTES_OF_ROW * (table_count(checker->calls) + table_count(checker->remarks)) +
           BYTES_OF_WORD *
               (table_count(checker->released) + table_count(checker->makers_of_released));
}
