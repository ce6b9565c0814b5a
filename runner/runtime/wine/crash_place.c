/* Finds the module in which a Windows app crashed, from the fault's address and from Wine's log of
 * where it loaded each module. */
#include "base/lines.h"
#include "base/path.h"
#include "inspect/symbols.h"
#include "runtime/wine/wine.h"
#include "task/slot_files.h"

#include <inttypes.h>
#include <string.h>

#define AT_ADDRESS " at address "

/* A module whose file cannot be read may cover this much. */
enum { UNKNOWN_SIZE = 1 << 26 };

/* The first pattern is Wine's report, and the second that of the BOINC API's own handler. */
static uint64_t fault_address(const char *log)
{
    SCOPED_LINES(lines, log, 0);
    FOR_EACH_LINE (line, lines)
        if (matches_any("*wine: Unhandled *" AT_ADDRESS "*|Reason: * (0x*)" AT_ADDRESS "*", line))
            return strtoull(strstr(line, AT_ADDRESS) + strlen(AT_ADDRESS), NULL, 16);
    return 0;
}

/* `logged` is a Windows path with its backslashes doubled. */
static const char *linux_path(Arena *arena, const Wine *wine, const char *logged)
{
    const char *path = path_join(arena, wine->prefix, "dosdevices");
    FOR_EACH (part, text_split(arena, logged, "\\/"))
        path = path_in_any_case(arena, path, *part);
    return path;
}

/* The app's children write to the same log, and may have other modules at the same address. The
 * place is then unknown. */
static const char *place_of(Arena *arena, const Wine *wine, const char *log, uint64_t address)
{
    const char *place = NULL;
    SCOPED_LINES(lines, log, 0);
    FOR_EACH_LINE (line, lines) {
        SCOPED_ARENA(scratch);
        if (!matches_any("*:loaddll:* Loaded L\"*\" at *", line))
            continue;
        uint64_t base = strtoull(strstr(line, "\" at ") + strlen("\" at "), NULL, 16);
        const char *path = linux_path(&scratch, wine, text_between(&scratch, line, "L\"", "\""));
        uint64_t size = pe_image_size(path);
        if (address - base >= (size ? size : UNKNOWN_SIZE))
            continue;
        const char *found =
            text_format(&scratch, "%s (offset 0x%" PRIx64 ")", path_name(path), address - base);
        /* A system library only raises what its caller asked for. */
        if (!size || is_runtime_library(path_name(path)) || (place && !text_equal(place, found)))
            return NULL;
        place = place ? place : text_copy(arena, found);
    }
    return place;
}

const char *wine_crash_place(Arena *arena, const RuntimeSetup *setup, const char *log)
{
    uint64_t address = fault_address(log);
    if (!address)
        address = fault_address(slot_path(arena, setup->slot, STDERR_FILE));
    return address ? place_of(arena, setup->state, log, address) : NULL;
}
