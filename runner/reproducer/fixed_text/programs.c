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

static char *begin_build(const char *options)
{
    const char *more = settings.more_options ? settings.more_options : "";
    size_t size = strlen(options) + strlen(more) + 2;
    char *all = allocate(size);
    snprintf(all, size, "%s%s%s", options, *more ? " " : "", more);
    printf("Building with the options \"%s\"\n", all);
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
    char *all = begin_build(options);
    status = clBuildProgram(program, 1, &device, all, NULL, NULL);
    free(all);
    check_build(program, "clBuildProgram");
}

void compile_program(cl_program program, const char *options, cl_uint count,
                     const cl_program *headers, const char **names)
{
    char *all = begin_build(options);
    status = clCompileProgram(program, 1, &device, all, count, headers, names, NULL, NULL);
    free(all);
    check_build(program, "clCompileProgram");
}

cl_program link_programs(const char *options, cl_uint count, const cl_program *inputs)
{
    printf("Linking\n");
    allow_time(10);
    cl_program program =
        clLinkProgram(context, 1, &device, options, count, inputs, NULL, NULL, &status);
    check_build(program, "clLinkProgram");
    return program;
}
