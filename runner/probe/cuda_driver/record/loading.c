/* Keeps the image of each module and library that the app loads. */
#include "probe/cuda_driver/record/modules.h"

#include <stdio.h>
#include <sys/stat.h>

/* These options bind names to the app's own memory, or change the arithmetic of linked code. */
enum { FIRST_MEANINGFUL_OPTION = 17, LAST_MEANINGFUL_OPTION = 24 };
/* The zeros end a PTX file, and leave room for any header that is looked for in a short file. */
enum { ZEROS_AFTER_FILE = 64 };

static void check_options(const DriverCall *call, Word options, Word count)
{
    const CUjit_option *given = options.pointer;
    for (unsigned i = 0; i < count.count; i++)
        if (given[i] >= FIRST_MEANINGFUL_OPTION && given[i] <= LAST_MEANINGFUL_OPTION)
            note_lacking(call, "options of the compiler that change what a module means");
}

static void add_loaded(const DriverCall *call, Module module, bool is_library)
{
    module.handle = RESULT_OF(call, void *);
    module.context = is_library ? NULL : calling_context();
    if ((!is_library && !module.context) || !add_module(module))
        free(module.own_bytes);
}

static void add_from_memory(const DriverCall *call, bool is_library, bool is_preserved)
{
    Module module = {0};
    module.bytes = image_extent(call->words[1].pointer, &module.size);
    if (module.bytes && !is_preserved)
        module.bytes = module.own_bytes = copy_of(module.bytes, module.size);
    add_loaded(call, module, is_library);
}

static char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    struct stat status;
    *size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = *size ? new_memory(*size + ZEROS_AFTER_FILE) : NULL;
    if (bytes && fread(bytes, 1, *size, file) != *size) {
        free(bytes);
        bytes = NULL;
    }
    fclose(file);
    return bytes;
}

static void add_from_file(const DriverCall *call, bool is_library)
{
    size_t file_size = 0;
    Module module = {.own_bytes = read_file(call->words[1].pointer, &file_size)};
    if (module.own_bytes && image_extent(module.own_bytes, &module.size) == module.own_bytes &&
        module.size <= file_size + 1)
        module.bytes = module.own_bytes;
    add_loaded(call, module, is_library);
}

AFTER_SUCCESS(load_module)
{
    add_from_memory(call, false, false);
}

AFTER_SUCCESS(load_module_with_options)
{
    check_options(call, call->words[3], call->words[2]);
    add_from_memory(call, false, false);
}

AFTER_SUCCESS(load_module_file)
{
    add_from_file(call, false);
}

AFTER_SUCCESS(load_library)
{
    const CUlibraryOption *options = call->words[5].pointer;
    void *const *values = call->words[6].pointer;
    bool is_preserved = false;
    for (unsigned i = 0; values && i < call->words[7].count; i++)
        is_preserved |= options[i] == CU_LIBRARY_BINARY_IS_PRESERVED && values[i];
    check_options(call, call->words[2], call->words[4]);
    add_from_memory(call, true, is_preserved);
}

AFTER_SUCCESS(load_library_file)
{
    check_options(call, call->words[2], call->words[4]);
    add_from_file(call, true);
}
