#include "replay/opencl_folder.h"

#include "base/path.h"
#include "base/variables.h"
#include "base/write.h"
#include "driver/icd_folder.h"

#include <string.h>

#define LIBRARY_PATH "LD_LIBRARY_PATH"
#define CANNOT_CHOOSE "--opencl-driver cannot be used with this app: "

/* The loader may be built into the program, or into one of its libraries. */
static bool has_old_loader_inside(Arena *arena, const LibrarySearch *search)
{
    Words paths = linked_libraries(arena, search);
    words_add(arena, &paths, search->program);
    FOR_EACH (path, paths) {
        AUTO_UNMAP MappedFile file = file_map(*path);
        if (!starts_with(path_name(*path), "libOpenCL.") &&
            mapped_holds_any(file, "clIcdGetPlatformIDsKHR") &&
            mapped_holds_any(file, "/etc/OpenCL/vendors") && !loader_obeys_variables(*path))
            return true;
    }
    return false;
}

/* The app's own library path comes before the host's, and may hold an old loader. */
static const char *obedient_loader(Arena *arena)
{
    LibrarySearch search = {"/proc/self/exe", ".", NULL};
    const char *path = find_library(arena, &search, OPENCL_LOADER);
    return path && loader_obeys_variables(path) ? path : NULL;
}

static bool replace_old_loader(Arena *arena, const char *folder, LibrarySearch search,
                               Words *variables, Words *warnings, Error *error)
{
    const char *old = find_library(arena, &search, OPENCL_LOADER);
    if (!old || loader_obeys_variables(old))
        return true;
    const char *ours = obedient_loader(arena), *link = path_join(arena, folder, OPENCL_LOADER);
    if (!ours)
        return FAIL(error, CAUSE_CANNOT_START,
                    CANNOT_CHOOSE "the OpenCL loader %s cannot be told which driver to load; "
                                  "install ocl-icd-libopencl1",
                    old);
    if (!make_symbolic_link(ours, link, error))
        return false;
    search.library_path = text_format(arena, "%s:%s", folder, search.library_path);
    if (!text_equal(find_library(arena, &search, OPENCL_LOADER), link))
        return FAIL(error, CAUSE_CANNOT_START,
                    CANNOT_CHOOSE "it insists on its own OpenCL loader, %s, which cannot be told "
                                  "which driver to load",
                    path_name(old));
    variables_put(arena, variables, text_format(arena, LIBRARY_PATH "=%s", search.library_path));
    words_format(
        arena, warnings,
        "the app's OpenCL loader cannot be told which driver to load, so %s took its place", ours);
    return true;
}

bool opencl_folder_prepare(Arena *arena, const OpenclChoice *choice, const char *run_directory,
                           const Slot *slot, Words *variables, Words *warnings, Error *error)
{
    const char *folder = path_join(arena, run_directory, OPENCL_DRIVER_FOLDER);
    LibrarySearch search = {slot->program, slot->directory,
                            variable_value(*variables, LIBRARY_PATH)};
    if (has_old_loader_inside(arena, &search))
        return FAIL(error, CAUSE_CANNOT_START,
                    CANNOT_CHOOSE "its built-in OpenCL loader reads only /etc/OpenCL/vendors; move "
                                  "the other drivers' files out of that folder instead");
    return icd_folder_write(arena, choice, folder, variables, error) &&
           replace_old_loader(arena, folder, search, variables, warnings, error);
}
