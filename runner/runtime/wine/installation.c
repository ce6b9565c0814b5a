/* Finds the Wine on this host, and says what it lacks. */
#include "runtime/wine/wine.h"

#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>

/* Where `wine` is a script, this gives the loader behind it, since a debugger cannot start a
 * script. */
const char *find_wine(Arena *arena, bool for_32_bits)
{
    const char *chosen = getenv("WINELOADER");
    if (!is_empty(chosen))
        return path_of_command(arena, chosen);
    const char *command = path_of_command(arena, for_32_bits ? "wine" : "wine64");
    command = command ? command : path_of_command(arena, "wine");
    if (!command || !starts_with(file_head(arena, command, 2), "#!"))
        return command;
    const char *bin = path_directory(arena, path_real(arena, command));
    const char *loader =
        path_of_command(arena, text_format(arena, "%s/lib/wine/%s", path_directory(arena, bin),
                                           for_32_bits ? "wine" : "wine64"));
    return loader ? loader : command;
}

const char *wine_dll_directory(Arena *arena, bool for_32_bits)
{
    static const char *const places[] = {"../lib*/wine", "../lib*/*/wine", "../*/wine", "."};
    const char *loader = find_wine(arena, for_32_bits);
    FOR_EACH_ROW (place, places) {
        if (!loader)
            break;
        Words found = paths_matching(
            arena, text_format(arena, "%s/%s/%s-windows/ntdll.dll",
                               glob_escape(arena, path_directory(arena, path_real(arena, loader))),
                               *place, for_32_bits ? "i386" : "x86_64"));
        if (found.count)
            return path_real(arena, path_directory(arena, found.items[0]));
    }
    return NULL;
}

const char *find_bridge(Arena *arena, bool for_32_bits)
{
    const char *path = installed_file(arena, for_32_bits ? "bridge-i686.exe" : "bridge-x86_64.exe");
    return is_file(path) ? path : NULL;
}

void wine_check_program(Arena *arena, Description *description)
{
    if (description->facts.format != BINARY_PE)
        return;
    bool is_32_bits = text_equal(description->facts.architecture, "x86");
    const char *own = wine_dll_directory(arena, is_32_bits),
               *beside = path_directory(arena, description->path);
    if (!find_wine(arena, is_32_bits))
        description->obstacle = "there is no Wine; install " WINE_PACKAGES;
    else if (!own && is_32_bits && wine_dll_directory(arena, false))
        description->obstacle = "Wine lacks its 32-bit half; " WINE32_REMEDY;
    FOR_EACH (name, description->facts.needed)
        if (own && !matches_any("api-ms-*|ext-ms-*", text_lower(arena, *name)) &&
            !is_file(path_in_any_case(arena, own, *name)) &&
            !is_file(path_in_any_case(arena, beside, *name)))
            words_add(arena, &description->missing, *name);
}

void wine_list_parts(Arena *arena, HostParts *parts)
{
    const char *dlls = wine_dll_directory(arena, true);
    const HostPart needed[] = {
        {"Wine", find_wine(arena, false), "Windows apps cannot start", "install " WINE_PACKAGES},
        {"Wine, 32-bit", dlls ? path_join(arena, dlls, "ntdll.dll") : NULL,
         "32-bit Windows apps cannot start", WINE32_REMEDY},
        {"Wine bridge", find_bridge(arena, false), "Windows apps run standalone",
         "install gcc-mingw-w64-x86-64-win32 and build again"}};
    FOR_EACH_ROW (part, needed)
        *LIST_ADD(arena, parts) = *part;
}
