/* Blames a failure on a driver, or on the lack of a GPU. That a driver is broken is not enough:
 * the way in which the app ended must fit. */
#include "base/escape.h"
#include "driver/findings.h"
#include "inspect/gpu_vendors.h"
#include "judge/drivers.h"
#include "judge/gpu_complaint.h"
#include "task/device.h"

#include <string.h>
#include <sys/wait.h>

typedef struct {
    Assessment *assessment;
    const DriverFindings *findings;
    GpuComplaint complaint;
    bool crashed, hung, gave_up;
    Offers offers;
} Failure;

/* A failed call that a probe saw, or the end of a wrapper's child, says as much as the log. */
static GpuComplaint complaint_of(const Assessment *assessment)
{
    const char *event = assessment->event.text,
               *obstacle = assessment->observation->later.startup_obstacle;
    if (obstacle)
        return strstr(obstacle, "libcuda.so") ? COMPLAINT_NO_DEVICE : COMPLAINT_UNRELATED;
    if (event && gpu_complaint_in(event) == COMPLAINT_NO_DEVICE)
        return COMPLAINT_NO_DEVICE;
    if (assessment->reason.is_complaint)
        return gpu_complaint_in(assessment->reason.text);
    bool printed_help = matches_any("[Uu]sage:*|USAGE:*", assessment->reason.text);
    bool is_unrelated = event || printed_help || assessment->reason.has_fallen_back ||
                        assessment->unfollowed_links.count;
    return is_unrelated ? COMPLAINT_UNRELATED : COMPLAINT_NONE;
}

/* `options` may be NULL. Otherwise the next step is a new run with them. */
static void blame(const Failure *failure, const char *text, const char *next_step,
                  const char *options)
{
    add_earlier_event(failure->assessment, EVENT_DRIVER, next_step, "%s", text);
    failure->assessment->event.next_options = options;
}

static Answer app_tried(const Failure *failure, const Driver *driver)
{
    const DriverUse *use = &failure->findings->use;
    return text_equal(driver->api, API_OPENCL) ? use->tried_opencl : use->tried_cuda;
}

static bool loader_works(const Failure *failure)
{
    FOR_EACH (driver, failure->findings->drivers)
        if (driver->is_loader && driver->state == DRIVER_WORKS)
            return true;
    return false;
}

/* A loader loads every driver, so one that crashes or hangs takes down an app that has no use for
 * it. An app that got past the loader may have failed by itself, if it says so. */
static bool is_fatal(const Failure *failure, const Driver *driver)
{
    Answer tried = app_tried(failure, driver);
    if (driver->state < DRIVER_CRASHES || !driver->problem || tried == NO ||
        (text_equal(driver->api, API_OPENCL) && loader_works(failure)))
        return false;
    bool ended_alike = driver->state == DRIVER_HANGS ? failure->hung : failure->crashed;
    const char *said = failure->assessment->reason.text;
    if (driver->state == DRIVER_CRASHES && failure->gave_up && *said &&
        (strstr(driver->problem, said) || (driver->path && strstr(said, driver->path))))
        return true;
    if (failure->complaint == COMPLAINT_UNRELATED)
        return ended_alike && tried == YES && !driver->platforms.count;
    return ended_alike || (driver->state == DRIVER_CRASHES && failure->gave_up);
}

static const Driver *working_neighbour(const Failure *failure, const Driver *broken)
{
    FOR_EACH (driver, failure->findings->drivers)
        if (!driver->is_loader && text_equal(driver->api, broken->api) &&
            driver->state == DRIVER_WORKS && driver->platforms.count &&
            driver->platforms.items[0].devices.count)
            return driver;
    return NULL;
}

static bool blame_fatal_driver(const Failure *failure)
{
    Arena *arena = failure->assessment->arena;
    FOR_EACH (driver, failure->findings->drivers) {
        if (!is_fatal(failure, driver))
            continue;
        const Driver *other = failure->findings->choice ? NULL : working_neighbour(failure, driver);
        const char *text = driver_problem_text(arena, driver);
        if (other)
            blame(failure, text,
                  text_format(arena, "%s Meanwhile, run with one that works", driver->remedy),
                  shell_command(arena, WORDS(arena, "--opencl-driver", driver_name(other))));
        else
            blame(failure, text, driver->remedy, NULL);
        return true;
    }
    return false;
}

