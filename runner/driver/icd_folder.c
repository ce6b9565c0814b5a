#include "driver/icd_folder.h"

#include "base/mapped.h"
#include "base/variables.h"
#include "base/write.h"
#include "driver/installed.h"

bool loader_obeys_variables(const char *path)
{
    AUTO_UNMAP MappedFile file = file_map(path);
    return mapped_holds_any(file, "OCL_ICD_VENDORS|OPENCL_VENDOR_PATH");
}

static bool write_icd_files(Arena *arena, const OpenclChoice *choice, const char *folder,
                            Error *error)
{
    if (!make_directories(folder, 0777, error))
        return false;
    for (size_t i = 0; i < choice->drivers.count; i++)
        if (!file_write(text_format(arena, "%s/%zu" ICD_SUFFIX, folder, i + 1),
                        text_format(arena, "%s\n", choice->drivers.items[i].library), 0666, error))
            return false;
    return true;
}

/* ocl-icd and Khronos's loader read the first, and AMD's the second. Some versions put no slash
 * between the folder and a file's name. Khronos's also loads all that the third names. */
static void put_variables(Arena *arena, const char *folder, Words *variables)
{
    variables_put(arena, variables, text_format(arena, "OCL_ICD_VENDORS=%s/", folder));
    variables_put(arena, variables, text_format(arena, "OPENCL_VENDOR_PATH=%s/", folder));
    variables_put(arena, variables, "OCL_ICD_FILENAMES=");
}

bool icd_folder_write(Arena *arena, const OpenclChoice *choice, const char *folder,
                      Words *variables, Error *error)
{
    put_variables(arena, folder, variables);
    return write_icd_files(arena, choice, folder, error);
}
