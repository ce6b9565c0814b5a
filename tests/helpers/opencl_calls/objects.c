/* These cases are about programs, kernels, the lives of objects, and calls that fail. */
#include "calls.h"

#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void arguments(void)
{
    cl_mem buffer = seeded_buffer(1);
    cl_kernel original = new_kernel();
    set_buffer(original, 0, buffer);
    set_buffer(original, 1, buffer); /* This is a number that equals a handle. */
    set_buffer(original, 2, seeded_buffer(2));
    CHECK(clSetKernelArg(original, 3, sizeof(cl_mem), NULL));
    cl_kernel clone = clCloneKernel(original, NULL);
    CHECK(clReleaseKernel(original));
    launch(queue, clone, NULL);
    set_buffer(clone, 2, NULL);
    CHECK(clEnqueueTask(queue, clone, 0, NULL, NULL));
    read_back(buffer);
}

/* The driver reuses these handles, and each buffer is released while its launch is still queued. */
static void churn(void)
{
    cl_mem sum = seeded_buffer(1);
    for (cl_uint i = 0; i < 100; i++) {
        cl_kernel own = new_kernel();
        cl_mem more = seeded_buffer(i);
        CHECK(clRetainMemObject(more));
        CHECK(clReleaseMemObject(more));
        set_buffer(own, 0, sum);
        set_buffer(own, 2, more);
        CHECK(clReleaseEvent(launch(queue, own, NULL)));
        CHECK(clReleaseMemObject(more));
        CHECK(clReleaseKernel(own));
        if (i % 10 == 0)
            CHECK(clFinish(queue));
    }
    read_back(sum);
}

static void same_arguments(void)
{
    cl_mem buffer = seeded_buffer(1);
    for (int i = 0; i < 10; i++) {
        CHECK(clSetKernelArg(kernel, 1, sizeof(cl_ulong), &(cl_ulong){7}));
        change(buffer);
    }
}

static void make_kernel(cl_program built, void *unused)
{
    (void)unused;
    CHECK(clReleaseKernel(clCreateKernel(built, "change", NULL)));
}

/* The first program is gone by the time of the first launch. */
static void from_binary(void)
{
    size_t size;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    program = clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary,
                                        NULL, NULL);
    free(binary);
    CHECK(clBuildProgram(program, 0, NULL, NULL, make_kernel, NULL));
    cl_build_status state = CL_BUILD_IN_PROGRESS;
    while (state == CL_BUILD_IN_PROGRESS)
        CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state,
                                    NULL));
    kernel = new_kernel();
}

static void refused(void)
{
    static Numbers numbers;
    cl_mem buffer = seeded_buffer(1);
    cl_event none = NULL;
    REQUIRE(!clCreateBuffer(context, 0, 0, NULL, NULL));
    REQUIRE(!clCreateKernel(program, "absent", NULL));
    REQUIRE(clSetKernelArg(kernel, 4000000000, 4, numbers));
    REQUIRE(clSetKernelArg(kernel, 0, 2, numbers));
    REQUIRE(clEnqueueWriteBuffer(queue, buffer, true, 0, 1 << 20, numbers, 0, NULL, NULL));
    REQUIRE(clEnqueueWriteBuffer(queue, buffer, true, 0, SIZE_MAX, numbers, 0, NULL, NULL));
    REQUIRE(clEnqueueWriteBuffer(queue, buffer, true, 0, BYTES, NULL, 0, NULL, NULL));
    REQUIRE(clEnqueueWriteBuffer(queue, buffer, true, 0, BYTES, numbers, 1, &none, NULL));
    REQUIRE(clEnqueueReadBuffer(queue, buffer, false, 8, BYTES, numbers, 0, NULL, NULL));
    REQUIRE(clEnqueueUnmapMemObject(queue, buffer, numbers, 0, NULL, NULL));
    REQUIRE(clSetKernelArg(NULL, 0, 4, numbers));
    REQUIRE(clEnqueueNDRangeKernel(queue, kernel, 9, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    change(buffer);
    read_back(buffer);
}

static void failed_build(void)
{
    const char *text = "#error planted";
    cl_program broken = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    REQUIRE(clBuildProgram(broken, 0, NULL, NULL, NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
    CHECK(clReleaseProgram(broken));
}

/* The source and the options come from the environment. */
static void given_source(void)
{
    const char *text = getenv("SOURCE");
    cl_program given = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    CHECK(clBuildProgram(given, 0, NULL, getenv("OPTIONS"), NULL, NULL));
}

static void forked(void)
{
    pid_t child = fork();
    if (!child) {
        clRetainKernel(kernel);
        clReleaseKernel(kernel);
        clReleaseKernel(kernel);
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
}

/* The second process comes and goes while this one still needs its objects. */
static void second_process(void)
{
    pid_t child;
    int status;
    char *words[] = {(char[]){"opencl-calls"}, (char[]){"maps"}, NULL};
    REQUIRE(posix_spawn(&child, "/proc/self/exe", NULL, NULL, words, environ) == 0);
    REQUIRE(waitpid(child, &status, 0) == child);
    REQUIRE(status == 0);
}

static void replaced(void)
{
    execl("/proc/self/exe", "opencl-calls", "maps", NULL);
    require(false, "execl");
}

static void killed(void)
{
    raise(SIGKILL);
}

static void left_out(void)
{
    cl_mem whole = seeded_buffer(1);
    for (int i = 0; i < 2; i++) {
        change(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                 &(cl_buffer_region){0, BYTES}, NULL));
        void *memory = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
        CHECK(clSetKernelArgSVMPointer(kernel, 0, memory));
        cl_event gate = clCreateUserEvent(context, NULL);
        launch(queue, kernel, gate);
        change(new_buffer(0, NULL));
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        CHECK(clFinish(queue));
    }
}

typedef cl_int ContentSizeSetter(cl_mem, cl_mem);

static ContentSizeSetter *find_extension(void)
{
    cl_platform_id platform;
    ContentSizeSetter *function;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    *(void **)&function =
        clGetExtensionFunctionAddressForPlatform(platform, "clSetContentSizeBufferPoCL");
    REQUIRE(function);
    return function;
}

static void found_extension(void)
{
    find_extension();
}

static void called_extension(void)
{
    CHECK(find_extension()(seeded_buffer(1), seeded_buffer(2)));
}

const Case object_cases[] = {{"arguments", arguments},
                             {"churn", churn},
                             {"same-arguments", same_arguments},
                             {"from-binary", from_binary},
                             {"refused", refused},
                             {"failed-build", failed_build},
                             {"given-source", given_source},
                             {"forked", forked},
                             {"second-process", second_process},
                             {"replaced", replaced},
                             {"killed", killed},
                             {"left-out", left_out},
                             {"found-extension", found_extension},
                             {"called-extension", called_extension},
                             {0}};
