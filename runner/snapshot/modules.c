#include "snapshot/modules.h"

#include <string.h>

/* A pointer may lie this far outside its variable, as when an array counts from 1. */
enum { REACH = 256 };

static int compare_addresses(const void *a, const void *b)
{
    uint64_t first = ((const BufferState *)a)->address, second = ((const BufferState *)b)->address;
    return (first > second) - (first < second);
}

ModuleSearch module_search_begin(Arena *arena, BufferStates buffers)
{
    ModuleSearch search = {.arena = arena};
    FOR_EACH (buffer, buffers)
        if (buffer->module)
            *LIST_ADD(arena, &search.others) = *buffer;
    LIST_SORT(search.others, compare_addresses);
    return search;
}

bool modules_have(Modules modules, ObjectId id)
{
    FOR_EACH (module, modules)
        if ((*module)->id == id)
            return true;
    return false;
}

void module_search_add(ModuleSearch *search, const ProgramState *module)
{
    if (!module || modules_have(search->needed, module->id))
        return;
    *LIST_ADD(search->arena, &search->needed) = module;
    size_t kept = 0;
    FOR_EACH (variable, search->others)
        if (variable->module->id != module->id)
            search->others.items[kept++] = *variable;
    search->others.count = kept;
}

static int compare_with_variable(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const BufferState *variable = item;
    return address < variable->address - REACH
               ? -1
               : address > variable->address + variable->size + REACH;
}

static const BufferState *other_variable_at(const ModuleSearch *search, uint64_t address)
{
    return search->others.count ? bsearch(&address, search->others.items, search->others.count,
                                          sizeof(BufferState), compare_with_variable)
                                : NULL;
}

void module_search_address(ModuleSearch *search, uint64_t address)
{
    for (const BufferState *variable; (variable = other_variable_at(search, address)) &&
                                      !modules_have(search->needed, variable->module->id);)
        module_search_add(search, variable->module);
}

/* Where bytes begin in a buffer is not always known, so pointers are sought at every fourth. */
void module_search_bytes(ModuleSearch *search, Bytes bytes)
{
    uint64_t word;
    for (size_t at = 0; search->others.count && at + sizeof word <= bytes.size; at += 4) {
        const BufferState *last = &search->others.items[search->others.count - 1];
        memcpy(&word, bytes.start + at, sizeof word);
        if (word >= search->others.items->address - REACH &&
            word <= last->address + last->size + REACH)
            module_search_address(search, word);
    }
}

void module_search_arguments(ModuleSearch *search, const KernelState *kernel)
{
    FOR_EACH (argument, kernel->arguments)
        module_search_bytes(search, argument->value);
}

static bool is_of_other_module(const ModuleSearch *search, ObjectId buffer)
{
    FOR_EACH (variable, search->others)
        if (variable->id == buffer)
            return true;
    return false;
}

/* What a variable points to counts only once its own module is needed. */
void module_search_memory(ModuleSearch *search, const DeviceMemory *memory)
{
    SCOPED_ARENA(scratch);
    Patches waiting = search->others.count ? memory_used(&scratch, memory) : (Patches){0};
    for (size_t known = SIZE_MAX; known != search->needed.count;) {
        Patches later = {0};
        known = search->needed.count;
        for (size_t at = 0; at < waiting.count;) {
            Patches own = patches_of_buffer(waiting, waiting.items[at].buffer);
            at += own.count;
            if (is_of_other_module(search, own.items->buffer))
                LIST_EXTEND(&scratch, &later, own);
            else
                FOR_EACH (patch, own)
                    module_search_bytes(search, patch->bytes);
        }
        waiting = later;
    }
}

void module_search_changes(ModuleSearch *search, Patches changes)
{
    SCOPED_ARENA(scratch);
    BufferStates variables = {0};
    LIST_EXTEND(&scratch, &variables, search->others);
    FOR_EACH (variable, variables)
        if (patches_of_buffer(changes, variable->id).count)
            module_search_add(search, variable->module);
    FOR_EACH (patch, changes)
        module_search_bytes(search, patch->bytes);
}

Modules snapshot_modules(Arena *arena, const Snapshot *snapshot)
{
    ModuleSearch search = module_search_begin(arena, snapshot->buffers);
    module_search_add(&search, snapshot->kernel.program);
    module_search_arguments(&search, &snapshot->kernel);
    FOR_EACH (texture, snapshot->textures)
        module_search_address(&search, texture->binding.address);
    module_search_changes(&search, snapshot->expected);
    module_search_memory(&search, snapshot->before);
    return search.needed;
}
