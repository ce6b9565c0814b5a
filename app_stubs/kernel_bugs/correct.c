/* These cases are correct OpenCL. All but `floats` give the same result on every driver. */
#include "job.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char header[] = "#define SALT 0x5bd1e995u\n";
static const char salted_source[] = "#include \"salt.h\"\n"
                                    "kernel void add_salt(global uint *data)\n"
                                    "{\n"
                                    "    data[get_global_id(0)] += SALT * FACTOR;\n"
                                    "}\n";

static void integers(Job *job)
{
    cl_mem other = new_buffer(job, 0, BYTES, NULL);
    for (cl_uint round = 1; round <= 8; round++) {
        launch(job, (Launch){.kernel = "blend",
                             .arguments = {BUFFER(job->data), BUFFER(other), NUMBER(round)}});
        launch(job, (Launch){.kernel = "blend",
                             .arguments = {BUFFER(other), BUFFER(job->data), NUMBER(7 * round)}});
        scramble(job, 1, 3);
        if (round % 4 == 0)
            report_buffer(job, job->data, COUNT);
    }
}

/* The seed is the number of launches here. One kernel serves for all, which makes them cheap. */
static void many_launches(Job *job)
{
    cl_int status;
    size_t items = GROUP;
    cl_kernel kernel = clCreateKernel(job->program, "scramble", &status);
    check(status, "clCreateKernel");
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &job->data), "clSetKernelArg");
    check(clSetKernelArg(kernel, 1, sizeof job->seed, &job->seed), "clSetKernelArg");
    while (job->launches < job->seed) {
        check(clEnqueueNDRangeKernel(job->queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL),
              "clEnqueueNDRangeKernel");
        if (++job->launches % GROUP == 0)
            check(clFinish(job->queue), "clFinish");
    }
    clReleaseKernel(kernel);
    report_buffer(job, job->data, COUNT);
}

static void floats(Job *job)
{
    float values[COUNT];
    cl_mem first = new_buffer(job, 0, BYTES, NULL), second = new_buffer(job, 0, BYTES, NULL);
    launch(job, (Launch){.kernel = "to_float", .arguments = {BUFFER(job->data), BUFFER(first)}});
    for (int round = 0; round < 4; round++) {
        launch(job, (Launch){.kernel = "smooth", .arguments = {BUFFER(first), BUFFER(second)}});
        launch(job, (Launch){.kernel = "smooth", .arguments = {BUFFER(second), BUFFER(first)}});
    }
    read_buffer(job, first, BYTES, values);
    for (size_t i = 0; i < COUNT; i++)
        fprintf(job->result, "%.9g\n", values[i]);
}

static void atomic_list(Job *job)
{
    for (int round = 0; round < 3; round++) {
        cl_uint zero = 0;
        cl_mem list = new_buffer(job, 0, BYTES, NULL);
        cl_mem length = new_buffer(job, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero);
        cl_mem sum = new_buffer(job, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero);
        launch(job, (Launch){.kernel = "collect",
                             .arguments = {BUFFER(job->data), BUFFER(list), BUFFER(length)}});
        launch(job, (Launch){.kernel = "sum_list",
                             .arguments = {BUFFER(list), BUFFER(length), BUFFER(sum)}});
        report_buffer(job, length, 1);
        report_buffer(job, sum, 1);
        clReleaseMemObject(list);
        clReleaseMemObject(length);
        clReleaseMemObject(sum);
        scramble(job, 1, 3);
    }
}

static void add_salt(Job *job, cl_program program)
{
    launch(job,
           (Launch){.kernel = "add_salt", .program = program, .arguments = {BUFFER(job->data)}});
    report_buffer(job, job->data, COUNT);
}

static void included(Job *job)
{
    mkdir("headers", 0777);
    FILE *file = fopen("headers/salt.h", "w");
    if (!file || fputs(header, file) < 0 || fclose(file)) {
        perror("headers/salt.h");
        exit(1);
    }
    add_salt(job, built(job, new_program(job, salted_source), "-I headers -DFACTOR=3"));
}

static void linked(Job *job)
{
    cl_int status;
    cl_program part = new_program(job, salted_source), salt = new_program(job, header);
    check(clCompileProgram(part, 1, &job->device, "-DFACTOR=5", 1, &salt,
                           (const char *[]){"salt.h"}, NULL, NULL),
          "clCompileProgram");
    cl_program whole =
        clLinkProgram(job->context, 1, &job->device, "", 1, &part, NULL, NULL, &status);
    check(status, "clLinkProgram");
    add_salt(job, whole);
}

static void from_binary(Job *job)
{
    size_t size;
    cl_int status;
    cl_program first = built(job,
                             new_program(job, "kernel void add_salt(global uint *data)\n"
                                              "{\n"
                                              "    data[get_global_id(0)] += 77;\n"
                                              "}\n"),
                             "");
    check(clGetProgramInfo(first, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL),
          "clGetProgramInfo");
    unsigned char *binary = malloc(size);
    check(binary ? clGetProgramInfo(first, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL)
                 : CL_OUT_OF_HOST_MEMORY,
          "clGetProgramInfo");
    clReleaseProgram(first);
    cl_program second = clCreateProgramWithBinary(job->context, 1, &job->device, &size,
                                                  (const unsigned char *[]){binary}, NULL, &status);
    free(binary);
    check(status, "clCreateProgramWithBinary");
    add_salt(job, built(job, second, ""));
}

static cl_uint *map(Job *job, cl_mem buffer, cl_map_flags flags)
{
    cl_int status;
    cl_uint *numbers =
        clEnqueueMapBuffer(job->queue, buffer, CL_TRUE, flags, 0, BYTES, 0, NULL, NULL, &status);
    check(status, "clEnqueueMapBuffer");
    return numbers;
}

