#include "inquiry/explanation.h"

void add_outcome(Inquiry *inquiry, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *outcome = text_vformat(inquiry->arena, format, arguments);
    va_end(arguments);
    *LIST_ADD(inquiry->arena, &inquiry->outcomes) =
        (ExperimentOutcome){.name = name, .outcome = outcome};
    experiment_note(inquiry->experiment, "%s: %s", name, outcome);
}

const char *blame_word(Blame blame)
{
    static const char *const words[] = {[BLAME_APP] = "app", [BLAME_DRIVER] = "driver"};
    return words[blame];
}

const char *fault_word(FaultKind kind)
{
    static const char *const words[] = {[FAULT_WRONG_VALUE] = "wrong-value",
                                        [FAULT_UNINITIALISED_READ] = "uninitialised-read",
                                        [FAULT_OUT_OF_BOUNDS] = "out-of-bounds",
                                        [FAULT_RACE] = "race",
                                        [FAULT_HOST_MEMORY] = "host-memory",
                                        [FAULT_MISSING_SYNC] = "missing-sync",
                                        [FAULT_BUILD_FAILURE] = "build-failure",
                                        [FAULT_API_ERROR] = "api-error",
                                        [FAULT_CRASH] = "fault",
                                        [FAULT_HANG] = "hang",
                                        [FAULT_ROUNDING] = "rounding"};
    return words[kind];
}
