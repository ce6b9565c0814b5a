/* With OPEN_AT_RUN_TIME, the app loads OpenCL with dlopen, as many stock apps do. */
#include "../boinc_from_c.h"
#include "device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_AT_RUN_TIME
#define CL(name) (__extension__(__typeof__(name) *) dlsym(dlopen("libOpenCL.so", RTLD_NOW), #name))
#else
#define CL(name) name
#endif

static const char *source = "kernel void short_kernel(global float *data) { data[0] += 1; }\n"
                            "kernel void long_kernel(global float *data, ulong rounds) {\n"
                            "    float x = data[1];\n"
                            "    for (ulong i = 0; i < rounds; i++)\n"
                            "        x = x * 0.999f + 1;\n"
                            "    data[1] = x;\n"
                            "}\n"
                            "kernel void gate_kernel(volatile global float *data) {\n"
                            "    while (data[2] > 0) {}\n"
                            "}\n";

static const char *faulty_source = "#ifndef FIXED\n"
                                   "kernel void search(global int *a) { a[0] = undeclared; }\n"
                                   "#endif\n"
                                   "kernel void idle(void) {}\n";

static cl_device_id device;
static cl_context context;
static cl_program program, faulty_program;
static cl_command_queue queue;
static int wants_events;
static cl_kernel short_kernel, long_kernel, gate_kernel;
static cl_mem buffer;
static float host[DEVICE_BUFFER_BYTES / sizeof(float)];
static const size_t one = 1;

static void check(cl_int status)
{
    if (status != CL_SUCCESS)
        exit(boinc_finish(status));
}

static void log_notice(const char *message, const void *data, size_t size, void *user)
{
    (void)data, (void)size;
    fprintf(stderr, "%s: %s\n", user ? (const char *)user : "OpenCL", message);
}

