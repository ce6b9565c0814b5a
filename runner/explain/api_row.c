#include "explain/api_row.h"

#include "explain/cuda_search.h"
#include "hand_over/hand_over.h"
#include "inquiry/cuda_drivers.h"
#include "inquiry/drivers.h"
#include "reproducer/early_write.h"
#include "snapshot/reproducer.h"

static bool choose_opencl_reference(Inquiry *inquiry, const ExplainRequest *request, Error *error)
{
    Arena *arena = inquiry->arena;
    Words variables = request->replay->variables;
    if (!request->reference)
        return true;
    OpenclChoice *choice = arena_alloc(arena, sizeof *choice);
    if (!opencl_choose(arena, request->reference, variables, choice, error))
        return FAIL(error, error->cause, "%s%s",
                    text_replace(arena, error->text, DRIVER_OPTION, "--reference"),
                    request->recording || request->replay->opencl
                        ? ""
                        : "; for CUDA, give ptx, device:N or a libcuda");
    PlayerDriver reference = *driver_of_choice(arena, choice, variables);
    if (text_equal(reference.name, inquiry->suspect->name))
        reference.name = text_format(arena, "the reference %s", request->reference);
    inquiry->reference = ARENA_COPY(arena, reference);
    return check_driver_works(inquiry->reference, error);
}

static bool check_opencl_request(Inquiry *inquiry, const ExplainRequest *request, Error *error)
{
    if (request->recording && request->task->devices.count)
        return FAIL(error, CAUSE_USAGE,
                    "give either a recording or a task with its options, not both");
    return choose_opencl_reference(inquiry, request, error) &&
           (!request->recording || check_driver_works(inquiry->suspect, error));
}

static bool find_opencl_drivers(Inquiry *inquiry, const ExplainRequest *request, const LiveApp *app,
                                Error *error)
{
    (void)request;
    (void)app;
    return find_other_drivers(inquiry, error);
}

static const PlayerDriver *any_reference(const Inquiry *inquiry)
{
    return inquiry->reference;
}

/* An overrun is no excuse for a wrong value which also comes without the earlier launches. */
static bool excerpt_may_follow_overrun(Inquiry *inquiry, Lead *lead)
{
    Conclusion *conclusion = &lead->conclusion;
    return conclusion->blame != BLAME_APP && conclusion->kind != FAULT_BUILD_FAILURE &&
           !(conclusion->kind == FAULT_WRONG_VALUE && conclusion->blame &&
             !conclusion->is_unstable) &&
           !recurs_without_other_launches(inquiry, &lead->excerpt, conclusion);
}

static bool write_opencl_reproducer(Inquiry *inquiry, Lead *lead, const char *folder, Error *error)
{
    Conclusion *conclusion = &lead->conclusion;
    if (conclusion->early_write_size)
        return early_write_reproducer(conclusion->early_write_size, conclusion->summary, folder,
                                      error);
    return !lead->has_excerpt || hand_over(inquiry, &lead->excerpt, conclusion, folder, error);
}

static bool check_cuda_request(Inquiry *inquiry, const ExplainRequest *request, Error *error)
{
    if (request->replay->opencl)
        return FAIL(error, CAUSE_USAGE,
                    "the app uses CUDA, so " DRIVER_OPTION " chooses no suspect; use --device, or "
                    "--env LD_LIBRARY_PATH=FOLDER");
    return check_cuda_reference(inquiry, request->reference, error);
}

static bool find_cuda_suspect(Inquiry *inquiry, const ExplainRequest *request, const LiveApp *app,
                              Error *error)
{
    Devices chosen = request->task->devices;
    SuspectChoice choice = {app            ? app->device
                            : chosen.count ? chosen.items[0]
                                           : 0,
                            .is_certain = !app && chosen.count};
    return find_cuda_drivers(inquiry, request->reference, choice, error);
}

static const ApiRow rows[RECORDED_API_COUNT] = {
    [RECORDED_OPENCL] = {.check_request = check_opencl_request,
                         .find_drivers = find_opencl_drivers,
                         .last_reference = simulator_for_recording,
                         .second_driver = any_reference,
                         .is_own_reference = is_own_reference,
                         .search_differences = search_differences,
                         .examine_stop = examine_stop,
                         .trace_failed_call = trace_failed_call,
                         .search_unwritten_memory = search_memory_faults,
                         .search_earlier_overrun = search_earlier_overrun,
                         .may_follow_overrun = excerpt_may_follow_overrun,
                         .write_reproducer = write_opencl_reproducer,
                         .reproducer_command = "cc reproduce.c -lOpenCL && ./a.out",
                         .second_driver_advice =
                             "A second driver that can play the recording would decide. If you "
                             "lack PoCL, which needs no GPU, install pocl-opencl-icd.",
                         .threads = "Work-items",
                         .in_a_group = "In a group"},
    [RECORDED_CUDA] = {.check_request = check_cuda_request,
                       .find_drivers = find_cuda_suspect,
                       .last_reference = ptx_for_recording,
                       .second_driver = independent_witness,
                       .is_own_reference = is_own_cuda_reference,
                       .search_differences = search_cuda_differences,
                       .examine_stop = examine_cuda_play_stop,
                       .trace_failed_call = trace_failed_cuda_call,
                       .search_unwritten_memory = search_cuda_fills,
                       .search_earlier_overrun = search_earlier_cuda_overrun,
                       .may_follow_overrun = launch_may_follow_overrun,
                       .write_reproducer = write_cuda_reproducer,
                       .reproducer_command = CUDA_REPRODUCER_COMMAND,
                       .second_driver_advice =
                           "A fault that this card makes each time would not show. Another GPU, or "
                           "the checksums from a good host, as the --reference would decide.",
                       .threads = "Threads",
                       .in_a_group = "In a block"}};

const ApiRow *row_of(const Inquiry *inquiry)
{
    return &rows[inquiry->api];
}

const ApiRow *row_of_recording(const Recording *recording)
{
    return &rows[recording_facts(recording)->api_row];
}
