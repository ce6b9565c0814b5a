#include "snapshot/state_entries.h"

void add_setting_entries(Arena *arena, NewEntries *entries, ObjectId object, Settings settings)
{
    FOR_EACH (setting, settings)
        *LIST_ADD(arena, entries) = (NewEntry){
            .fields = {ENTRY_SETTING, object, .index = setting->index, .size = setting->value}};
}

NewEntry texture_entry(const TextureState *texture)
{
    return (NewEntry){{ENTRY_TEXTURE, texture->owner, .offset = texture->handle},
                      texture->name,
                      .data = {(const unsigned char *)&texture->binding, sizeof texture->binding}};
}