static void unmap(Job *job, cl_mem buffer, cl_uint *numbers)
{
    check(clEnqueueUnmapMemObject(job->queue, buffer, numbers, 0, NULL, NULL),
          "clEnqueueUnmapMemObject");
}

static void maps(Job *job)
{
    static _Alignas(4096) cl_uint host[COUNT];
    cl_mem shared = new_buffer(job, CL_MEM_USE_HOST_PTR, BYTES, host);
    cl_uint *numbers = map(job, shared, CL_MAP_WRITE);
    fill_randomly(job, numbers);
    unmap(job, shared, numbers);
    cl_mem out = new_buffer(job, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL);
    launch(job, (Launch){.kernel = "blend", .arguments = {BUFFER(shared), BUFFER(out), NUMBER(5)}});
    numbers = map(job, out, CL_MAP_READ);
    report_numbers(job, numbers, COUNT);
    unmap(job, out, numbers);
    report_buffer(job, job->data, COUNT);
}

static void queues(Job *job)
{
    cl_uint in[COUNT], out[COUNT];
    cl_event written, computed, read;
    cl_command_queue transfers = new_queue(job);
    cl_mem buffer = new_buffer(job, 0, BYTES, NULL);
    fill_randomly(job, in);
    check(clEnqueueWriteBuffer(transfers, buffer, CL_FALSE, 0, BYTES, in, 0, NULL, &written),
          "clEnqueueWriteBuffer");
    check(clFlush(transfers), "clFlush");
    launch(job, (Launch){.kernel = "scramble",
                         .arguments = {BUFFER(buffer), NUMBER(9)},
                         .after = written,
                         .done = &computed});
    check(clFlush(job->queue), "clFlush");
    check(clEnqueueReadBuffer(transfers, buffer, CL_FALSE, 0, BYTES, out, 1, &computed, &read),
          "clEnqueueReadBuffer");
    check(clWaitForEvents(1, &read), "clWaitForEvents");
    report_numbers(job, out, COUNT);
    report_buffer(job, job->data, COUNT);
}

/* In a queue that keeps order, the end of the blocking write frees the first write's memory too. */
static void chained_writes(Job *job)
{
    static cl_uint first[COUNT], second[COUNT];
    cl_mem other = new_buffer(job, 0, BYTES, NULL);
    report_buffer(job, job->data, COUNT);
    fill_randomly(job, first);
    check(clEnqueueWriteBuffer(job->queue, job->data, CL_FALSE, 0, BYTES, first, 0, NULL, NULL),
          "clEnqueueWriteBuffer");
    check(clEnqueueWriteBuffer(job->queue, other, CL_TRUE, 0, BYTES, second, 0, NULL, NULL),
          "clEnqueueWriteBuffer");
    fill_randomly(job, first);
    announce_and_launch(job, (Launch){.kernel = "blend",
                                      .arguments = {BUFFER(job->data), BUFFER(other), NUMBER(3)}});
    report_buffer(job, other, COUNT);
}

static void local_argument(Job *job)
{
    launch(job, (Launch){.kernel = "reverse",
                         .arguments = {BUFFER(job->data), {GROUP * sizeof(cl_uint), NULL}}});
    report_buffer(job, job->data, COUNT);
}

static void fill_and_copy(Job *job)
{
    cl_uint pattern = next_random(job);
    cl_mem other = new_buffer(job, 0, BYTES, NULL);
    check(clEnqueueFillBuffer(job->queue, other, &pattern, sizeof pattern, 0, BYTES / 2, 0, NULL,
                              NULL),
          "clEnqueueFillBuffer");
    check(clEnqueueCopyBuffer(job->queue, job->data, other, 0, BYTES / 2, BYTES / 2, 0, NULL, NULL),
          "clEnqueueCopyBuffer");
    report_buffer(job, job->data, COUNT);
    launch(job,
           (Launch){.kernel = "blend", .arguments = {BUFFER(other), BUFFER(job->data), NUMBER(1)}});
    report_buffer(job, job->data, COUNT);
}

/* As in many real apps, one vendor's compiler gets lines that no other can build. */
static void many_kernels(Job *job)
{
    char source[4096] = "#ifdef POCL_DEVICE_ADDRESS_BITS\n"
                        "#define ONE (POCL_DEVICE_ADDRESS_BITS > 0)\n"
                        "#else\n#define ONE 1\n#endif\n";
    for (int i = 0; i < 20; i++) {
        size_t used = strlen(source);
        snprintf(source + used, sizeof source - used,
                 "kernel void add_%d(global uint *data) { data[get_global_id(0)] += %d * ONE; }\n",
                 i, i);
    }
    launch(job, (Launch){.kernel = "add_7",
                         .arguments = {BUFFER(job->data)},
                         .program = built(job, new_program(job, source), "")});
    report_buffer(job, job->data, COUNT);
}

static void features(Job *job)
{
    included(job);
    linked(job);
    from_binary(job);
    maps(job);
    queues(job);
    local_argument(job);
    fill_and_copy(job);
}

const Case correct_cases[] = {
    {"integers", integers},
    {"many-launches", many_launches},
    {"many-kernels", many_kernels},
    {"floats", floats},
    {"atomic-list", atomic_list},
    {"include", included},
    {"link", linked},
    {"binary", from_binary},
    {"maps", maps},
    {"queues", queues},
    {"chained-writes", chained_writes},
    {"local-argument", local_argument},
    {"fill-copy", fill_and_copy},
    {"features", features},
    {NULL, NULL},
};
