/* Records how programs are made, and the binaries that the app takes from them. */
#include "probe/opencl/record/objects.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SAVED_PROGRAMS = 64, MOST_DEVICES = 64 };

/* Before the window, a program whose binary was taken is kept, since a later one may be made from
 * that binary. */
static Object *saved_programs[MOST_SAVED_PROGRAMS];
static size_t saved_count;

static size_t length_of(const char **texts, Sizes lengths, cl_uint index)
{
    return lengths && lengths[index] ? lengths[index] : strlen(texts[index]);
}

static char *join_source(cl_uint count, const char **texts, Sizes lengths, size_t *size)
{
    for (cl_uint i = 0; i < count; i++) {
        if (!texts || !texts[i])
            return NULL;
        *size += length_of(texts, lengths, i);
    }
    char *source = count ? calloc(*size + 1, 1) : NULL, *end = source;
    for (cl_uint i = 0; source && i < count; i++)
        end = mempcpy(end, texts[i], length_of(texts, lengths, i));
    return source;
}

static Object *define_program(cl_context handle, EntryType type, const void *code, size_t size)
{
    Object *context = code ? object_of(handle, OBJECT_CONTEXT) : NULL;
    Object *program = context ? object_new(OBJECT_PROGRAM, context) : NULL;
    if (program)
        define(program, (Outgoing){.fields.type = type, .data = code, .data_size = size},
               (Parts){0});
    return program;
}

static Object *begin_source(cl_context context, cl_uint count, const char **texts, Sizes lengths)
{
    SCOPED_LOCK(is_locked);
    size_t size = 0;
    char *source = is_locked ? join_source(count, texts, lengths, &size) : NULL;
    Object *program = define_program(context, ENTRY_SOURCE, source, size);
    if (program)
        program->program.source = source;
    else
        free(source);
    return program;
}

static cl_program load_source(cl_context context, cl_uint count, const char **texts, Sizes lengths,
                              cl_int *status)
{
    NEEDS_STATUS(status);
    Object *program = begin_source(context, count, texts, lengths);
    return creation_returned(
        program, onward.clCreateProgramWithSource(context, count, texts, lengths, status), status,
        "clCreateProgramWithSource");
}

static Object *begin_binary(cl_context context, const void *binary, size_t size)
{
    SCOPED_LOCK(is_locked);
    return is_locked ? define_program(context, ENTRY_BINARY, binary, size) : NULL;
}

static cl_program load_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                              Sizes lengths, const unsigned char **binaries, cl_int *statuses,
                              cl_int *status)
{
    NEEDS_STATUS(status);
    Object *program =
        count && lengths && binaries ? begin_binary(context, *binaries, *lengths) : NULL;
    return creation_returned(program,
                             onward.clCreateProgramWithBinary(context, count, devices, lengths,
                                                              binaries, statuses, status),
                             status, "clCreateProgramWithBinary");
}

static void binary_taken(cl_program handle, const void *binary)
{
    size_t sizes[MOST_DEVICES] = {0};
    direct.clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL);
    SCOPED_LOCK(is_locked);
    Object *program = is_locked && *sizes ? object_of(handle, OBJECT_PROGRAM) : NULL;
    if (!program || (program->program.is_binary_sent && !session.is_in_window))
        return;
    program->program.is_binary_sent = true;
    define(program,
           (Outgoing){.fields.type = ENTRY_BINARY_TAKEN, .data = binary, .data_size = *sizes},
           (Parts){0});
    if (session.is_in_window)
        return;
    Object **place = &saved_programs[saved_count++ % MOST_SAVED_PROGRAMS];
    object_hold(program);
    object_let_go(*place);
    *place = program;
}

static cl_int get_program_info(cl_program program, cl_program_info name, size_t size, void *value,
                               size_t *size_needed)
{
    cl_int status = onward.clGetProgramInfo(program, name, size, value, size_needed);
    if (status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value && size >= sizeof(void *) &&
        *(void **)value)
        binary_taken(program, *(void **)value);
    return status;
}

void let_go_of_saved_programs(void)
{
    FOR_EACH_ROW (program, saved_programs) {
        object_let_go(*program);
        *program = NULL;
    }
}

void forget_saved_programs(void)
{
    memset(saved_programs, 0, sizeof saved_programs);
}

void record_programs(cl_icd_dispatch *table)
{
    REPLACE(table, clCreateProgramWithSource, load_source);
    REPLACE(table, clCreateProgramWithBinary, load_binary);
    REPLACE(table, clGetProgramInfo, get_program_info);
}
