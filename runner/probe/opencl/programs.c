/* Keeps each program's code, options and build log. The first two are stored before the compiler
 * runs, since it may crash or never return. */
#include "probe/opencl/probe.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DEVICES = 16 };

typedef struct {
    const void *bytes;
    size_t length;
} ProgramBytes;

static ProgramBytes bytes_of(const char *text)
{
    return (ProgramBytes){text, text ? strlen(text) : 0};
}

static size_t builds_in_use(void)
{
    return shared->builds_kept > MOST_BUILDS ? MOST_BUILDS + 1 : shared->builds_kept;
}

static void store_text(BuildRecord *build, BuildTextKind kind, ProgramBytes text)
{
    uint32_t length = text.length < LONGEST_BUILD_TEXT ? (uint32_t)text.length : LONGEST_BUILD_TEXT;
    uint32_t offset = BUILD_TEXT_BYTES + kind * LONGEST_BUILD_TEXT;
    if (build != &shared->builds[MOST_BUILDS] &&
        (offset = atomic_fetch_add(&shared->build_text_used, length)) > BUILD_TEXT_BYTES - length)
        length = 0;
    if (length)
        memcpy(shared->build_text + offset, text.bytes, length);
    build->texts[kind] = (BuildText){offset, length, length < text.length};
}

static const BuildRecord *build_with_code(uint64_t hash)
{
    for (size_t i = 0; i < builds_in_use() && i < MOST_BUILDS; i++)
        if (shared->builds[i].code_hash == hash)
            return &shared->builds[i];
    return NULL;
}

static BuildRecord *add_build(BuildStep step, cl_program program, ProgramBytes code,
                              const char *options)
{
    if (shared->build_text_used > BUILD_TEXT_BYTES - BUILD_TEXTS * LONGEST_BUILD_TEXT)
        shared->builds_kept = MOST_BUILDS;
    uint32_t place = shared->builds_kept++;
    BuildRecord *build = &shared->builds[place < MOST_BUILDS ? place : MOST_BUILDS];
    *build =
        (BuildRecord){++shared->builds_made, step, .pid = getpid(), .program = (uintptr_t)program};
    build->launches_at_end = launches_so_far();
    uint64_t hash = code.length ? hash_of_bytes(0, code.bytes, code.length) : 0;
    const BuildRecord *same = hash ? build_with_code(hash) : NULL;
    if (same)
        build->texts[BUILD_CODE] = same->texts[BUILD_CODE];
    else
        store_text(build, BUILD_CODE, code);
    build->code_hash = hash;
    store_text(build, BUILD_OPTIONS, bytes_of(options));
    return build;
}

static BuildRecord *latest_build_of(cl_program program)
{
    for (size_t i = builds_in_use(); program && i--;)
        if (shared->builds[i].program == (uintptr_t)program && shared->builds[i].pid == getpid())
            return &shared->builds[i];
    return NULL;
}

/* The caller frees the result, which is NULL for a program that has no source. */
static char *source_of(cl_program program)
{
    size_t size = 0;
    if (program)
        driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = size > 1 ? calloc(size + 1, 1) : NULL;
    if (source)
        driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    return source;
}

static BuildRecord *begin_build(BuildStep step, cl_program program, const char *options)
{
    char *source = source_of(program);
    BuildRecord *loaded = latest_build_of(program), *build = loaded;
    if (loaded && loaded->step == STEP_LOAD) {
        loaded->step = step;
        loaded->outcome = BUILD_UNFINISHED;
        store_text(loaded, BUILD_OPTIONS, bytes_of(options));
    } else {
        build = add_build(step, program, bytes_of(source), options);
    }
    free(source);
    return build;
}

/* Of a program's devices, this takes the first whose build failed, or else the first that has a
 * log. It returns false if a build failed. */
static bool keep_log(BuildRecord *build, cl_program program)
{
    cl_device_id devices[MOST_DEVICES] = {0}, chosen = NULL;
    driver.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
    cl_build_status status = CL_BUILD_NONE;
    size_t size = 0;
    for (size_t i = 0; i < MOST_DEVICES && devices[i] && status != CL_BUILD_ERROR; i++) {
        driver.clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_STATUS, sizeof status,
                                     &status, NULL);
        if (size > 1 && status != CL_BUILD_ERROR)
            continue;
        chosen = devices[i];
        size = 0;
        driver.clGetProgramBuildInfo(program, chosen, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    }
    char *log = size > 1 ? calloc(size + 1, 1) : NULL;
    if (log && driver.clGetProgramBuildInfo(program, chosen, CL_PROGRAM_BUILD_LOG, size, log,
                                            NULL) == CL_SUCCESS)
        store_text(build, BUILD_LOG, bytes_of(log));
    free(log);
    return status != CL_BUILD_ERROR;
}

static void end_build(BuildRecord *build, cl_int status)
{
    if (status != CL_SUCCESS)
        build->error = counter_named(COUNTER_ERROR, status_text(status).text);
    build->ended_at = now_ns();
    build->launches_at_end = launches_so_far();
    build->outcome = status == CL_SUCCESS ? BUILD_SUCCEEDED : BUILD_FAILED;
}