static void find_device(void)
{
    cl_platform_id platform;
    check(CL(clGetPlatformIDs)(1, &platform, NULL));
    check(CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
}

void device_open(void)
{
    static char label[] = "OpenCL says";
    cl_int status;
    find_device();
    context = CL(clCreateContext)(NULL, 1, &device, log_notice, label, &status);
    check(status);
    queue = CL(clCreateCommandQueue)(context, device, 0, NULL);
    program = CL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    check(CL(clBuildProgram)(program, 1, &device, "-cl-kernel-arg-info", NULL, NULL));
    short_kernel = CL(clCreateKernel)(program, "short_kernel", NULL);
    long_kernel = CL(clCreateKernel)(program, "long_kernel", NULL);
    buffer = CL(clCreateBuffer)(context, CL_MEM_READ_WRITE, sizeof host, NULL, NULL);
    check(CL(clSetKernelArg)(short_kernel, 0, sizeof(cl_mem), &buffer));
    check(CL(clSetKernelArg)(long_kernel, 0, sizeof(cl_mem), &buffer));
    gate_kernel = CL(clCreateKernel)(program, "gate_kernel", NULL);
    check(CL(clSetKernelArg)(gate_kernel, 0, sizeof(cl_mem), &buffer));
    device_write(2 * sizeof(float));
}

void device_launch_short(void)
{
    cl_event event = NULL;
    check(CL(clEnqueueNDRangeKernel)(queue, short_kernel, 1, NULL, &one, NULL, 0, NULL,
                                     wants_events ? &event : NULL));
    if (wants_events)
        check(CL(clReleaseEvent)(event));
}

void device_launch_long(unsigned long long rounds)
{
    check(CL(clSetKernelArg)(long_kernel, 1, sizeof rounds, &rounds));
    check(CL(clEnqueueNDRangeKernel)(queue, long_kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    check(CL(clFlush)(queue));
}

void device_wait(void)
{
    check(CL(clFinish)(queue));
}

void device_write(unsigned long bytes)
{
    check(CL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
}

void device_read(unsigned long bytes)
{
    check(CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
    fprintf(stderr, "counted %.0f\n", host[0]);
}

void device_refused_launch(void)
{
    CL(clEnqueueNDRangeKernel)(queue, short_kernel, 9, NULL, &one, NULL, 0, NULL, NULL);
}

/* Logs what would give away a probe that has turned profiling on. */
static void log_queue(void)
{
    cl_command_queue_properties flags;
    cl_event event;
    cl_ulong time;
    cl_uint type;
    check(CL(clGetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    check(CL(clEnqueueNDRangeKernel)(queue, short_kernel, 1, NULL, &one, NULL, 0, NULL, &event));
    check(CL(clWaitForEvents)(1, &event));
    check(CL(clGetEventInfo)(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    fprintf(stderr, "queue: flags %d, type %u, profiling %d\n", (int)flags, type,
            CL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
    check(CL(clReleaseEvent)(event));
}

static cl_program program_of(const char *text)
{
    return CL(clCreateProgramWithSource)(context, 1, &text, NULL, NULL);
}

static void build_faulty(void)
{
    faulty_program = program_of(faulty_source);
    CL(clBuildProgram)(faulty_program, 1, &device, "-DFIRST_TRY", NULL, NULL);
}

static void ignore_built(cl_program built, void *user)
{
    (void)built, (void)user;
}

static void build_faulty_with_callback(void)
{
    CL(clBuildProgram)(program_of(faulty_source), 1, &device, "", ignore_built, NULL);
}

static void build_fixed(void)
{
    check(CL(clBuildProgram)(program_of(faulty_source), 1, &device, "-DFIXED", NULL, NULL));
}

static void build_another(void)
{
    check(CL(clBuildProgram)(program_of("kernel void other(void) {}"), 0, NULL, "", NULL, NULL));
}

static void use_faulty(void)
{
    CL(clCreateKernel)(faulty_program, "search", NULL);
}

static void link_unresolved(void)
{
    const char *name = "missing.h";
    cl_program header = program_of("int missing(void);\n");
    cl_program part =
        program_of("#include \"missing.h\"\nkernel void k(global int *a) { *a = missing(); }\n");
    check(CL(clCompileProgram)(part, 1, &device, "", 1, &header, &name, NULL, NULL));
    CL(clLinkProgram)(context, 1, &device, "", 1, &part, NULL, NULL, NULL);
}

static void load_damaged_binary(void)
{
    const unsigned char *bytes = (const unsigned char *)"This is the binary of no driver.";
    size_t length = strlen((const char *)bytes);
    CL(clCreateProgramWithBinary)(context, 1, &device, &length, &bytes, NULL, NULL);
}

/* The launch then fails too, unless the argument had been set before. */
static void pass_wrong_argument(void)
{
    CL(clSetKernelArg)(long_kernel, 1, 3, "abc");
    CL(clEnqueueNDRangeKernel)(queue, long_kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
}

static void ask_for_unknown_property(void)
{
    CL(clGetDeviceInfo)(device, 0x7fff, 0, NULL, NULL);
}

static void ask_for_events(void)
{
    wants_events = 1;
}

static void set_gate(float closed)
{
    host[2] = closed;
    device_write(3 * sizeof(float));
}

static void open_gate(void)
{
    set_gate(0);
}

/* The gate's kernel then never ends, though its arguments are the same as before. */
static void close_gate(void)
{
    set_gate(1);
}

static void launch_gate(void)
{
    check(CL(clEnqueueNDRangeKernel)(queue, gate_kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
}

void device_special(const char *name)
{
    static const struct {
        const char *name;
        void (*perform)(void);
    } specials[] = {
        {"queue", log_queue},
        {"bad-build", build_faulty},
        {"bad-build-callback", build_faulty_with_callback},
        {"fixed-build", build_fixed},
        {"other-build", build_another},
        {"use-bad-build", use_faulty},
        {"bad-link", link_unresolved},
        {"bad-binary", load_damaged_binary},
        {"bad-argument", pass_wrong_argument},
        {"bad-question", ask_for_unknown_property},
        {"open-gate", open_gate},
        {"close-gate", close_gate},
        {"gate", launch_gate},
        {"events", ask_for_events},
    };
    for (size_t i = 0; i < sizeof specials / sizeof *specials; i++)
        if (!strcmp(name, specials[i].name))
            specials[i].perform();
}
