#include "driver/choice.h"

#include "base/decode.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/variables.h"
#include "driver/installed.h"
#include "driver/survey.h"

#include <limits.h>
#include <string.h>

#define OPTION "--opencl-driver: "

/* These drivers are often installed without an .icd file: Oclgrind always, and NVIDIA's in a
 * container. */
static const char *const unlisted_drivers[] = {"/usr/lib/oclgrind/liboclgrind-rt-icd.so",
                                               "/usr/local/lib/liboclgrind-rt-icd.so",
                                               "liboclgrind-rt-icd.so", "libnvidia-opencl.so.1"};

static bool add_library(Arena *arena, const char *path, const char *icd, Drivers *drivers,
                        Error *error)
{
    AUTO_UNMAP MappedFile file = file_map(path);
    if (starts_with(path_name(path), "libOpenCL.") && mapped_holds_any(file, "OpenCL/vendors"))
        return FAIL(error, CAUSE_BAD_INPUT,
                    OPTION
                    "%s is an OpenCL loader, and no driver; `boinc-replay doctor` lists those",
                    path);
    Driver *driver = LIST_ADD(arena, drivers);
    *driver = opencl_driver_of_library(path);
    driver->icd = icd;
    return true;
}

/* The run gets a clean copy, so the file may be as any editor saved it. A library that lies beside
 * it is the one that it means. */
static bool add_icd(Arena *arena, const char *path, Drivers *drivers, Error *error)
{
    Buffer text = {0};
    if (!read_text_file(arena, path, 1 << 16, &text, error))
        return false;
    Words lines = text_split(arena, text_trim(arena, buffer_text(&text)), "\r\n");
    const char *library = lines.count ? text_trim(arena, lines.items[0]) : "";
    if (!*library || strlen(library) >= PATH_MAX)
        return FAIL(error, CAUSE_BAD_INPUT,
                    OPTION "%s names no library; an .icd file holds one line, such as libpocl.so.2",
                    path);
    path = path_absolute(arena, path);
    const char *beside = path_join(arena, path_directory(arena, path), library);
    return add_library(arena, *library != '/' && is_file(beside) ? beside : library, path, drivers,
                       error);
}

static bool add_folder(Arena *arena, const char *folder, Drivers *drivers, Error *error)
{
    FOR_EACH (path, icd_files_in(arena, folder))
        if (!add_icd(arena, *path, drivers, error))
            return false;
    return drivers->count ||
           FAIL(error, CAUSE_BAD_INPUT, OPTION "the folder %s holds no .icd file", folder);
}

static bool add_path(Arena *arena, const char *path, Drivers *drivers, Error *error)
{
    if (is_directory(path))
        return add_folder(arena, path, drivers, error);
    if (!is_file(path))
        return FAIL(error, CAUSE_MISSING_INPUT, OPTION "there is no file or folder %s", path);
    if (binary_facts(arena, path).format == BINARY_ELF)
        return add_library(arena, path_absolute(arena, path), NULL, drivers, error);
    if (strcasestr(path_name(path), ICD_SUFFIX))
        return add_icd(arena, path, drivers, error);
    return FAIL(error, CAUSE_BAD_INPUT, OPTION "%s is neither an .icd file nor a Linux library",
                path);
}

/* A file or folder that merely happens to have a driver's name is not meant. */
static bool is_path(Arena *arena, const char *given)
{
    return strchr(given, '/') || icd_files_in(arena, given).count ||
           (is_file(given) && (strcasestr(given, ICD_SUFFIX) || strstr(given, ".so")));
}

/* Two .icd files often name one library, which is one driver. */
static void add_once(Arena *arena, const LibrarySearch *search, Driver driver, bool must_exist,
                     Drivers *drivers)
{
    const char *path = *driver.library ? find_library(arena, search, driver.library) : NULL;
    FOR_EACH (earlier, *drivers)
        if (path && earlier->path && same_file(path, earlier->path))
            return;
    if (*driver.library && (path || !must_exist))
        *LIST_ADD(arena, drivers) =
            (Driver){.api = driver.api, .icd = driver.icd, .library = driver.library, .path = path};
}

static Drivers known_drivers(Arena *arena, const char *given, Words variables)
{
    LibrarySearch search = {"/proc/self/exe", ".", variable_value(variables, "LD_LIBRARY_PATH")};
    Drivers drivers = {0};
    FOR_EACH (driver, installed_opencl_drivers(arena, variables))
        add_once(arena, &search, *driver, false, &drivers);
    FOR_EACH_ROW (library, unlisted_drivers)
        add_once(arena, &search, opencl_driver_of_library(*library), true, &drivers);
    if (strstr(given, ".so") && !starts_with(given, "libOpenCL."))
        add_once(arena, &search, opencl_driver_of_library(given), true, &drivers);
    return drivers;
}

static Words names_of(Arena *arena, const Driver *driver)
{
    Words names = WORDS(arena, path_name(driver->library));
    if (driver->icd) {
        words_add(arena, &names, path_name(driver->icd));
        words_add(arena, &names, text_replace(arena, path_name(driver->icd), ICD_SUFFIX, ""));
    }
    FOR_EACH (platform, driver->platforms)
        words_add(arena, &names, platform->name);
    return names;
}

static Drivers drivers_named(Arena *arena, Drivers drivers, const char *given, bool whole)
{
    Drivers found = {0};
    FOR_EACH (driver, drivers) {
        bool fits = false;
        FOR_EACH (name, names_of(arena, driver))
            fits |= whole ? strcasecmp(*name, given) == 0 : strcasestr(*name, given) != NULL;
        if (fits)
            *LIST_ADD(arena, &found) = *driver;
    }
    return found;
}

static const char *list_text(Arena *arena, Drivers drivers)
{
    Words entries = {0};
    FOR_EACH (driver, drivers)
        words_format(arena, &entries, "\"%s\" (%s%s)", driver_name(driver),
                     driver->icd ? driver->icd : driver->library,
                     driver->problem ? ", broken" : "");
    return entries.count ? words_join(arena, entries, ", ") : "none";
}

/* A file's whole name settles it without asking any driver, one of which may hang. */
static bool add_named(Arena *arena, const char *given, Words variables, Drivers *drivers,
                      Error *error)
{
    Drivers known = known_drivers(arena, given, variables);
    Drivers found = drivers_named(arena, known, given, true);
    if (found.count != 1) {
        ask_drivers(arena, &(DriverUser){.variables = variables}, &known);
        found = drivers_named(arena, known, given, true);
    }
    if (!found.count)
        found = drivers_named(arena, known, given, false);
    if (found.count > 1)
        return FAIL(error, CAUSE_USAGE, OPTION "\"%s\" fits several drivers: %s", given,
                    list_text(arena, found));
    if (!found.count)
        return FAIL(error, CAUSE_MISSING_INPUT, OPTION "\"%s\" fits no driver; this host has %s",
                    given, list_text(arena, known));
    *LIST_ADD(arena, drivers) =
        (Driver){.api = API_OPENCL, .icd = found.items->icd, .library = found.items->library};
    return true;
}

bool opencl_choose(Arena *arena, const char *given, Words variables, OpenclChoice *choice,
                   Error *error)
{
    *choice = (OpenclChoice){.given = given};
    return is_path(arena, given) ? add_path(arena, given, &choice->drivers, error)
                                 : add_named(arena, given, variables, &choice->drivers, error);
}
