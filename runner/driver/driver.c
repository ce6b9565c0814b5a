#include "driver/driver.h"

#include "base/escape.h"
#include "base/path.h"

#include <string.h>

/* These drivers list no device until they are told to. */
static const struct {
    const char *platform, *hint;
} device_hints[] = {
    {"rusticl", "Add --env RUSTICL_ENABLE=llvmpipe for the processor, or in its place radeonsi for "
                "AMD or iris for Intel."},
};

const char *driver_name(const Driver *driver)
{
    if (driver->platforms.count && !driver->is_loader && *driver->platforms.items[0].name)
        return driver->platforms.items[0].name;
    return path_name(*driver->library || !driver->icd ? driver->library : driver->icd);
}

const char *driver_title(Arena *arena, const Driver *driver)
{
    return text_format(arena, "the %s %s %s", driver->api, driver->is_loader ? "loader" : "driver",
                       driver_name(driver));
}

const char *driver_problem_text(Arena *arena, const Driver *driver)
{
    return text_format(arena, "%s %s", driver_title(arena, driver), driver->problem);
}

const char *driver_device_hint(const Driver *driver)
{
    FOR_EACH (platform, driver->platforms) {
        FOR_EACH_ROW (row, device_hints)
            if (!platform->devices.count && text_equal(platform->name, row->platform))
                return row->hint;
    }
    return NULL;
}

static void mark_unloadable(Arena *arena, Driver *driver, const char *reason, const char *remedy)
{
    driver->state = DRIVER_DOES_NOT_LOAD;
    driver->problem = text_format(arena, "does not load: %s", reason);
    driver->remedy = remedy;
}

void driver_examine_files(Arena *arena, const LibrarySearch *search, Driver *driver)
{
    if (driver->problem)
        return;
    Plugin plugin = find_plugin(arena, search, driver->library);
    BinaryFacts program = binary_facts(arena, search->program);
    driver->path = plugin.path;
    if (plugin.other_architecture)
        mark_unloadable(
            arena, driver,
            text_format(arena, "it was built for %s, and the program for %s",
                        plugin.other_architecture, program.architecture),
            text_format(arena, "Install the driver's package for %s.", program.architecture));
    else if (!plugin.path && (driver->is_loader || !text_equal(driver->api, API_OPENCL)))
        driver->state = DRIVER_ABSENT;
    else if (!plugin.path)
        mark_unloadable(arena, driver,
                        text_format(arena,
                                    *driver->library == '/' && path_exists(driver->library)
                                        ? "%s cannot be read as a library"
                                        : "there is no library %s",
                                    driver->library),
                        "Install the driver again.");
    else if (plugin.missing.count)
        mark_unloadable(arena, driver,
                        text_format(arena, "it needs %s", words_join(arena, plugin.missing, ", ")),
                        "Install what it needs, or a driver that was built for this system.");
}

/* A library that the problem does not name is only a suspect, and only if a symbol is missing. */
void driver_blame_hidden_library(Arena *arena, const LibrarySearch *search, Driver *driver)
{
    if (!driver->problem || !driver->path)
        return;
    FOR_EACH (hidden, find_plugin(arena, search, driver->path).hidden) {
        bool is_named = strstr(driver->problem, hidden->name);
        if (!is_named && !strstr(driver->problem, "undefined symbol"))
            continue;
        driver->remedy = text_format(
            arena,
            "The app's %s hides the one that the driver needs. To use that one, add --env %s",
            hidden->name,
            shell_quote(arena,
                        text_format(arena, "LD_PRELOAD=%s", path_real(arena, hidden->usual_path))));
        if (is_named)
            return;
    }
}