static const char *wanted_type(const Failure *failure)
{
    return failure->assessment->slot->task->version.usage.gpu_type;
}

static bool wants_processor(const Failure *failure)
{
    return failure->assessment->observation->gpu->options.cpu_as_gpu;
}

/* A driver that could not be asked may have the device. */
static bool lacks_device(const Failure *failure)
{
    const DriverFindings *findings = failure->findings;
    FOR_EACH (driver, findings->drivers)
        if (driver->state == DRIVER_UNKNOWN)
            return false;
    if (wants_processor(failure)) {
        FOR_EACH (offer, failure->offers)
            if (!offer->device->is_gpu)
                return false;
        return true;
    }
    if (*wanted_type(failure))
        return !words_contain(findings->gpu_types, wanted_type(failure));
    return !findings->gpu_types.count || (findings->is_packed && !findings->apis.count);
}

/* An app may complain and then make do with the processor. So the lack counts only if it had not
 * begun its work, and it counts for less if the app was offered any device at all. boinc_finish
 * itself reports a fraction of 1. */
static bool end_fits_lack(const Failure *failure)
{
    const DriverFindings *findings = failure->findings;
    const WorkDone *work = &failure->assessment->observation->work;
    bool tried = findings->use.tried_opencl == YES || findings->use.tried_cuda == YES;
    bool has_other_device = failure->offers.count;
    if (failure->complaint == COMPLAINT_UNRELATED ||
        (!findings->apis.count && !findings->is_packed) || work->checkpoints ||
        (work->first_fraction > 0 && work->first_fraction < 1))
        return false;
    if (failure->complaint == COMPLAINT_NO_DEVICE)
        return !failure->hung || !has_other_device;
    if (failure->complaint == COMPLAINT_ABOUT_GPU)
        return !has_other_device;
    /* An app that said something, and opened no driver, gave up for a reason of its own. */
    bool never_asked = findings->use.tried_opencl == NO && findings->use.tried_cuda != YES &&
                       !words_contain(findings->apis, API_CUDA);
    if ((never_asked && *failure->assessment->reason.text) || (!findings->apis.count && !tried) ||
        (findings->choice && has_other_device))
        return false;
    return failure->gave_up || (failure->crashed && tried && !has_other_device);
}

static bool could_have_served(const Failure *failure, const Driver *driver)
{
    const DriverFindings *findings = failure->findings;
    const char *wanted = wanted_type(failure);
    if (!text_equal(driver->api, API_OPENCL) &&
        (wants_processor(failure) || (*wanted && !text_equal(wanted, GPU_TYPE_NVIDIA))))
        return false;
    if (findings->gpu_types.count && !wants_processor(failure) &&
        !words_contain(findings->card_types, wanted))
        return false;
    return failure->complaint != COMPLAINT_NONE ||
           (app_tried(failure, driver) != NO && (!failure->offers.count || *wanted));
}

static bool blame_broken_drivers(const Failure *failure)
{
    Arena *arena = failure->assessment->arena;
    Words problems = {0};
    const char *remedy = NULL;
    FOR_EACH (driver, failure->findings->drivers) {
        if (!driver->problem || !could_have_served(failure, driver))
            continue;
        words_add(arena, &problems, driver_problem_text(arena, driver));
        remedy = remedy ? remedy : driver->remedy;
    }
    if (problems.count)
        add_earlier_event(failure->assessment, EVENT_DRIVER, remedy,
                          "%s. No other driver offers a device that the app can use",
                          words_join(arena, problems, "; "));
    return problems.count;
}

static bool blame_driver_without_device(const Failure *failure)
{
    Assessment *assessment = failure->assessment;
    const DriverFindings *findings = failure->findings;
    FOR_EACH (driver, findings->drivers) {
        const char *hint = driver->is_loader ? NULL : driver_device_hint(driver);
        if (!hint || !findings->choice)
            continue;
        add_earlier_event(assessment, EVENT_DRIVER, hint, "%s offers no device",
                          driver_title(assessment->arena, driver));
        return true;
    }
    if (!findings->forbidden_file || wants_processor(failure) || findings->gpu_types.count)
        return false;
    add_earlier_event(assessment, EVENT_DRIVER, "Run " DEVICE_FILE_REMEDY ".",
                      "this account may not use the GPU: it has no permission for %s",
                      findings->forbidden_file);
    return true;
}

