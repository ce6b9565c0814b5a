#include "reproducer/fixed_text/declarations.h"

/* ---- Building programs ---- */

cl_kernel kernel;

cl_program program_from_source(const char *path)
{
    size_t size;
    unsigned char *bytes = read_file(path, &size);
    const char *source = (const char *)bytes;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    free(bytes);
    return program;
}

cl_program program_from_binary(const char *path)
{
    size_t size;
    unsigned char *bytes = read_file(path, &size);
    const unsigned char *binary = bytes;
    cl_program program =
        clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status);
    check(status, "clCreateProgramWithBinary");
    free(bytes);
    return program;
}

/* These only tune one vendor's compiler, and another's refuses them. */
static bool is_for_other_vendor(const char *option)
{
    static const char *const vendors[][2] = {{"-cl-nv-*", "*NVIDIA*"},
                                             {"-nv-*", "*NVIDIA*"},
                                             {"-cl-intel-*", "Intel*Graphics*"},
                                             {"-ze-*", "Intel*Graphics*"},
                                             {"-O[0-5]", "A[MT][DI]*"},
                                             {"-f*bin-*", "A[MT][DI]*"},
                                             {"-save-temps*", "A[MT][DI]*"},
                                             {"-legacy", "A[MT][DI]*"},
                                             {"-f*per-pointer-uav", "A[MT][DI]*"}};
    for (size_t i = 0; i < sizeof vendors / sizeof vendors[0]; i++)
        if (fnmatch(vendors[i][0], option, 0) == 0)
            return fnmatch(vendors[i][1], chosen_platform, 0) != 0;
    return false;
}

static void blank_options_for_other_vendors(char *options)
{
    while (*(options += strspn(options, " \t\n"))) {
        size_t length = strcspn(options, " \t\n");
        char end = options[length];
        options[length] = 0;
        if (is_for_other_vendor(options))
            memset(options, ' ', length);
        options[length] = end;
        options += length;
    }
}

static char *begin_build(const char *step, const char *options, const char *more)
{
    more = more ? more : "";
    size_t size = strlen(options) + strlen(more) + 2;
    char *all = allocate(size);
    snprintf(all, size, "%s", options);
    blank_options_for_other_vendors(all);
    snprintf(all + strlen(all), size - strlen(all), "%s%s", *more ? " " : "", more);
    printf("%s with the options \"%s\"\n", step, all);
    allow_time(10);
    return all;
}

static void check_build(cl_program program, const char *call)
{
    size_t size = 0;
    if (status != CL_SUCCESS && program &&
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) ==
            CL_SUCCESS) {
        char *log = allocate(size);
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
        printf("%s\n", log);
        free(log);
    }
    check(status, call);
}

void build_program(cl_program program, const char *options)
{
    char *all = begin_build("Building", options, settings.more_options);
    status = clBuildProgram(program, 1, &device, all, NULL, NULL);
    free(all);
    check_build(program, "clBuildProgram");
}

void compile_program(cl_program program, const char *options, cl_uint count,
                     const cl_program *headers, const char **names)
{
    char *all = begin_build("Building", options, settings.more_options);
    status = clCompileProgram(program, 1, &device, all, count, headers, names, NULL, NULL);
    free(all);
    check_build(program, "clCompileProgram");
}

cl_program link_programs(const char *options, cl_uint count, const cl_program *inputs)
{
    char *all = begin_build("Linking", options, NULL);
    cl_program program =
        clLinkProgram(context, 1, &device, all, count, inputs, NULL, NULL, &status);
    free(all);
    check_build(program, "clLinkProgram");
    return program;
}
