/* Finds out whether the app relies on what new buffers hold, or on a buffer being its host memory.
 */
#include "host_side/host_trials.h"

#include "gpu/forcing.h"

static void leave_undecided(HostSearch *search, Conclusion *found, const char *doubt, Setup test)
{
    found->blame = BLAME_NOBODY;
    words_format(search->arena, &found->summary,
                 "%s If %s changes the outcome on a second driver too, the fault is the app's.",
                 doubt, forcing_text(search, test));
}

static bool private_copy_matters(HostSearch *search, const PlayerDriver *driver, Words *evidence)
{
    Setup plain = plain_on(driver), private = with(plain, FORCE_PRIVATE_BUFFERS);
    if (!try_setup(search, "private buffers", private, plain) || !removes_symptom(search, private))
        return false;
    Setup control = probed_on(driver);
    return passes(search, plain) ? confirm_effect(search, control, private, evidence)
                                 : confirm_effect(search, private, control, evidence);
}

static Conclusion host_memory_fault(HostSearch *search, const PlayerDriver *driver, Words evidence)
{
    Arena *arena = search->arena;
    bool is_seen = search->hazards.of_kind[HAZARD_CHANGED_BUFFER].count;
    HostCall call = {0};
    const char *sentence =
        is_seen ? describe_hazard(arena, search->inquiry->recording, &search->hazards,
                                  HAZARD_CHANGED_BUFFER, &call)
                : "The app's outcome depends on whether a CL_MEM_USE_HOST_PTR buffer is its host "
                  "memory or a copy of it.";
    Conclusion found = {BLAME_APP, FAULT_HOST_MEMORY, call.launch, call.kernel,
                        .summary = WORDS(arena, sentence)};
    words_extend(arena, &found.summary, evidence);
    if (is_seen || driver != search->inquiry->suspect)
        words_add(arena, &found.summary,
                  "OpenCL allows a driver to keep a copy, which only maps bring up to date.");
    else
        leave_undecided(search, &found, "The driver may mishandle such buffers.",
                        with(plain_on(driver), FORCE_PRIVATE_BUFFERS));
    return found;
}

Conclusion examine_private_buffers(HostSearch *search)
{
    const Inquiry *inquiry = search->inquiry;
    if (!search->hazards.uses_host_memory)
        return (Conclusion){0};
    Words evidence = {0};
    bool has_reference = search->app->on_reference.directory;
    /* The reference comes first, since what shows there is evidence against the app. */
    if (has_reference && private_copy_matters(search, search->app->reference, &evidence))
        return host_memory_fault(search, search->app->reference, evidence);
    if ((search->has_symptom || !has_reference) &&
        private_copy_matters(search, inquiry->suspect, &evidence))
        return host_memory_fault(search, inquiry->suspect, evidence);
    return (Conclusion){0};
}

/* What shows on the suspect blames nobody by itself. */
static bool confirm_fill(HostSearch *search, Setup zeroed, Setup other, Words *evidence)
{
    unsigned rounds = search->api->fill_rounds;
    return rounds && zeroed.driver == search->inquiry->suspect
               ? always_differs(search, zeroed, other, rounds, evidence)
               : confirm_effect(search, zeroed, other, evidence);
}

static bool fill_matters(HostSearch *search, const PlayerDriver *driver, Words *evidence)
{
    Setup plain = plain_on(driver), filled = with_fill(plain, UPSETTING_FILL);
    Setup zeroed = with_fill(plain, 0);
    return try_setup(search, "filled buffers", filled, plain) && passes(search, zeroed) &&
           ends_otherwise(search, zeroed, filled) && confirm_fill(search, zeroed, filled, evidence);
}

static bool is_cured_by_zeros(HostSearch *search, Words *evidence)
{
    FOR_EACH (driver, drivers_in_question(search)) {
        Setup plain = plain_on(*driver), zeroed = with_fill(plain, 0);
        if (try_setup(search, "zeroed buffers", zeroed, plain) && passes(search, zeroed) &&
            removes_symptom(search, zeroed))
            return confirm_fill(search, zeroed, plain, evidence);
    }
    return false;
}

Conclusion examine_new_buffers(HostSearch *search)
{
    const PlayerDriver *suspect = search->inquiry->suspect;
    Conclusion found = {
        BLAME_APP, FAULT_UNINITIALISED_READ,
        .summary =
            WORDS(search->arena,
                  text_format(
                      search->arena,
                      "The app's outcome depends on what a new buffer holds, which %s leaves open.",
                      search->api->name))};
    if (search->has_symptom && !is_cured_by_zeros(search, &found.summary))
        return (Conclusion){0};
    DriverList drivers = witnesses(search);
    if (drivers.count && fill_matters(search, drivers.items[0], &found.summary))
        return found;
    if (!search->has_symptom && (drivers.count || !fill_matters(search, suspect, &found.summary)))
        return (Conclusion){0};
    leave_undecided(search, &found, "A driver that loses a write would show the same.",
                    with_fill(plain_on(suspect), UPSETTING_FILL));
    return found;
}
