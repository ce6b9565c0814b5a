#include "driver/findings.h"

#include "inspect/gpu.h"

static Words possible_apis(Arena *arena, const DriverFindings *findings)
{
    Words apis = words_copy(arena, findings->apis);
    if (findings->choice || (findings->is_packed && !findings->apis.count))
        words_add_once(arena, &apis, API_OPENCL);
    if (findings->is_packed && !findings->apis.count)
        words_add(arena, &apis, API_CUDA);
    return apis;
}

DriverWatch driver_findings_begin(Arena *arena, const DriverFindings *findings)
{
    return driver_watch_begin(arena, &findings->user, possible_apis(arena, findings),
                              findings->choice);
}

void driver_findings_end(Arena *arena, DriverWatch *watch, DriverFindings *findings)
{
    findings->use = driver_watch_end(watch);
    if (findings->choice)
        findings->drivers = survey_drivers(arena, WORDS(arena, API_OPENCL),
                                           &findings->choice->drivers, &findings->user);
}

void driver_findings_explain_failure(Arena *arena, DriverFindings *findings)
{
    Words apis = possible_apis(arena, findings);
    /* The chosen drivers have been asked, and one that hangs is not waited for twice. */
    Drivers more =
        survey_drivers(arena, apis, findings->choice ? &(Drivers){0} : NULL, &findings->user);
    LIST_EXTEND(arena, &findings->drivers, more);
    findings->explains_failure = true;
    findings->gpu_types = offered_gpu_types(arena, apis, findings->drivers);
    if (host_gpu_type())
        words_add(arena, &findings->card_types, host_gpu_type());
    words_extend(arena, &findings->card_types, drm_gpu_types(arena));
    Words forbidden = forbidden_device_files(arena);
    findings->forbidden_file = forbidden.count ? forbidden.items[0] : NULL;
}
