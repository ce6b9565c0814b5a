#include "inspect/memory.h"

#include "base/file.h"
#include "base/path.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Gives INFINITY if the file has no such number. */
static double number_after(Arena *arena, const char *directory, const char *name, const char *label)
{
    const char *at = strstr(file_head(arena, path_join(arena, directory, name), 8192), label);
    char *end = NULL;
    double number = at ? strtod(at + strlen(label), &end) : 0;
    return at && end != at + strlen(label) ? number : INFINITY;
}

double available_memory(void)
{
    SCOPED_ARENA(scratch);
    double bytes = 1024 * number_after(&scratch, "/proc", "meminfo", "MemAvailable:");
    const char *group =
        text_between(&scratch, file_head(&scratch, "/proc/self/cgroup", 8192), "0::", "\n");
    for (bool more = group; more; group = path_directory(&scratch, group)) {
        const char *directory = text_format(&scratch, "/sys/fs/cgroup%s", group);
        double limit = number_after(&scratch, directory, "memory.max", "");
        double used = number_after(&scratch, directory, "memory.stat", "anon ");
        if (isfinite(limit) && isfinite(used))
            bytes = fmin(bytes, limit - used);
        more = *group == '/' && group[1];
    }
    return bytes;
}

long available_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
}
