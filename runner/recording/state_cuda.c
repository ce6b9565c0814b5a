/* Follows what only CUDA has: addresses, variables, settings and textures. */
#include "recording/format.h"
#include "recording/held.h"
#include "recording/keys.h"

bool state_load_image(RecordingState *state, const Entry *entry, Bytes *image, Error *error)
{
    Bytes *known = table_put(state->images, data_key(entry->data));
    if (!known->start) {
        unsigned char *bytes = arena_alloc(state->arena, entry->data.size + 1);
        if (!recording_data(state->recording, entry->data, bytes, error))
            return false;
        *known = (Bytes){bytes, entry->data.size};
    }
    *image = *known;
    return true;
}

void state_place_buffer(RecordingState *state, const Entry *entry, BufferState *buffer)
{
    buffer->address = entry->fields.offset;
    addresses_add(state->addresses, buffer->address, buffer->size, buffer->id);
    Program *module = pointer_in(state->programs, entry->fields.other);
    if (!module)
        return;
    buffer->module = &module->state;
    buffer->name = text_copy(state->arena, entry->text);
    *LIST_ADD(state->arena, &module->variables) = buffer->id;
}

void state_apply_setting(RecordingState *state, const EntryFields *fields)
{
    KernelState *kernel = pointer_in(state->kernels, fields->object);
    Settings *settings = kernel ? &kernel->settings : &state->context_settings;
    FOR_EACH (setting, *settings)
        if (setting->index == fields->index) {
            setting->value = fields->size;
            return;
        }
    Setting *items = reallocarray(settings->items, settings->count + 1, sizeof *items);
    if (!items)
        out_of_memory();
    items[settings->count++] = (Setting){fields->index, fields->size};
    settings->items = items;
}

/* An app may bind a texture for each launch, so each name is kept only once. */
static const char *texture_name(RecordingState *state, const char *text)
{
    const char *name = index_find(&state->texture_names, text);
    if (!name) {
        name = text_copy(state->arena, text);
        index_add(state->arena, &state->texture_names, name, name);
    }
    return name;
}

/* With NULL, all textures of the owner are dropped. */
static void drop_textures(Textures *textures, ObjectId owner, const TextureState *only)
{
    size_t kept = 0;
    FOR_EACH (texture, *textures)
        if (texture->owner != owner ||
            (only && (texture->name != only->name || texture->handle != only->handle)))
            textures->items[kept++] = *texture;
    textures->count = kept;
}

bool state_apply_texture(RecordingState *state, const Entry *entry, Error *error)
{
    TextureState texture = {entry->fields.object, texture_name(state, entry->text),
                            .handle = *entry->text ? 0 : entry->fields.offset};
    drop_textures(&state->textures, texture.owner, &texture);
    if (entry->data.size != sizeof texture.binding)
        return true;
    /* The checker cannot know that a call which unbinds one will fail. */
    if (state->textures.count >= 2 * MOST_TEXTURES)
        return FAIL(error, CAUSE_BAD_INPUT, "the recording %s binds more than %d textures at once",
                    recording_facts(state->recording)->path, MOST_TEXTURES);
    if (!recording_data(state->recording, entry->data, &texture.binding, error))
        return false;
    *LIST_ADD(state->arena, &state->textures) = texture;
    return true;
}

static void drop_buffer(RecordingState *state, ObjectId id)
{
    const BufferState *buffer = state_buffer(state, id);
    if (buffer)
        addresses_remove(state->addresses, buffer->address);
    table_remove(state->buffers, id);
}

void state_release_cuda_object(RecordingState *state, ObjectId id)
{
    const Program *module = pointer_in(state->programs, id);
    if (module)
        FOR_EACH (variable, module->variables)
            drop_buffer(state, *variable);
    drop_buffer(state, id);
    drop_textures(&state->textures, id, NULL);
}

const BufferState *state_buffer_at(const RecordingState *state, uint64_t address)
{
    return state_buffer(state, addresses_find(state->addresses, address));
}

Settings state_context_settings(const RecordingState *state)
{
    return state->context_settings;
}

Textures state_textures(const RecordingState *state)
{
    return state->textures;
}
