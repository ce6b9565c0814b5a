#include "driver/installed.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/path.h"
#include "base/variables.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define SYSTEM_FOLDER "/etc/OpenCL/vendors"

Driver opencl_driver_of_library(const char *library)
{
    return (Driver){.api = API_OPENCL, .library = library};
}

Words icd_files_in(Arena *arena, const char *folder)
{
    Words paths = {0};
    FOR_EACH (name, directory_names(arena, folder))
        if (ends_with(*name, ICD_SUFFIX) && !is_desktop_clutter(*name))
            words_add(arena, &paths, path_join(arena, folder, *name));
    return paths;
}

/* A loader takes the first line as it stands, so a carriage return becomes part of the name. */
static Driver driver_of_icd(Arena *arena, const char *path)
{
    const char *text = file_head(arena, path, PATH_MAX);
    const char *line = text_slice(arena, text, strcspn(text, "\n")), *fault = NULL;
    Driver driver = opencl_driver_of_library(text_trim(arena, line));
    driver.icd = path;
    if (access(path, R_OK) != 0)
        fault = text_format(arena, "cannot be read: %s", strerror(errno));
    else if (!*driver.library)
        fault = "names no library";
    else if (!text_equal(line, driver.library) || !is_plain_ascii(text_slice(arena, line, 1)))
        fault = "has a blank, a byte-order mark or a Windows line end beside the library's name";
    if (fault) {
        driver.state = DRIVER_DOES_NOT_LOAD;
        driver.problem = text_format(arena, "does not load: %s %s", path, fault);
        driver.remedy = "Make that a file that all may read, with just the name of the driver's "
                        "library, or remove it.";
    }
    return driver;
}

static Drivers drivers_in(Arena *arena, const char *folder)
{
    Drivers drivers = {0};
    FOR_EACH (path, icd_files_in(arena, folder))
        *LIST_ADD(arena, &drivers) = driver_of_icd(arena, path_absolute(arena, *path));
    return drivers;
}

Drivers system_opencl_drivers(Arena *arena)
{
    return drivers_in(arena, SYSTEM_FOLDER);
}

/* Khronos's loader takes only a folder from OCL_ICD_VENDORS, and ocl-icd also a file. */
static Drivers drivers_of_vendors(Arena *arena, Words variables)
{
    const char *folder = variable_value(variables, "OPENCL_VENDOR_PATH");
    const char *given = variable_value(variables, "OCL_ICD_VENDORS");
    folder = is_empty(folder) ? SYSTEM_FOLDER : folder;
    if (is_empty(given) || is_directory(given))
        return drivers_in(arena, is_empty(given) ? folder : given);
    if (!strchr(given, '/') && is_file(path_join(arena, folder, given)))
        given = path_join(arena, folder, given);
    Drivers drivers = {0};
    *LIST_ADD(arena, &drivers) = ends_with(given, ICD_SUFFIX) ? driver_of_icd(arena, given)
                                                              : opencl_driver_of_library(given);
    return drivers;
}

Drivers installed_opencl_drivers(Arena *arena, Words variables)
{
    Drivers drivers = drivers_of_vendors(arena, variables);
    const char *more = variable_value(variables, "OCL_ICD_FILENAMES");
    FOR_EACH (library, text_split(arena, more ? more : "", ":")) {
        bool is_new = true;
        FOR_EACH (driver, drivers)
            is_new &= !text_equal(driver->library, *library);
        if (is_new)
            *LIST_ADD(arena, &drivers) = opencl_driver_of_library(*library);
    }
    return drivers;
}
