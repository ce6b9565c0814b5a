/* Tells a call that this device merely cannot serve from one that goes wrong. */
#include "player/program/opencl/opencl.h"

#include <ctype.h>
#include <string.h>

/* These are in the build log of source that was written for another device. */
static const struct {
    const char *log, *lack;
} foreign_source[] = {
    {"*'asm'*|*inline asm*|*in asm*|*inline assembly*|*asm constraint*|*asm operand*|*unknown "
     "register "
     "name*",
     "cannot build a kernel's assembly, which is for another device"},
    {"*__builtin_amdgcn_*|*__nvvm_*|*'amd_[a-z]*|*'intel_sub_group*",
     "lacks another vendor's built-in function"},
    {"*too much shared data*|*local memory*exceed*|*local memory limit*",
     "has too little local memory for a kernel"},
    {"*-cl-std*|*OpenCL C version*|*does not support*OpenCL C*",
     "lacks the program's OpenCL C version"},
};

static bool has_extension(Arena *arena, const Device *device, const char *name)
{
    return strstr(device->extensions, text_format(arena, " %s ", name));
}

/* Gives an extension that the text names and the device lacks, or NULL. */
static const char *lacking_extension(Arena *arena, const Device *device, const char *text)
{
    for (const char *at = text; (at = strstr(at, "cl_")); at++) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] == '_')
            length++;
        const char *name = text_slice(arena, at, length);
        if (matches_any("cl_khr_*|cl_ext_*|cl_amd_*|cl_nv_*|cl_intel_*|cl_arm_*", name) &&
            !has_extension(arena, device, name))
            return name;
    }
    return NULL;
}

static const char *lack_for_build(BackEnd *cl, const Device *device, const ProgramState *program,
                                  cl_int status)
{
    Arena *arena = cl->play->arena;
    const char *log = cl->build_log, *source = program ? program_all_source(arena, program) : "";
    if (status == CL_COMPILER_NOT_AVAILABLE || status == CL_LINKER_NOT_AVAILABLE)
        return "has no compiler";
    if (!has_extension(arena, device, "cl_khr_fp64") &&
        (matches_any("*double*|*fp64*", log) ||
         (device->is_other_model && strstr(source, "double"))))
        return "lacks double precision, which a program needs";
    if (device->is_recorded_one)
        return NULL;
    if (program && program_behind(program)->binary.size)
        return "does not take the app's binary, and the recording lacks its source";
    if (!device->is_recorded_platform &&
        (status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS ||
         status == CL_INVALID_LINKER_OPTIONS))
        return text_format(arena, "does not take the build options \"%s\"",
                           program ? program->options : "");
    if (device->is_recorded_platform && !device->is_other_model)
        return NULL;
    FOR_EACH_ROW (row, foreign_source)
        if (matches_any(row->log, log))
            return row->lack;
    const char *extension = lacking_extension(arena, device, log);
    return extension ? text_format(arena, "lacks the extension %s", extension) : NULL;
}

static const char *lack_for_launch(BackEnd *cl, Object *kernel, const WorkRange *range)
{
    Arena *arena = cl->play->arena;
    uint64_t items = 1;
    for (size_t i = 0; i < range->dimensions && i < 3; i++)
        items *= range->local[i];
    cl->exceeds_limit =
        items > kernel->accepted_group_items && exceeds_group_limits(cl, kernel, range);
    if (cl->exceeds_limit)
        return text_format(arena, "cannot run kernel %s in work-groups of %s (at most %s)",
                           state_kernel(cl->play->state, kernel->id)->name,
                           count_text(arena, items), count_text(arena, kernel->most_group_items));
    return kernel->context->device.is_other_model && has_unequal_groups(range)
               ? "cannot run work-groups of unequal sizes"
               : NULL;
}

static const char *lack_of_memory(BackEnd *cl, const Device *device, cl_int status)
{
    const Object *refused = cl->refused_buffer;
    if ((cl->exceeds_limit = refused && refused->size > device->most_buffer_bytes))
        return text_format(cl->play->arena, "allows no buffer of %s bytes (at most %s)",
                           count_text(cl->play->arena, refused->size),
                           count_text(cl->play->arena, device->most_buffer_bytes));
    uint64_t needed = cl->buffer_bytes + (refused ? refused->size : 0);
    cl->exceeds_limit = needed > device->memory_bytes / 2;
    /* Other programs can hold any part of a card's memory, so a refusal is believed. */
    return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
                   (status == CL_OUT_OF_RESOURCES && cl->exceeds_limit)
               ? text_format(cl->play->arena, "has no memory left, with %s bytes in buffers",
                             count_text(cl->play->arena, needed))
               : NULL;
}

static const char *lack_for_entry(BackEnd *cl, const Device *device, const Entry *entry,
                                  cl_int status)
{
    const EntryFields *fields = &entry->fields;
    const RecordingState *state = cl->play->state;
    if (fields->type == ENTRY_LAUNCH)
        return lack_for_launch(cl, object_find(cl, fields->object, ENTRY_KERNEL), &fields->range);
    if (fields->type == ENTRY_KERNEL && status == CL_INVALID_KERNEL_NAME && device->is_other_model)
        return text_format(cl->play->arena, "builds the source without kernel %s", entry->text);
    if (fields->type == ENTRY_KERNEL)
        return lack_for_build(cl, device, state_program(state, fields->parent), status);
    return is_about_program(fields->type)
               ? lack_for_build(cl, device, state_program(state, fields->object), status)
               : NULL;
}

const char *lack_behind(BackEnd *cl, const Entry *entry, cl_int status)
{
    const Device *device = &cl->last_device;
    const char *lack = lack_of_memory(cl, device, status);
    if (!lack && entry)
        lack = lack_for_entry(cl, device, entry, status);
    return lack ? text_format(cl->play->arena, "%s %s", device->name, lack) : NULL;
}
