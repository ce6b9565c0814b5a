/* Blames a failure on a driver, or on the lack of a GPU. That a driver is broken is not enough:
 * the way in which the app ended must fit. */
#include "base/escape.h"
#include "driver/findings.h"
#include "inspect/gpu_vendors.h"
#include "inspect/reason.h"
#include "judge/drivers.h"
#include "task/profile.h"
#include "task/slot_files.h"

#include <sys/wait.h>

/* These are matched against the log's reason in lower case, with a space at both ends. */
static const char about_finding_device[] =
    "* no device*|* no gpu*|* no * device*|* no * gpu*|* no opencl*|* no cuda*|*platform*|"
    "*device*not[ _]found*|*gpu*not found*|*device*available*|*gpu*available*|*find*device*|"
    "*find*gpu*|*getdevice*|*get_opencl_ids*|*get*device*|*cuinit*|*initiali[sz]*opencl*|"
    "*initiali[sz]*cuda*|*opencl*initiali[sz]*|*cuda*initiali[sz]*|*no_device*|*nodevice*|"
    "*driver*|*invalid*device*|*cl_invalid_device*|*acquire*device*|*select*device*";
static const char about_gpu[] =
    "*opencl*|*cuda*|*gpu*|*device*|* cl_*|*clcreate*|*clget*|*context*|* hip*|*-1001*";
/* The C library uses the word for disks. */
#define DISK_ERROR "left on device"

typedef enum {
    LOG_GIVES_NO_REASON,
    LOG_BLAMES_OTHER,
    LOG_BLAMES_GPU,
    LOG_FINDS_NO_DEVICE
} LogClaim;

typedef struct {
    Assessment *assessment;
    const DriverFindings *findings;
    LogClaim claim;
    bool crashed, hung, gave_up;
    Offers offers;
} Failure;

static LogClaim claim_of_log(const Assessment *assessment, const char *stdout_path)
{
    Arena *arena = assessment->arena;
    const Slot *slot = assessment->slot;
    const Profile *profile = slot->task->profile;
    KnownLines known = {0};
    if (profile)
        known = (KnownLines){profile->harmless_lines, profile->crash_lines};
    Reason reason =
        reason_in_log(arena, slot_path(arena, slot, STDERR_FILE), slot_stderr_offset(slot), known);
    if (!reason.is_complaint && stdout_path)
        reason = reason_in_log(arena, stdout_path, 0, known);
    if (!reason.is_complaint)
        return LOG_GIVES_NO_REASON;
    const char *text = text_format(arena, " %s ", text_lower(arena, reason.text));
    text = text_replace(arena, text, DISK_ERROR, "");
    return matches_any(about_finding_device, text) ? LOG_FINDS_NO_DEVICE
           : matches_any(about_gpu, text)          ? LOG_BLAMES_GPU
                                                   : LOG_BLAMES_OTHER;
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
    if (failure->claim == LOG_BLAMES_OTHER)
        return ended_alike && tried == YES && !driver->platforms.count;
    return ended_alike || (driver->state == DRIVER_CRASHES && failure->gave_up);
}

static const char *way_round(const Failure *failure, const Driver *broken)
{
    FOR_EACH (driver, failure->findings->drivers)
        if (!broken->is_loader && !driver->is_loader && text_equal(driver->api, broken->api) &&
            driver->state == DRIVER_WORKS && driver->platforms.count &&
            driver->platforms.items[0].devices.count)
            return text_format(failure->assessment->arena,
                               "%s To run without it, add --opencl-driver %s", broken->remedy,
                               shell_quote(failure->assessment->arena, driver_name(driver)));
    return broken->remedy;
}

