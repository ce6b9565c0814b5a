#include "probe/selection.h"

#include "probe/recorder.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool is_forcing_api(ForcedApi api)
{
    bool forces_any = false;
    for (ForceKind kind = 0; kind < FORCE_KINDS; kind++)
        forces_any |= is_forced(kind);
    return forces_any && shared->settings.forcing.api == api;
}

bool is_forced(ForceKind kind)
{
    return shared->settings.forcing.calls[kind].last;
}

bool selects_calls(ForceKind kind, uint64_t count)
{
    if (!is_forced(kind))
        return false;
    CallRange range = shared->settings.forcing.calls[kind];
    uint64_t before = atomic_fetch_add(&shared->forced.kinds[kind].calls, count);
    return count && before + count >= range.first && before < range.last;
}

bool selects_call(ForceKind kind)
{
    return selects_calls(kind, 1);
}

static const struct link_map *module_of(const void *address)
{
    Dl_info unused;
    void *module = NULL;
    return dladdr1(address, &unused, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

static void note_callers(CodePlace *places)
{
    void *frames[32];
    int count = backtrace(frames, sizeof frames / sizeof *frames);
    const struct link_map *probe = module_of(&shared);
    for (int i = 0, kept = 0; i < count && kept < FRAMES_KEPT; i++) {
        const struct link_map *module = module_of(frames[i]);
        if (!module || module == probe || strstr(module->l_name, "/libOpenCL.") ||
            strstr(module->l_name, "/libcudart."))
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
    else if (!calls->changed++) {
        calls->launches = shared->forced.launches;
        note_callers(calls->callers);
    }
}
