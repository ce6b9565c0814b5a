/* Each of these cases has one bug. Whether the result shows it depends on the driver. */
#include "job.h"

static void launch_buggy_kernel(Job *job, Launch wrong)
{
    wrong.program = built(job, new_program(job, buggy_source), "");
    announce_and_launch(job, wrong);
}

/* Correct launches follow the bug, so that the last launch is not the answer. */
static void go_on_with(Job *job, cl_mem buffer)
{
    job->data = buffer;
    scramble(job, 1, 4);
    report_buffer(job, buffer, COUNT);
}

static cl_mem zeroed_buffer(Job *job)
{
    return new_buffer(job, CL_MEM_COPY_HOST_PTR, BYTES, (cl_uint[COUNT]){0});
}

static void from_data_into(Job *job, const char *kernel, cl_mem out)
{
    launch_buggy_kernel(job,
                        (Launch){.kernel = kernel, .arguments = {BUFFER(job->data), BUFFER(out)}});
    go_on_with(job, out);
}

static void in_place(Job *job, Launch wrong)
{
    wrong.arguments[0] = (Argument)BUFFER(job->data);
    launch_buggy_kernel(job, wrong);
    go_on_with(job, job->data);
}

static void uninitialised_global(Job *job)
{
    from_data_into(job, "accumulate", new_buffer(job, 0, BYTES, NULL));
}

/* The first launch leaves something other than zeros in local memory. */
static void uninitialised_local(Job *job)
{
    launch(job, (Launch){.kernel = "reverse",
                         .arguments = {BUFFER(job->data), {GROUP * sizeof(cl_uint), NULL}}});
    in_place(job, (Launch){.kernel = "look_up_local"});
}

static void uninitialised_private(Job *job)
{
    in_place(job, (Launch){.kernel = "look_up_private", .arguments[1] = NUMBER(16)});
}

static void read_past_end(Job *job)
{
    from_data_into(job, "differences", zeroed_buffer(job));
}

static void write_past_end(Job *job)
{
    from_data_into(job, "shift_up", zeroed_buffer(job));
}

static void missing_barrier(Job *job)
{
    in_place(job, (Launch){.kernel = "add_neighbour"});
}

static void non_atomic_update(Job *job)
{
    from_data_into(job, "histogram", zeroed_buffer(job));
}

static void start_write(cl_command_queue queue, cl_mem buffer, const cl_uint *numbers)
{
    check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, numbers, 0, NULL, NULL),
          "clEnqueueWriteBuffer");
}

static void use_first(Job *job, cl_mem buffer)
{
    announce_and_launch(job,
                        (Launch){.kernel = "scramble", .arguments = {BUFFER(buffer), NUMBER(1)}});
    go_on_with(job, buffer);
}

static void reused_write_source(Job *job)
{
    static cl_uint numbers[COUNT];
    fill_randomly(job, numbers);
    start_write(job->queue, job->data, numbers);
    fill_randomly(job, numbers);
    use_first(job, job->data);
}

static void unmapped_host_pointer(Job *job)
{
    static _Alignas(4096) cl_uint numbers[COUNT];
    cl_mem shared = new_buffer(job, CL_MEM_USE_HOST_PTR, BYTES, numbers);
    fill_randomly(job, numbers);
    use_first(job, shared);
}

static void unawaited_read(Job *job)
{
    static cl_uint numbers[COUNT];
    check(clEnqueueReadBuffer(job->queue, job->data, CL_FALSE, 0, BYTES, numbers, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    report_numbers(job, numbers, COUNT);
    go_on_with(job, job->data);
}

static void unordered_queues(Job *job)
{
    static cl_uint numbers[COUNT];
    cl_command_queue transfers = new_queue(job);
    cl_mem buffer = zeroed_buffer(job);
    fill_randomly(job, numbers);
    start_write(transfers, buffer, numbers);
    use_first(job, buffer);
    check(clFinish(transfers), "clFinish");
}

static void invalid_source(Job *job)
{
    check(clFinish(job->queue), "clFinish");
    built(job, new_program(job, "kernel void broken(global uint *data) { *data = missing; }\n"),
          "");
}

static void invalid_call(Job *job)
{
    check(clFinish(job->queue), "clFinish");
    announce_and_launch(job, (Launch){.kernel = "scramble",
                                      .arguments = {BUFFER(job->data), NUMBER(1)},
                                      .group = GROUP - 1});
    go_on_with(job, job->data);
}

static void wild_pointer(Job *job)
{
    in_place(job, (Launch){.kernel = "scatter", .arguments[1] = NUMBER(1U << 30)});
}

static void endless_loop(Job *job)
{
    in_place(
        job,
        (Launch){.kernel = "count_in_twos", .arguments[1] = NUMBER(101), .items = 1, .group = 1});
}

const Case buggy_cases[] = {
    {"uninitialised-global", uninitialised_global},
    {"uninitialised-local", uninitialised_local},
    {"uninitialised-private", uninitialised_private},
    {"read-past-end", read_past_end},
    {"write-past-end", write_past_end},
    {"missing-barrier", missing_barrier},
    {"non-atomic-update", non_atomic_update},
    {"reused-write-source", reused_write_source},
    {"unmapped-host-pointer", unmapped_host_pointer},
    {"unawaited-read", unawaited_read},
    {"unordered-queues", unordered_queues},
    {"invalid-source", invalid_source},
    {"invalid-call", invalid_call},
    {"wild-pointer", wild_pointer},
    {"endless-loop", endless_loop},
    {NULL, NULL},
};
