/* Makes and builds programs. A binary is used as it is only on the driver that made it. */
#include "player/program/opencl/opencl.h"

enum { MOST_LOG_BYTES = 1 << 20, MOST_REBUILT_PROGRAMS = 1024 };

typedef LIST(cl_program) Programs;

/* This is one call of clBuildProgram, clCompileProgram or clLinkProgram. */
typedef struct {
    EntryType type;
    const Object *context;
    const ProgramState *state; /* This may be NULL for a link. */
    const char *options, *more_options;
    Programs parts; /* These are the headers, or the inputs of a link. */
    Words header_names;
} Build;

bool is_about_program(EntryType type)
{
    return type >= ENTRY_SOURCE && type <= ENTRY_LINK;
}

static void keep_log(BackEnd *cl, const Device *device, cl_program program)
{
    size_t size = 0;
    if (!program ||
        cl->api.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
        return;
    SCOPED_ARENA(scratch);
    char *log = arena_alloc(&scratch, size + 1);
    cl->api.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    cl->build_log = text_format(cl->play->arena, "%.*s", MOST_LOG_BYTES, log);
}

/* A link sets `*program`, and takes none of the options that are meant for the compiler. */
static cl_int run_build(BackEnd *cl, const Build *build, cl_program *program)
{
    SCOPED_ARENA(scratch);
    const Device *device = &build->context->device;
    const char *options = build->options;
    bool links = build->type == ENTRY_LINK;
    cl_int status = options_for_device(cl, &scratch, device, links ? NULL : build->state, &options);
    if (status || (build->type != ENTRY_BUILD &&
                   (status = need_version_1_2(cl, build->context, "separate compilation"))))
        return status;
    if (!links && !is_empty(build->more_options))
        options = text_format(&scratch, "%s %s", options, build->more_options);
    cl_uint count = (cl_uint)build->parts.count;
    if (cl->play->progress->phase == PHASE_PLAYING)
        play_enter_phase(cl->play, PHASE_BUILDING);
    cl->play->progress->steps++;
    if (links)
        *program = CALL(cl, clLinkProgram, build->context->handle, 1, &device->id, options, count,
                        build->parts.items, NULL, NULL, &status);
    else if (build->type == ENTRY_COMPILE)
        status = CALL(cl, clCompileProgram, *program, 1, &device->id, options, count,
                      build->parts.items, build->header_names.items, NULL, NULL);
    else
        status = CALL(cl, clBuildProgram, *program, 1, &device->id, options, NULL, NULL);
    if (status)
        keep_log(cl, device, *program);
    return status;
}

static cl_int from_source(BackEnd *cl, const Object *context, const char *source,
                          cl_program *program)
{
    cl_int status;
    *program = CALL(cl, clCreateProgramWithSource, context->handle, 1, &source, NULL, &status);
    return status;
}

static cl_int from_binary(BackEnd *cl, const Object *context, Bytes binary, cl_program *program)
{
    cl_int status;
    *program = CALL(cl, clCreateProgramWithBinary, context->handle, 1, &context->device.id,
                    &binary.size, &binary.start, NULL, &status);
    return status;
}

static cl_int check_binary_without_source(BackEnd *cl, const Device *device,
                                          const char *more_options)
{
    if (device->is_other_platform)
        return STOP(cl, PLAY_CANNOT,
                    "the app loaded a binary that is for %s, and the recording lacks its source; "
                    "record a run in which the app builds it",
                    recording_facts(cl->play->recording)->platform);
    return is_empty(more_options) || cl->play->progress->phase == PHASE_DESCRIBING
               ? CL_SUCCESS
               : STOP(cl, PLAY_CANNOT, "a binary without source cannot be built with %s",
                      more_options);
}

/* `budget` bounds the work that a recording with deeply nested links can ask for. */
static cl_int rebuild(BackEnd *cl, const Object *context, const ProgramState *state,
                      const char *more_options, unsigned *budget, cl_program *program)
{
    state = program_behind(state);
    if (!(*budget)--)
        return STOP(cl, PLAY_CANNOT, "a program has more than %d parts", MOST_REBUILT_PROGRAMS);
    SCOPED_ARENA(scratch);
    Build build = {state->made_by, context, state, state->options, .more_options = more_options};
    cl_int status = CL_SUCCESS;
    *program = NULL;
    if (state->source)
        status = from_source(cl, context, state->source, program);
    else if (state->made_by != ENTRY_LINK &&
             !(status = check_binary_without_source(cl, &context->device, more_options)))
        status = from_binary(cl, context, state->binary, program);
    for (size_t i = 0; !status && i < state->parts.count; i++) {
        const ProgramPart *part = &state->parts.items[i];
        cl_program *made = LIST_ADD(&scratch, &build.parts);
        status = !part->name
                     ? rebuild(cl, context, part->program, more_options, budget, made)
                     : from_source(cl, context, part->program->source ? part->program->source : "",
                                   made);
        if (part->name)
            words_add(&scratch, &build.header_names, part->name);
    }
    if (!status && state->made_by)
        status = run_build(cl, &build, program);
    FOR_EACH (part, build.parts)
        if (*part)
            cl->api.clReleaseProgram(*part);
    return status;
}

cl_int rebuild_program(BackEnd *cl, const Object *context, const ProgramState *state,
                       const char *more_options, cl_program *program)
{
    return rebuild(cl, context, state, more_options, &(unsigned){MOST_REBUILT_PROGRAMS}, program);
}

cl_int realise_program(BackEnd *cl, Object *program)
{
    if (program->handle)
        return CL_SUCCESS;
    cl_program made = NULL;
    cl_int status =
        rebuild_program(cl, program->context, state_program(cl->play->state, program->id),
                        cl->play->options.more_build_options, &made);
    if (!status)
        program->handle = made;
    return status;
}

cl_int make_program(BackEnd *cl, const Entry *entry)
{
    Object *context;
    AUTO_FREE void *data = NULL;
    cl_int status = object_get(cl, entry->fields.parent, ENTRY_CONTEXT, &context);
    if (status || !play_unpack(cl->play, entry->data, &data))
        return STOPPED;
    const ProgramState *state = state_program(cl->play->state, entry->fields.object);
    const char *more_options = cl->play->options.more_build_options;
    bool has_origin = state && state->origin;
    cl_program program = NULL;
    if (entry->fields.type == ENTRY_SOURCE)
        status = from_source(cl, context, data, &program);
    else if (has_origin && (!context->device.is_recorded_one || !is_empty(more_options)))
        play_remark(cl->play,
                    "a program that the app loaded as a binary was built from its source");
    else if (entry->status && !context->device.is_recorded_platform)
        status = entry->status;
    else if (!(status = check_binary_without_source(cl, &context->device, more_options)))
        status = from_binary(cl, context, (Bytes){data, entry->data.size}, &program);
    if (!status && state)
        object_add(cl, entry->fields.object, ENTRY_SOURCE, context, program)->is_rebuilt = !program;
    return status;
}

static cl_int add_parts(BackEnd *cl, Arena *arena, const Entry *entry, Build *build)
{
    for (size_t i = 0; i < entry->list_count; i++) {
        Object *part;
        cl_int status = object_get(cl, (ObjectId)entry->list[i], ENTRY_SOURCE, &part);
        if (status || (status = realise_program(cl, part)))
            return status;
        *LIST_ADD(arena, &build->parts) = part->handle;
    }
    return CL_SUCCESS;
}

cl_int build_program(BackEnd *cl, const Entry *entry)
{
    Object *program;
    const ProgramState *state = state_program(cl->play->state, entry->fields.object);
    cl_int status = object_get(cl, state ? state->id : 0, ENTRY_SOURCE, &program);
    if (status || !state)
        return status;
    if (program->is_rebuilt)
        return realise_program(cl, program);
    SCOPED_ARENA(scratch);
    Build build = {entry->fields.type, program->context, state, state->options,
                   .more_options = cl->play->options.more_build_options};
    if (build.type == ENTRY_COMPILE) {
        Words lines = text_split(&scratch, text_format(&scratch, " %s", entry->text), "\n");
        if (lines.count != entry->list_count + 1)
            return STOP(cl, PLAY_CANNOT, "a header of a compilation has no name");
        for (size_t i = 1; i < lines.count; i++)
            words_add(&scratch, &build.header_names, lines.items[i]);
        if ((status = add_parts(cl, &scratch, entry, &build)))
            return status;
    }
    cl_program handle = program->handle;
    return run_build(cl, &build, &handle);
}

cl_int link_program(BackEnd *cl, const Entry *entry)
{
    SCOPED_ARENA(scratch);
    Object *context;
    cl_int status = object_get(cl, entry->fields.parent, ENTRY_CONTEXT, &context);
    Build build = {ENTRY_LINK, context, .options = entry->text};
    cl_program program = NULL;
    if (status || (status = add_parts(cl, &scratch, entry, &build)) ||
        (status = run_build(cl, &build, &program)))
        return status;
    object_add(cl, entry->fields.object, ENTRY_SOURCE, context, program);
    return CL_SUCCESS;
}
