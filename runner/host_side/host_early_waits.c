/* Finds out whether the driver returns from a wait too early. FORCE_FULL_WAITS only keeps a promise
 * that the driver has made, so it changes nothing for a driver that keeps it too. */
#include "host_side/host_trials.h"

#include "gpu/forcing.h"

#include <stdlib.h>
#include <string.h>

/* Before version 2.2, a blocking write only promised that its own source could be used again. */
static bool promises_complete_writes(const RecordingFacts *facts)
{
    const char *version = facts->platform_version;
    if (!version || !starts_with(version, "OpenCL "))
        return false;
    char *end;
    long major = strtol(version + strlen("OpenCL "), &end, 10);
    return major > 2 || (major == 2 && starts_with(end, ".2"));
}

static void describe_early_write(HostSearch *search, Conclusion *found)
{
    Arena *arena = search->arena;
    const Inquiry *inquiry = search->inquiry;
    const Hazard *hazard = &search->hazards.of_kind[HAZARD_TRUSTED_WRITE];
    uint64_t size = sizeof(uint32_t);
    words_format(arena, &found->summary,
                 "%s returns from a blocking write before it is complete%s.",
                 inquiry->suspect->name,
                 hazard->count ? ", and then sends host memory that the app has used again" : "");
    if (hazard->count) {
        HostCall call;
        words_add(arena, &found->summary,
                  describe_hazard(arena, inquiry->recording, &search->hazards, HAZARD_TRUSTED_WRITE,
                                  &call));
        found->kind = FAULT_HOST_MEMORY;
        found->launch = call.launch;
        found->kernel = call.kernel;
        size = describe_call(arena, inquiry->recording, hazard->later, 0).size;
        if (hazard->calls.last != UINT64_MAX)
            name_caller(search, plain_on(inquiry->suspect), FORCE_BLOCKING_WRITES,
                        hazard->calls.first, &found->summary);
    }
    found->early_write_size = size;
}

static void judge_early_write(HostSearch *search, Conclusion *found)
{
    const RecordingFacts *facts = recording_facts(search->inquiry->recording);
    if (promises_complete_writes(facts)) {
        words_format(search->arena, &found->summary,
                     "The driver claims \"%s\". Since OpenCL 2.2, a blocking write may return only "
                     "when it is complete, and with it all that it waits for. Older versions "
                     "promised less, so an app is safer if it calls clFinish there.",
                     facts->platform_version);
        return;
    }
    found->blame = BLAME_NOBODY;
    words_add(search->arena, &found->summary,
              "OpenCL forbids that since version 2.2, but the driver claims an older one, whose "
              "text allowed it. The fault is the app's if it is meant to run on such drivers.");
}

Conclusion examine_early_waits(HostSearch *search)
{
    Arena *arena = search->arena;
    Setup plain = plain_on(search->inquiry->suspect), full = with(plain, FORCE_FULL_WAITS);
    AUTO_JSON json_t *forced = forced_report(search, full, FORCE_FULL_WAITS);
    if (!forced)
        return (Conclusion){0};
    json_int_t writes = json_integer_value(json_at(forced, "early_writes"));
    json_int_t others = json_integer_value(json_at(forced, "early_other_waits"));
    /* The recorder goes on watching a write only if the blocking write behind it was incomplete. */
    bool was_recorded = search->hazards.of_kind[HAZARD_TRUSTED_WRITE].count && !writes && !others;
    const char *seen =
        was_recorded
            ? "By the driver's own event, a blocking write returned too early in the recorded run."
            : text_format(
                  arena, "By the driver's own events, %s of the app's %s waits returned too early.",
                  writes + others ? count_text(arena, (uint64_t)(writes + others)) : "none",
                  count_text(arena, (uint64_t)json_integer_value(json_at(forced, "changed"))));
    add_outcome(search->inquiry, "checked waits", "%s", seen);
    Words evidence = WORDS(arena, seen);
    if (!(writes || others || was_recorded) ||
        !ends_alike(search, with(plain, FORCE_SERIAL), full) ||
        !confirm_effect(search, full, plain, &evidence))
        return (Conclusion){0};
    Conclusion found = {.blame = BLAME_DRIVER, .kind = FAULT_MISSING_SYNC};
    if (others)
        words_format(arena, &found.summary,
                     "%s returns from a wait before the work is complete, and the app goes on with "
                     "unfinished data.",
                     plain.driver->name);
    else
        describe_early_write(search, &found);
    words_extend(arena, &found.summary, evidence);
    if (!others)
        judge_early_write(search, &found);
    return found;
}
