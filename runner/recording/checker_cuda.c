/* A CUDA player maps memory at recorded addresses and packs arguments itself, so more is checked
 * for it than OpenCL's drivers need. */
#include "probe/cuda_entry.h"
#include "recording/checked.h"
#include "recording/format.h"
#include "recording/keys.h"

#include <string.h>

enum { BYTES_OF_SETTINGS = (MOST_SETTINGS + 1) * 16 };

static bool lies_within(uint64_t offset, uint64_t size, uint64_t room)
{
    return offset <= room && size <= room - offset;
}

static bool place_buffer(Checker *checker, const Entry *entry, Object *buffer)
{
    const EntryFields *fields = &entry->fields;
    Object *module = fields->other ? checker_use(checker, fields->other, PROGRAM) : NULL;
    if ((fields->other && (!module || !*entry->text)) || !fields->size ||
        fields->size > MOST_BUFFER_BYTES || fields->offset < LOWEST_ADDRESS ||
        !lies_within(fields->offset, fields->size, END_OF_ADDRESSES) ||
        !addresses_add(checker->addresses, fields->offset, fields->size, fields->object))
        return false;
    buffer->address = fields->offset;
    if (module) {
        *(ObjectId *)table_put(checker->earlier_variables, fields->object) = module->last_variable;
        module->last_variable = fields->object;
    }
    return true;
}

/* An image that the app loads again is held only once. */
static bool add_image(Checker *checker, DataRef image)
{
    if (!table_find(checker->images, data_key(image)))
        checker->kept_bytes += image.size;
    table_put(checker->images, data_key(image));
    return image.size;
}

static bool has_its_module(const Checker *checker, ObjectId kernel)
{
    return checker_use(checker, checker_use(checker, kernel, KERNEL)->parent, PROGRAM);
}

static bool launch_fits(const Checker *checker, const EntryFields *fields)
{
    const WorkRange *range = &fields->range;
    for (size_t i = 0; i < COUNT_OF(range->local); i++)
        if (!range->local[i] || range->global[i] % range->local[i] ||
            (range->global[i] / range->local[i] | range->local[i] | range->offset[i]) > UINT32_MAX)
            return false;
    return fields->size <= UINT32_MAX && has_its_module(checker, fields->object);
}

static bool add_setting(Checker *checker, const EntryFields *fields)
{
    Object *object = checker_use(checker, fields->object, NOTHING);
    if (!object || (fields->index >= MOST_SETTINGS && fields->index != SETTING_CACHE_CONFIG))
        return false;
    if (object->type != KERNEL)
        return object->type == CONTEXT;
    checker->kept_bytes += object->has_settings ? 0 : BYTES_OF_SETTINGS;
    object->has_settings = true;
    return has_its_module(checker, fields->object);
}

/* The name of a texture stays in memory, so its row does too. */
static bool bind_texture(Checker *checker, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    size_t length = strlen(entry->text);
    bool binds = entry->data.size;
    Object *owner = checker_use(checker, fields->object, length ? PROGRAM : CONTEXT);
    if (!owner || (binds && entry->data.size != sizeof(TextureBinding)))
        return false;
    uint64_t key = texture_key(entry);
    const bool *known = table_find(checker->textures, key);
    bool was_bound = known && *known;
    if (binds && !was_bound && checker->bound_textures >= MOST_TEXTURES)
        return false;
    checker->kept_bytes += known ? 0 : length;
    checker->bound_textures = checker->bound_textures + binds - was_bound;
    owner->textures = owner->textures + binds - was_bound;
    *(bool *)table_put(checker->textures, key) = binds;
    if (!binds && !length)
        table_remove(checker->textures, key);
    return true;
}

bool cuda_entry_fits(Checker *checker, const Entry *entry, Object *made)
{
    const EntryFields *fields = &entry->fields;
    uint64_t size = entry->data.size;
    switch (fields->type) {
    case ENTRY_BINARY:
        return add_image(checker, entry->data);
    case ENTRY_ARGUMENT:
        return !(fields->flags & (FLAG_BUFFER | FLAG_LOCAL)) &&
               lies_within(fields->offset, size, MOST_PARAMETER_BYTES);
    case ENTRY_BUFFER:
        return place_buffer(checker, entry, made);
    case ENTRY_FILL:
        return size == 1 || size == 2 || size == 4;
    case ENTRY_LAUNCH:
        return launch_fits(checker, fields);
    case ENTRY_PART:
        return lies_within(fields->offset, size,
                           checker_use(checker, fields->object, BUFFER)->size);
    case ENTRY_SETTING:
        return add_setting(checker, fields);
    case ENTRY_TEXTURE:
        return bind_texture(checker, entry);
    default:
        return true;
    }
}

void cuda_object_ends(Checker *checker, Object *object)
{
    addresses_remove(checker->addresses, object->address);
    checker->bound_textures -= object->textures;
    checker->kept_bytes -= object->has_settings ? BYTES_OF_SETTINGS : 0;
    object->address = object->textures = object->has_settings = 0;
}