static void blame_gpu_type(const Failure *failure)
{
    Arena *arena = failure->assessment->arena;
    const DriverFindings *findings = failure->findings;
    const char *option = shell_command(
        arena, WORDS(arena, "--gpu-type", most_capable_gpu_type(findings->gpu_types)));
    const char *text =
        "the program is packed, which hides whether it needs a GPU, so it was given none";
    if (*wanted_type(failure))
        text = text_format(
            arena, "the task is for a GPU of type %s, which %s; %s gives it the one that is here",
            wanted_type(failure),
            findings->choice ? "the chosen driver does not offer" : "this host lacks", option);
    blame(failure, text, "Run it on this host's GPU", option);
}

/* A packed program shows no API, and one that complains of its GPU may use any. */
static void blame_lack_of_gpu(const Failure *failure)
{
    Arena *arena = failure->assessment->arena;
    const DriverFindings *findings = failure->findings;
    Words apis = findings->apis, cards = findings->card_types;
    bool has_opencl = !apis.count || words_contain(apis, API_OPENCL);
    bool has_choice = has_opencl && findings->choice;
    const char *vendor = has_opencl ? NULL : vendor_of_api(apis.items[0]);
    const char *names = apis.count ? words_join(arena, apis, " or ") : "a GPU";
    bool lacks_driver = !has_choice && cards.count && (!vendor || words_contain(cards, vendor));
    const char *lack = has_choice     ? "the chosen driver offers no GPU"
                       : lacks_driver ? text_format(arena, "no driver offers it this host's %s GPU",
                                                    vendor ? vendor : cards.items[0])
                       : cards.count
                           ? text_format(arena, "this host's GPU is of type %s", cards.items[0])
                           : "this host has no GPU";
    bool needs_real_gpu = failure->assessment->slot->task->layout->needs_real_gpu;
    const char *text =
        text_format(arena, "the program uses %s, and %s%s", names, lack,
                    needs_real_gpu ? ""
                    : has_opencl   ? "; --cpu-as-gpu runs it on the processor instead"
                                 : "; --cpu-as-gpu can stand in for one only with an OpenCL build");
    if (has_opencl && wants_processor(failure))
        blame(failure,
              "the app was offered no OpenCL driver for the processor, which --cpu-as-gpu needs",
              has_choice ? "Leave out --cpu-as-gpu, or choose another driver."
                         : "Install pocl-opencl-icd.",
              NULL);
    else if (lacks_driver)
        blame(failure, text,
              text_format(arena, "Install the card's driver for %s.",
                          apis.count ? names : "OpenCL and CUDA"),
              NULL);
    else if (has_opencl && !needs_real_gpu)
        blame(failure, text, "Run it on the processor", "--cpu-as-gpu");
    else
        blame(failure, text,
              text_format(arena, "Run it on a computer with a GPU of type %s.", vendor), NULL);
}

void explain_driver_failure(Assessment *assessment)
{
    const DriverFindings *findings = assessment->observation->later.drivers;
    const AppStart *start = assessment->start;
    Exit exit = app_or_tool_exit(start);
    Failure failure = {.assessment = assessment,
                       .findings = findings,
                       .complaint = complaint_of(assessment),
                       .hung = start->ending != ENDED_BY_ITSELF,
                       .offers = offered_devices(assessment->arena, findings->drivers)};
    failure.crashed = assessment->log.crash_line || start->runtime_end.crash ||
                      (!failure.hung && exit.known && WIFSIGNALED(exit.status));
    failure.gave_up = !failure.hung && !failure.crashed &&
                      ((exit.known && !is_good_exit(assessment->protocol, exit.status)) ||
                       assessment->log.finish_code);
    if (blame_fatal_driver(&failure) || !task_may_use_gpu(assessment->slot->task) ||
        !lacks_device(&failure) || !end_fits_lack(&failure) ||
        blame_driver_without_device(&failure) || blame_broken_drivers(&failure))
        return;
    if (findings->gpu_types.count && !wants_processor(&failure))
        blame_gpu_type(&failure);
    else
        blame_lack_of_gpu(&failure);
}
