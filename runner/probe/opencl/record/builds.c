/* Records builds, compilations and links, with the files that they include. */
#include "probe/opencl/record/includes.h"
#include "probe/opencl/record/objects.h"

#include <stdlib.h>
#include <string.h>

/* With a callback, the build may end before or after its call returns. It has two users then. */
typedef struct {
    const char *function;
    cl_int failure;
    bool is_link, has_ended;
    _Atomic int users;
    Object *program;
    EntryNumber entry;
    size_t first_definition;
    ProgramCallback *callback;
    void *user;
} Build;

typedef struct {
    EntryType type;
    const char *function;
    cl_int failure; /* This is the error of a build that fails, which a callback is not told. */
    const char *options;
    cl_uint part_count;
    const cl_program *parts;
    const char **names;
} BuildCall;

static bool find_parts(const BuildCall *call, Object **parts)
{
    for (cl_uint i = 0; i < call->part_count; i++)
        if (!call->parts || !(parts[i] = object_of(call->parts[i], OBJECT_PROGRAM)) ||
            (call->type == ENTRY_COMPILE && (!call->names || !call->names[i])))
            return false;
    return true;
}

static char *append_line(char *end, const char *line)
{
    for (; *line; line++)
        *end++ = (char)(*line == '\n' ? ' ' : *line);
    return end;
}

static char *text_of(const BuildCall *call)
{
    if (call->type != ENTRY_COMPILE)
        return strdup(call->options);
    size_t size = strlen(call->options) + 1;
    for (cl_uint i = 0; i < call->part_count; i++)
        size += strlen(call->names[i]) + 1;
    char *text = calloc(size, 1), *end = text ? append_line(text, call->options) : NULL;
    for (cl_uint i = 0; text && i < call->part_count; i++) {
        *end++ = '\n';
        end = append_line(end, call->names[i]);
    }
    return text;
}

static void define_includes(Build *build, const BuildCall *call, Object *const *headers)
{
    static Includes includes;
    includes = (Includes){0};
    for (cl_uint i = 0; call->names && i < call->part_count; i++)
        add_given_header(&includes, call->names[i], headers[i]->program.source);
    find_includes(&includes, build->program->program.source, call->options);
    for (const Include *file = includes.files; file < includes.files + includes.count; file++)
        if (file->path)
            define(build->program,
                   (Outgoing){.fields.type = ENTRY_INCLUDE,
                              .text = file->name,
                              .data = file->text,
                              .data_size = file->size},
                   (Parts){0});
    /* A build may fail or crash over such a file, and a play of it must not seem complete. */
    if (*includes.problem)
        note_unsupported(includes.problem);
    includes_free(&includes);
}

static void define_build(Build *build, const BuildCall *call, const void *handle)
{
    Object **parts = calloc(call->part_count + 1UL, sizeof(Object *));
    char *text = parts && find_parts(call, parts) ? text_of(call) : NULL;
    Object *owner = text ? object_of(handle, build->is_link ? OBJECT_CONTEXT : OBJECT_PROGRAM) : 0;
    build->program =
        object_hold(owner && build->is_link ? object_new(OBJECT_PROGRAM, owner) : owner);
    if (build->program) {
        build->first_definition = count_definitions(build->program);
        if (build->program->program.source)
            define_includes(build, call, parts);
        define(build->program, (Outgoing){.fields.type = call->type, .text = text},
               (Parts){parts, call->part_count});
        build->entry = build->program->latest_entry;
    }
    free(text);
    free(parts);
}

static Build *begin_build(BuildCall call, const void *handle)
{
    SCOPED_LOCK(is_locked);
    Build *build = is_locked ? calloc(1, sizeof *build) : NULL;
    if (!build)
        return NULL;
    *build = (Build){call.function, call.failure, call.type == ENTRY_LINK, .users = 1};
    call.options = call.options ? call.options : "";
    define_build(build, &call, handle);
    return build;
}

