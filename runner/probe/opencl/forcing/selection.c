/* Chooses the calls that are changed, counts them, and notes where the app made the first. */
#include "probe/opencl/forcing/forcing.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

cl_icd_dispatch unforced;

bool is_forced(ForceKind kind)
{
    return shared->settings.forcing.calls[kind].last;
}

bool selects_call(ForceKind kind)
{
    if (!is_forced(kind))
        return false;
    CallRange range = shared->settings.forcing.calls[kind];
    uint64_t number = ++shared->forced.kinds[kind].calls;
    return number >= range.first && number <= range.last;
}

static const struct link_map *module_of(const void *address)
{
    Dl_info unused;
    void *module = NULL;
    return dladdr1(address, &unused, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

static void note_callers(CodePlace *places)
{
    void *frames[24];
    int count = backtrace(frames, COUNT_OF(frames));
    const struct link_map *probe = module_of(&unforced);
    for (int i = 0, kept = 0; i < count && kept < CALLERS_KEPT; i++) {
        const struct link_map *module = module_of(frames[i]);
        if (!module || module == probe || strstr(module->l_name, "/libOpenCL."))
            continue;
        CodePlace *place = &places[kept++];
        /* A return address is just past its call. */
        place->address = (uintptr_t)frames[i] - module->l_addr - 1;
        if (*module->l_name ||
            readlink("/proc/self/exe", place->module, sizeof place->module - 1) < 0)
            snprintf(place->module, sizeof place->module, "%s", module->l_name);
    }
}

void note_outcome(ForceKind kind, bool was_changed)
{
    ForcedCalls *calls = &shared->forced.kinds[kind];
    if (!was_changed)
        calls->skipped++;
    else if (!calls->changed++)
        note_callers(calls->callers);
}

void install_forcing(cl_icd_dispatch *table)
{
    bool forces_any = false;
    for (ForceKind kind = 0; kind < FORCE_KINDS; kind++)
        forces_any |= is_forced(kind);
    if (!forces_any)
        return;
    unforced = *table;
    install_forced_commands(table);
    install_forced_waits(table);
    install_forced_buffers(table);
}
