#include "bundle/host.h"

#include "base/file.h"
#include "protocol/boinc.h"
#include "report/driver_report.h"

#include <gnu/libc-version.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

/* Apps choose their code by these, and one that was built for them crashes without them. */
#define TELLING_FEATURES "avx|avx2|fma|avx512f|asimd|sve"

static const char *system_name(Arena *arena)
{
    FOR_EACH (path, WORDS(arena, "/etc/os-release", "/usr/lib/os-release"))
        FOR_EACH (line, text_split(arena, file_head(arena, *path, 4096), "\n"))
            if (starts_with(*line, "PRETTY_NAME="))
                return words_join(arena, text_split(arena, strchr(*line, '=') + 1, "\"'"), "");
    return "Linux";
}

static const char *processor_name(Arena *arena)
{
    const char *facts = host_info_text(arena, &(Client){.host_info = ""}, "/");
    Words parts = text_split(arena, text_between(arena, facts, "<p_model>", "<"), "\n");
    words_format(arena, &parts, "%d thread%s", get_nprocs(), plural((size_t)get_nprocs()));
    FOR_EACH (feature, text_split(arena, text_between(arena, facts, "<p_features>", "<"), " "))
        if (matches_any(TELLING_FEATURES, *feature))
            words_add(arena, &parts, *feature);
    return words_join(arena, parts, ", ");
}

HostFacts this_host(Arena *arena)
{
    struct utsname kernel = {0};
    struct sysinfo memory = {0};
    uname(&kernel);
    sysinfo(&memory);
    const char *const lines[HOST_FACT_COUNT] = {
        [HOST_SYSTEM] = system_name(arena),
        [HOST_KERNEL] =
            text_format(arena, "%s %s, %s", kernel.sysname, kernel.release, kernel.machine),
        [HOST_C_LIBRARY] = text_format(arena, "glibc %s", gnu_get_libc_version()),
        [HOST_PROCESSOR] = processor_name(arena),
        [HOST_MEMORY] =
            text_format(arena, "%.0f GiB", (double)memory.totalram * memory.mem_unit / (1 << 30)),
        [HOST_RELEASE] = text_format(arena, "boinc-replay %s", BOINC_REPLAY_VERSION),
    };
    HostFacts host = {0};
    for (HostFact fact = 0; fact < HOST_FACT_COUNT; fact++)
        if (lines[fact])
            words_add(arena, &host.facts[fact], lines[fact]);
    return host;
}

static Words or_none(Arena *arena, Words lines)
{
    return lines.count ? lines : WORDS(arena, "none");
}

void host_add_drivers(Arena *arena, Words variables, const OpenclChoice *choice, HostFacts *host)
{
    Inventory inventory = gpu_inventory(arena, &(DriverUser){.variables = variables}, choice);
    Words gpus = {0};
    FOR_EACH (gpu, inventory.gpus)
        words_format(arena, &gpus, "%s%s%s", gpu->name, *gpu->driver_version ? ", driver " : "",
                     gpu->driver_version);
    host->facts[HOST_GPUS] = or_none(arena, gpus);
    host->facts[HOST_DRIVERS] = or_none(arena, inventory_lines(arena, &inventory));
}

void host_complete(Arena *arena, HostFacts *host)
{
    HostFacts now = this_host(arena);
    if (!host->facts[HOST_GPUS].count || !host->facts[HOST_DRIVERS].count)
        host_add_drivers(arena, (Words){0}, NULL, &now);
    for (HostFact fact = 0; fact < HOST_FACT_COUNT; fact++) {
        if (host->facts[fact].count)
            continue;
        host->facts[fact] = now.facts[fact];
        host->is_learnt_later[fact] = true;
    }
}