/* With a callback, the build may go on after its call has returned. This is never freed, since the
 * driver may call back at any later time, or not at all. */
typedef struct {
    BuildRecord *build;
    ProgramCallback *callback;
    void *user;
} AppCallback;

static void on_built(cl_program program, void *saved)
{
    const AppCallback *app = saved;
    app->build->program = (uintptr_t)program;
    if (app->build->outcome == BUILD_UNFINISHED)
        end_build(app->build,
                  program && keep_log(app->build, program) ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE);
    app->callback(program, app->user);
}

static void intercept_callback(BuildRecord *build, ProgramCallback **callback, void **user)
{
    AppCallback *saved = *callback ? malloc(sizeof *saved) : NULL;
    if (!saved)
        return;
    *saved = (AppCallback){build, *callback, *user};
    *callback = on_built;
    *user = saved;
}

static cl_int build_returned(BuildRecord *build, cl_program program, ProgramCallback *callback,
                             cl_int status)
{
    if (callback == on_built && status == CL_SUCCESS)
        return status;
    if (program && status != CL_INVALID_PROGRAM && build->outcome == BUILD_UNFINISHED)
        keep_log(build, program);
    end_build(build, status);
    return status;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, ProgramCallback *callback, void *user)
{
    BuildRecord *build = begin_build(STEP_BUILD, program, options);
    intercept_callback(build, &callback, &user);
    return build_returned(build, program, callback,
                          driver.clBuildProgram(program, count, devices, options, callback, user));
}

static void keep_header(cl_program header, const char *name)
{
    char *source = source_of(header);
    if (source && !build_with_code(hash_of_bytes(0, source, strlen(source))))
        end_build(add_build(STEP_HEADER, NULL, bytes_of(source), name), CL_SUCCESS);
    free(source);
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, cl_uint header_count, const cl_program *headers,
                              const char **names, ProgramCallback *callback, void *user)
{
    for (cl_uint i = 0; headers && names && i < header_count; i++)
        keep_header(headers[i], names[i]);
    BuildRecord *build = begin_build(STEP_COMPILE, program, options);
    intercept_callback(build, &callback, &user);
    return build_returned(build, program, callback,
                          driver.clCompileProgram(program, count, devices, options, header_count,
                                                  headers, names, callback, user));
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices,
                               const char *options, cl_uint part_count, const cl_program *parts,
                               ProgramCallback *callback, void *user, cl_int *status)
{
    for (cl_uint i = 0; parts && i < part_count; i++)
        note_program_needed(parts[i]);
    BuildRecord *build = add_build(STEP_LINK, NULL, (ProgramBytes){0}, options);
    intercept_callback(build, &callback, &user);
    cl_program program = driver.clLinkProgram(context, count, devices, options, part_count, parts,
                                              callback, user, status);
    build->program = (uintptr_t)program;
    build_returned(build, program, callback, *status);
    return program;
}

static BuildRecord *begin_load(ProgramBytes code)
{
    BuildRecord *build = add_build(STEP_LOAD, NULL, code.bytes ? code : (ProgramBytes){0}, NULL);
    build->is_binary = true;
    return build;
}

static cl_program end_load(BuildRecord *build, cl_program program, const cl_int *status)
{
    build->program = (uintptr_t)program;
    end_build(build, program ? CL_SUCCESS : *status);
    return program;
}

static cl_program load_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                              Sizes lengths, const unsigned char **binaries, cl_int *statuses,
                              cl_int *status)
{
    BuildRecord *build = begin_load(
        count && lengths && binaries ? (ProgramBytes){*binaries, *lengths} : (ProgramBytes){0});
    return end_load(build,
                    driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries,
                                                     statuses, status),
                    status);
}

static cl_program load_intermediate(cl_context context, const void *code, size_t length,
                                    cl_int *status)
{
    BuildRecord *build = begin_load((ProgramBytes){code, length});
    return end_load(build, driver.clCreateProgramWithIL(context, code, length, status), status);
}

/* The driver may reuse the address of a program that was released. */
static cl_program load_source(cl_context context, cl_uint count, const char **texts, Sizes lengths,
                              cl_int *status)
{
    cl_program program = driver.clCreateProgramWithSource(context, count, texts, lengths, status);
    for (BuildRecord *stale; (stale = latest_build_of(program));)
        stale->program = 0;
    return program;
}

void note_program_needed(cl_program program)
{
    BuildRecord *build = latest_build_of(program);
    if (build && build->outcome == BUILD_FAILED)
        build->was_needed = true;
}

void install_programs(cl_icd_dispatch *table)
{
    REPLACE(table, clCreateProgramWithSource, load_source);
    REPLACE(table, clCreateProgramWithBinary, load_binary);
    REPLACE(table, clCreateProgramWithIL, load_intermediate);
    REPLACE(table, clBuildProgram, build_program);
    REPLACE(table, clCompileProgram, compile_program);
    REPLACE(table, clLinkProgram, link_program);
}
