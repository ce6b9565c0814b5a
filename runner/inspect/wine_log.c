#include "inspect/wine_log.h"

#include "base/lines.h"

typedef struct {
    Arena *arena;
    WineLog log;
} Scan;

static void visit(void *context, const char *line)
{
    SCOPED_ARENA(scratch);
    Scan *scan = context;
    if (!scan->log.crash_line &&
        matches_any("*wine: Unhandled *|*wine: Call from * to unimplemented function *|*wine: "
                    "Assertion failed*|*wine: Unimplemented function *",
                    line))
        scan->log.crash_line =
            text_trim(scan->arena, text_replace(&scratch, line, ", starting debugger...", ""));
    const char *name = matches_any("*:import_dll Library * not found", line)
                           ? text_between(&scratch, line, "Library ", " (")
                           : NULL;
    if (name && scan->log.missing_dlls.count < 20 && !words_contain(scan->log.missing_dlls, name))
        words_add(scan->arena, &scan->log.missing_dlls, text_copy(scan->arena, name));
}

WineLog wine_log_read(Arena *arena, const char *path)
{
    Scan scan = {.arena = arena};
    for_each_line(path, 0, visit, &scan);
    return scan.log;
}
