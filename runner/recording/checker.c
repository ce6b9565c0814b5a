#include "recording/checker.h"

#include "base/path.h"
#include "recording/checked.h"
#include "recording/format.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_LINK_DEPTH = 16, BYTES_OF_ROW = 200, BYTES_OF_ARGUMENT = 200 };
/* These are what stays of a released object, and a word of a set of numbers. */
enum { BYTES_OF_RELEASED = 24, BYTES_OF_RELEASED_BUFFER = 48, BYTES_OF_WORD = 32 };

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

Checker *checker_new(Arena *arena)
{
    Checker checker = {.objects = table_new(arena, sizeof(Object)),
                       .calls = table_new(arena, sizeof(Call)),
                       .remarks = table_new(arena, sizeof(Remark)),
                       .released = table_new(arena, sizeof(uint64_t)),
                       .makers_of_released = table_new(arena, sizeof(uint64_t)),
                       .cuda_objects = table_new(arena, sizeof(uint64_t)),
                       .addresses = addresses_new(arena),
                       .earlier_variables = table_new(arena, sizeof(ObjectId)),
                       .images = table_new(arena, 0),
                       .textures = table_new(arena, sizeof(bool))};
    return ARENA_COPY(arena, checker);
}

Object *checker_use(const Checker *checker, uint64_t id, ObjectType type)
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
        if (rule->listed ? !checker_use(checker, entry->list[i], rule->listed)
                         : !entry->list[i] || entry->list[i] >= entry->number)
            return false;
    if (rule->makes && (!fields->object || fields->object > MOST_OBJECTS ||
                        table_find(checker->objects, fields->object) ||
                        set_has(checker->released, fields->object)))
        return false;
    return entry->data.size <= rule->most_data && fields->refers_to < entry->number &&
           (!rule->object || checker_use(checker, fields->object, rule->object)) &&
           (!rule->parent || checker_use(checker, fields->parent, rule->parent)) &&
           (!rule->other || checker_use(checker, fields->other, rule->other));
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

static bool make_object(Checker *checker, const Entry *entry, RecordedApi api)
{
    const Rule *rule = &entry_rules[entry->fields.type];
    Object object = {.type = rule->makes,
                     .api = api,
                     .parent = entry->fields.parent,
                     .size = rule->makes == BUFFER ? entry->fields.size : 0,
                     .made_at = entry->number};
    for (size_t i = 0; rule->listed && i < entry->list_count; i++) {
        uint32_t depth = checker_use(checker, entry->list[i], PROGRAM)->link_depth + 1;
        object.link_depth = depth > object.link_depth ? depth : object.link_depth;
    }
    if (object.link_depth > MOST_LINK_DEPTH ||
        (api == RECORDED_CUDA && !cuda_entry_fits(checker, entry, &object)))
        return false;
    if (api == RECORDED_CUDA)
        set_add(checker->cuda_objects, entry->fields.object);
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
    if (fields->index >= MOST_ARGUMENTS || (fields->flags & FLAG_BUFFER && fields->other &&
                                            !checker_use(checker, fields->other, BUFFER)))
        return false;
    Object *kernel = checker_use(checker, fields->object, KERNEL);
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
        if (object->is_gone)
            cuda_object_ends(checker, object);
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
    Object *object = checker_use(checker, id, NOTHING);
    if (!object)
        return false;
    uint64_t stays = object->type == BUFFER ? BYTES_OF_RELEASED_BUFFER : BYTES_OF_RELEASED;
    if (object->type != PROGRAM)
        checker->kept_bytes -= BYTES_OF_ROW - stays + bytes_of_arguments(object);
    cuda_object_ends(checker, object);
    set_add(checker->released, id);
    set_add(checker->makers_of_released, object->made_at);
    table_remove(checker->calls, object->made_at);
    table_remove(checker->objects, id);
    return true;
}

static bool release_with_variables(Checker *checker, ObjectId id)
{
    const Object *module = checker_use(checker, id, PROGRAM);
    for (ObjectId variable = module ? module->last_variable : 0, earlier; variable;
         variable = earlier) {
        earlier = *(ObjectId *)table_find(checker->earlier_variables, variable);
        table_remove(checker->earlier_variables, variable);
        release_object(checker, variable);
    }
    return release_object(checker, id);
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
        return checker_use(checker, fields->object, BUFFER)->size == entry->data.size;
    case ENTRY_READ:
    case ENTRY_MAP:
        remember(checker, entry);
        return true;
    case ENTRY_UNMAP:
        return unmap(checker, entry);
    case ENTRY_LAUNCH:
        return fields->range.dimensions >= 1 && fields->range.dimensions <= 3;
    case ENTRY_WAIT:
        return !fields->parent || checker_use(checker, fields->parent, QUEUE);
    case ENTRY_READ_BACK:
        return read_back(checker, entry);
    case ENTRY_RELEASE:
        return release_with_variables(checker, fields->object);
    case ENTRY_FAILED:
        return fail_call(checker, fields);
    case ENTRY_HOST_CHANGE:
        return fields->refers_to || checker_use(checker, fields->object, BUFFER);
    case ENTRY_WINDOW:
        return fields->size <= MOST_LAUNCHES;
    default:
        return true;
    }
}

static bool carry_out(Checker *checker, const Entry *entry, RecordedApi api)
{
    if (entry_rules[entry->fields.type].makes)
        return make_object(checker, entry, api);
    return (api != RECORDED_CUDA || cuda_entry_fits(checker, entry, NULL)) && apply(checker, entry);
}

bool checker_add(Checker *checker, const Entry *entry)
{
    EntryType type = entry->fields.type;
    const Rule *rule = &entry_rules[type];
    RecordedApi api;
    if (!find_api(checker, entry, &api) || !follows_rule(checker, entry, rule) ||
        !admit_api(checker, entry, api) || !carry_out(checker, entry, api)) {
        *(Remark *)table_put(checker->remarks, entry->number) =
            (Remark){{.is_invalid = true}, type};
        checker->omitted[type]++;
        return false;
    }
    /* A CUDA name is held with its title, and an image has been counted already. */
    if (rule->is_kept)
        checker->kept_bytes += BYTES_OF_ROW * (1 + entry->list_count) + strlen(entry->text) +
                               (api == RECORDED_CUDA ? strlen(entry->text) : entry->data.size);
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
    if (checker->both_work)
        return WORDS(arena, "work with both OpenCL and CUDA");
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
           BYTES_OF_ROW * (table_count(checker->calls) + table_count(checker->remarks) +
                           table_count(checker->textures)) +
           BYTES_OF_WORD *
               (table_count(checker->released) + table_count(checker->earlier_variables) +
                table_count(checker->makers_of_released));
}
