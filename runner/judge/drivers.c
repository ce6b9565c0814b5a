#include "judge/drivers.h"

#include "driver/findings.h"
#include "judge/wrapper.h"

#define CHECK "opencl-driver"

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

/* Any process may have opened the other driver. An app that failed may not have got as far as
 * OpenCL, so its failure stands unless its loader is one that we could not see beforehand. */
static void check_other_driver(Assessment *assessment, const DriverFindings *findings)
{
    const char *text = text_format(
        assessment->arena,
        "the app did not load the chosen driver, but %s was loaded while it ran, so this run says "
        "nothing about \"%s\"",
        findings->use.other_driver, findings->choice->given);
    if (has_failed_check(assessment) && !findings->is_packed && !ran_wrapper(assessment))
        add_warning(assessment, "%s", text);
    else
        add_check(assessment, CHECK, CAUSE_CANNOT_START,
                  "%s; move the other drivers' files out of /etc/OpenCL/vendors instead", text);
}

static void check_choice(Assessment *assessment, const DriverFindings *findings)
{
    const DriverUse *use = &findings->use;
    bool may_use_opencl = words_contain(findings->apis, API_OPENCL) || findings->is_packed;
    if (use->read_choice == YES || (use->loaded_choice && !use->other_driver))
        check_choice_works(assessment, findings);
    else if (use->other_driver && may_use_opencl)
        check_other_driver(assessment, findings);
    else if (use->read_choice == UNKNOWN)
        add_warning(assessment, "it could not be checked that the app obeyed --opencl-driver");
    else if (!has_failed_check(assessment))
        add_warning(assessment, "--opencl-driver had no effect: the app did not load that driver");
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
    if (findings->explains_failure && findings->is_in_service)
        add_warning(assessment, "the drivers were examined outside the service and with your "
                                "variables, so the app may have found them otherwise");
}
