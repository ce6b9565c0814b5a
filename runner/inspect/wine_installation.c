#include "inspect/wine_installation.h"

#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>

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
