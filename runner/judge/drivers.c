#include "judge/drivers.h"

#include "driver/findings.h"

#define CHECK "opencl-driver"

static bool may_use_opencl(const Assessment *assessment, const DriverFindings *findings)
{
    return words_contain(findings->apis, API_OPENCL) || findings->is_packed ||
           (!findings->apis.count && task_uses_gpu(assessment->slot->task));
}

static bool has_failed_check(const Assessment *assessment)
{
    FOR_EACH (check, assessment->verdict.checks)
        if (check->result == CHECK_FAILED)
            return true;
    return false;
}

/* An app may make do without OpenCL, and its pass then says nothing of the driver. */
static void check_choice_works(Assessment *assessment, const DriverFindings *findings)
{
    Arena *arena = assessment->arena;
    Words names = {0}, problems = {0};
    FOR_EACH (driver, findings->drivers) {
        if (driver->state == DRIVER_DOES_NOT_LOAD || driver->state == DRIVER_REFUSES)
            words_add(arena, &problems, driver_problem_text(arena, driver));
        else if (text_equal(driver->api, API_OPENCL))
            words_add(arena, &names, driver_name(driver));
    }
    if (names.count)
        add_check(assessment, CHECK, CAUSE_OK, "the app was offered only %s",
                  words_join(arena, names, " and "));
    else if (problems.count && !has_failed_check(assessment))
        add_unknown_check(assessment, CHECK, true,
                          "the app ran without the chosen driver, because %s", problems.items[0]);
}

static void check_choice(Assessment *assessment, const DriverFindings *findings)
{
    const DriverUse *use = &findings->use;
    if (use->read_choice == YES || (use->loaded_choice && !use->other_driver))
        check_choice_works(assessment, findings);
    else if (use->other_driver && may_use_opencl(assessment, findings))
        add_check(assessment, CHECK, CAUSE_CANNOT_START,
                  "the app ignored --opencl-driver and loaded %s, so this run says nothing about "
                  "\"%s\"; move the other drivers' files out of /etc/OpenCL/vendors instead",
                  use->other_driver, findings->choice->given);
    else if (use->read_choice == UNKNOWN)
        add_warning(assessment, "it could not be checked that the app obeyed --opencl-driver");
    else if (!has_failed_check(assessment))
        add_caveat(assessment, "--opencl-driver had no effect: the app loaded no OpenCL driver");
}

void assess_drivers(Assessment *assessment)
{
    const DriverFindings *findings = assessment->observation->later.drivers;
    if (!findings || !assessment->start->launches.count)
        return;
    if (findings->choice)
        check_choice(assessment, findings);
    if (findings->explains_failure)
        explain_driver_failure(assessment);
}