static bool blame_fatal_driver(const Failure *failure)
{
    FOR_EACH (driver, failure->findings->drivers) {
        if (!is_fatal(failure, driver))
            continue;
        add_earlier_event(failure->assessment, EVENT_DRIVER, way_round(failure, driver), "%s",
                          driver_problem_text(failure->assessment->arena, driver));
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

/* Where the log gives no reason, the lack counts only if nothing else is known. An app that was
 * offered any device at all may have been using it when it crashed. */
static bool end_fits_lack(const Failure *failure)
{
    const DriverFindings *findings = failure->findings;
    bool tried = findings->use.tried_opencl == YES || findings->use.tried_cuda == YES;
    if (failure->claim == LOG_FINDS_NO_DEVICE)
        return true;
    if (failure->claim == LOG_BLAMES_GPU)
        return !failure->offers.count || *wanted_type(failure);
    if (failure->claim == LOG_BLAMES_OTHER || failure->assessment->event.text ||
        (!findings->apis.count && !tried) || (findings->choice && failure->offers.count))
        return false;
    return failure->gave_up || (failure->crashed && tried && !failure->offers.count);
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
    return failure->claim != LOG_GIVES_NO_REASON ||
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
        add_earlier_event(failure->assessment, EVENT_DRIVER, remedy, "the app got no GPU, and %s",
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
    add_earlier_event(assessment, EVENT_DRIVER, DEVICE_FILE_REMEDY,
                      "this account may not use the GPU: it has no permission for %s",
                      findings->forbidden_file);
    return true;
}

static void blame_gpu_type(const Failure *failure)
{
    Assessment *assessment = failure->assessment;
    Arena *arena = assessment->arena;
    const char *type = shell_quote(arena, most_capable_gpu_type(failure->findings->gpu_types));
    const char *next = text_format(arena, "Run it again with --gpu-type %s.", type);
    if (*wanted_type(failure))
        add_earlier_event(assessment, EVENT_DRIVER, next,
                          "the task is for a GPU of type %s, which %s; --gpu-type %s gives it the "
                          "one that is here",
                          wanted_type(failure),
                          failure->findings->choice ? "the chosen driver does not offer"
                                                    : "this host lacks",
                          type);
    else
        add_earlier_event(assessment, EVENT_DRIVER, next,
                          "the program is packed, which hides whether it needs a GPU, so it was "
                          "given none");
}

static void blame_lack_of_gpu(const Failure *failure)
{
    Assessment *assessment = failure->assessment;
    Arena *arena = assessment->arena;
    const DriverFindings *findings = failure->findings;
    Words apis = findings->apis;
    bool has_opencl = words_contain(apis, API_OPENCL) || (!apis.count && findings->is_packed);
    const char *names = apis.count ? words_join(arena, apis, " or ") : "a GPU";
    const char *lack = "this host has no GPU", *next = "Run it on a computer with a GPU.";
    if (findings->choice && has_opencl) {
        lack = "the chosen driver offers no GPU";
    } else if (findings->card_types.count) {
        lack = text_format(arena, "no driver offers it this host's %s GPU",
                           findings->card_types.items[0]);
        next = text_format(arena, "Install the card's driver for %s.", names);
    }
    if (has_opencl && wants_processor(failure))
        add_earlier_event(assessment, EVENT_DRIVER,
                          findings->choice ? "Leave out --cpu-as-gpu, or choose another driver."
                                           : "Install pocl-opencl-icd.",
                          "the app was offered no OpenCL driver for the processor, which "
                          "--cpu-as-gpu needs");
    else if (has_opencl)
        add_earlier_event(
            assessment, EVENT_DRIVER,
            findings->card_types.count && !findings->choice ? next
                                                            : "Run it again with --cpu-as-gpu.",
            "the program uses %s, and %s; --cpu-as-gpu runs it on the processor instead", names,
            lack);
    else
        add_earlier_event(assessment, EVENT_DRIVER, next,
                          "the program uses %s, and %s; --cpu-as-gpu can stand in for one only "
                          "with an OpenCL build",
                          names, lack);
}

void explain_driver_failure(Assessment *assessment)
{
    const DriverFindings *findings = assessment->observation->later.drivers;
    const AppStart *start = assessment->start;
    Exit exit = app_or_tool_exit(start);
    Failure failure = {.assessment = assessment,
                       .findings = findings,
                       .claim = claim_of_log(assessment, findings->stdout_path),
                       .hung = start->ending != ENDED_BY_ITSELF,
                       .offers = offered_devices(assessment->arena, findings->drivers)};
    failure.crashed = assessment->log.crash_line || start->runtime_end.crash ||
                      (!failure.hung && exit.known && WIFSIGNALED(exit.status));
    failure.gave_up =
        !failure.hung && !failure.crashed && (exit.status || assessment->log.finish_code);
    if (blame_fatal_driver(&failure) || !lacks_device(&failure) || !end_fits_lack(&failure) ||
        blame_driver_without_device(&failure) || blame_broken_drivers(&failure))
        return;
    if (findings->gpu_types.count && !wants_processor(&failure))
        blame_gpu_type(&failure);
    else if (findings->apis.count || findings->is_packed)
        blame_lack_of_gpu(&failure);
}
