#include "recording/walk.h"

Walk walk_begin(Arena *arena, const Recording *recording)
{
    return (Walk){.cursor = recording_cursor(arena, recording),
                  .state = state_new(arena, recording)};
}

const Entry *walk_next(Walk *walk)
{
    if (walk->entry && !state_apply(walk->state, walk->entry, &walk->error))
        walk->has_failed = true;
    walk->entry = walk->has_failed ? NULL : cursor_next(walk->cursor);
    if (!walk->entry && !walk->has_failed)
        walk->has_failed = !cursor_check(walk->cursor, &walk->error);
    return walk->entry;
}

const Entry *walk_to(Walk *walk, EntryNumber number)
{
    while ((!walk->entry || walk->entry->number < number) && walk_next(walk))
        continue;
    return walk->entry;
}

bool walk_check(const Walk *walk, Error *error)
{
    if (walk->has_failed)
        *error = walk->error;
    return !walk->has_failed;
}

bool changes_buffers(const Entry *entry)
{
    EntryType type = entry->fields.type;
    return type == ENTRY_LAUNCH || type == ENTRY_WRITE || type == ENTRY_FILL ||
           type == ENTRY_COPY || type == ENTRY_UNMAP;
}

static const KernelState *launched_kernel(const Walk *walk)
{
    const EntryFields *fields = &walk->entry->fields;
    return fields->type == ENTRY_LAUNCH ? state_kernel(walk->state, fields->object) : NULL;
}

const char *walk_kernel(const Walk *walk)
{
    const KernelState *kernel = launched_kernel(walk);
    return kernel ? kernel->name : NULL;
}

const char *walk_kernel_title(const Walk *walk)
{
    const KernelState *kernel = launched_kernel(walk);
    return kernel ? kernel->title : NULL;
}

const char *walk_call_text(Arena *arena, const Walk *walk)
{
    static const char *const calls[ENTRY_TYPE_COUNT] = {
        [ENTRY_BUILD] = "a build",      [ENTRY_COMPILE] = "a compilation",
        [ENTRY_LINK] = "a link",        [ENTRY_WRITE] = "a write",
        [ENTRY_READ] = "a read",        [ENTRY_FILL] = "a fill",
        [ENTRY_COPY] = "a copy",        [ENTRY_MAP] = "a map",
        [ENTRY_UNMAP] = "an unmap",     [ENTRY_WAIT] = "a wait",
        [ENTRY_SETTING] = "a setting",  [ENTRY_TEXTURE] = "the binding of a texture",
        [ENTRY_CHECKSUM] = "a checksum"};
    const Entry *entry = walk->entry;
    const char *number = count_text(arena, entry->launch), *call = calls[entry->fields.type];
    if (walk_kernel(walk))
        return text_format(arena, "launch %s (kernel %s)", number, walk_kernel_title(walk));
    return entry->launch ? text_format(arena, "%s after launch %s", call ? call : "a call", number)
                         : text_format(arena, "%s before the first launch", call ? call : "a call");
}

const char *entry_text(Arena *arena, const Recording *recording, EntryNumber number)
{
    SCOPED_ARENA(scratch);
    Walk walk = walk_begin(&scratch, recording);
    return walk_to(&walk, number) ? walk_call_text(arena, &walk) : "a call";
}
