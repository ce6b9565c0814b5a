#include "reproducer/fixed_text/declarations.h"

/* ---- Errors and files ---- */

cl_int status;

static const char *error_name(cl_int error)
{
#define NAME(code)                                                                                 \
    case code:                                                                                     \
        return #code
    switch (error) {
        NAME(CL_DEVICE_NOT_AVAILABLE);
        NAME(CL_COMPILER_NOT_AVAILABLE);
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME(CL_OUT_OF_RESOURCES);
        NAME(CL_OUT_OF_HOST_MEMORY);
        NAME(CL_BUILD_PROGRAM_FAILURE);
        NAME(CL_COMPILE_PROGRAM_FAILURE);
        NAME(CL_LINK_PROGRAM_FAILURE);
        NAME(CL_INVALID_VALUE);
        NAME(CL_INVALID_COMMAND_QUEUE);
        NAME(CL_INVALID_BINARY);
        NAME(CL_INVALID_BUILD_OPTIONS);
        NAME(CL_INVALID_KERNEL_NAME);
        NAME(CL_INVALID_ARG_INDEX);
        NAME(CL_INVALID_ARG_VALUE);
        NAME(CL_INVALID_ARG_SIZE);
        NAME(CL_INVALID_KERNEL_ARGS);
        NAME(CL_INVALID_WORK_GROUP_SIZE);
        NAME(CL_INVALID_WORK_ITEM_SIZE);
        NAME(CL_INVALID_BUFFER_SIZE);
    default:
        return "see CL/cl.h";
    }
}

void check(cl_int result, const char *call)
{
    allow_time(1);
    if (result == CL_SUCCESS)
        return;
    printf("%.*s failed with %d (%s)\n", (int)strcspn(call, "("), call, result, error_name(result));
    finish(FAILED);
}

unsigned char *read_data(DataFile file, size_t size)
{
    size_t found;
    unsigned char *stored = read_file(file.path, &found);
    if (found != file.size || found > size) {
        printf("%s has %zu bytes, and should have %zu.\n", file.path, found, file.size);
        finish(COULD_NOT_TRY);
    }
    if (found == size)
        return stored;
    unsigned char *bytes = memcpy(allocate(size), stored, found);
    free(stored);
    return bytes;
}