static char *log_of(cl_program program, cl_device_id device)
{
    size_t size = 0;
    if (program)
        direct.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = size ? calloc(size + 1, 1) : NULL;
    if (log)
        direct.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

static void build_failed(const Build *build, cl_int status, const char *log)
{
    Object *program = build->program;
    /* The window may have begun during the build. */
    EntryNumber entry = build->entry ? build->entry : program->latest_entry;
    if (entry)
        send_entry(&(Outgoing){.fields = {ENTRY_FAILED, .status = status, .refers_to = entry},
                               .text = log});
    drop_definitions(program, build->first_definition, SIZE_MAX);
    if (build->is_link)
        program->id = program->app_references = 0;
}

/* Before the window only a program's latest build is kept. */
static void build_succeeded(const Build *build, cl_program handle)
{
    Object *program = build->program;
    program->program.is_binary_sent = false;
    if (build->is_link)
        object_set_handle(program, handle);
    if (build->first_definition > 1 && program->program.is_part)
        note_unsupported("a program that was built again after a link, before the window");
    drop_definitions(program, 1, build->first_definition);
}

static cl_device_id device_of(const Build *build)
{
    return build->program ? build->program->parent->context.device : NULL;
}

static void end_build(Build *build, cl_program handle, cl_int status)
{
    char *log = status != CL_SUCCESS && build->program ? log_of(handle, device_of(build)) : NULL;
    SCOPED_LOCK(is_locked);
    if (is_locked && !build->has_ended) {
        build->has_ended = true;
        if (!build->program)
            note_status(0, status, build->function);
        else if (status == CL_SUCCESS)
            build_succeeded(build, handle);
        else
            build_failed(build, status, log);
        if (build->is_link && (!build->program || status != CL_SUCCESS))
            object_left_out(handle);
    }
    free(log);
}

static void leave_build(Build *build)
{
    SCOPED_LOCK(is_locked);
    if (--build->users)
        return;
    if (is_locked)
        object_let_go(build->program);
    free(build);
}

static void on_built(cl_program program, void *saved)
{
    Build *build = saved;
    cl_build_status state = program ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    if (program && build->program)
        direct.clGetProgramBuildInfo(program, device_of(build), CL_PROGRAM_BUILD_STATUS,
                                     sizeof state, &state, NULL);
    end_build(build, program, state == CL_BUILD_ERROR ? build->failure : CL_SUCCESS);
    build->callback(program, build->user);
    leave_build(build);
}

static void intercept(Build *build, ProgramCallback **callback, void **user)
{
    if (!build || !*callback)
        return;
    build->callback = *callback;
    build->user = *user;
    build->users++;
    *callback = on_built;
    *user = build;
}

static cl_int build_returned(Build *build, cl_program program, cl_int status)
{
    if (!build)
        return status;
    if (!build->callback || status != CL_SUCCESS) {
        end_build(build, program, status);
    } else if (build->is_link && build->program && program) {
        SCOPED_LOCK(is_locked);
        if (is_locked && !build->has_ended)
            object_set_handle(build->program, program);
    }
    leave_build(build);
    return status;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, ProgramCallback *callback, void *user)
{
    Build *build = begin_build(
        (BuildCall){ENTRY_BUILD, "clBuildProgram", CL_BUILD_PROGRAM_FAILURE, .options = options},
        program);
    intercept(build, &callback, &user);
    return build_returned(build, program,
                          onward.clBuildProgram(program, count, devices, options, callback, user));
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, cl_uint header_count, const cl_program *headers,
                              const char **names, ProgramCallback *callback, void *user)
{
    Build *build =
        begin_build((BuildCall){ENTRY_COMPILE, "clCompileProgram", CL_COMPILE_PROGRAM_FAILURE,
                                options, header_count, headers, names},
                    program);
    intercept(build, &callback, &user);
    return build_returned(build, program,
                          onward.clCompileProgram(program, count, devices, options, header_count,
                                                  headers, names, callback, user));
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices,
                               const char *options, cl_uint part_count, const cl_program *parts,
                               ProgramCallback *callback, void *user, cl_int *status)
{
    NEEDS_STATUS(status);
    Build *build = begin_build((BuildCall){ENTRY_LINK, "clLinkProgram", CL_LINK_PROGRAM_FAILURE,
                                           options, part_count, parts, NULL},
                               context);
    intercept(build, &callback, &user);
    cl_program program = onward.clLinkProgram(context, count, devices, options, part_count, parts,
                                              callback, user, status);
    build_returned(build, program, *status);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the callback may be the one to free the build. */
    return program;
}

void record_builds(cl_icd_dispatch *table)
{
    REPLACE(table, clBuildProgram, build_program);
    REPLACE(table, clCompileProgram, compile_program);
    REPLACE(table, clLinkProgram, link_program);
}
