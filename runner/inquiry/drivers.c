#include "inquiry/drivers.h"

#include "base/path.h"
#include "driver/installed.h"
#include "driver/survey.h"

#include <string.h>

#define SIMULATOR "Oclgrind"

/* Oclgrind runs some tens of thousands of simple work-items a second. */
static const double most_simulated_items = 2e6;

const PlayerDriver *driver_of_choice(Arena *arena, const OpenclChoice *choice, Words variables)
{
    PlayerDriver driver = {.name = choice ? choice->given : "the installed driver",
                           .opencl = choice,
                           .variables = variables};
    if (choice && *path_name(choice->given))
        driver.name = path_name(choice->given);
    return ARENA_COPY(arena, driver);
}

static Drivers asked_drivers(Arena *arena, const PlayerDriver *driver)
{
    Drivers drivers = {0};
    if (driver->opencl)
        LIST_EXTEND(arena, &drivers, driver->opencl->drivers);
    else
        drivers = installed_opencl_drivers(arena, driver->variables);
    ask_drivers(arena, &(DriverUser){.variables = driver->variables}, &drivers);
    return drivers;
}

/* A driver is the likelier to be the one that the user means, the higher this is. It is 0 for one
 * without a device. `facts` may be NULL. */
static int rank_of(const Driver *driver, const RecordingFacts *facts)
{
    int rank = 0;
    FOR_EACH (platform, driver->platforms)
        FOR_EACH (device, platform->devices) {
            bool is_recorded = facts && text_equal(platform->name, facts->platform) &&
                               text_equal(device->name, facts->device);
            int own = is_recorded ? 3 : device->is_gpu ? 2 : 1;
            rank = own > rank ? own : rank;
        }
    return driver->state == DRIVER_WORKS ? rank : 0;
}

/* Oclgrind lists its one device as a processor, and as a GPU of no known vendor. */
bool has_only_processor(const PlayerDriver *driver)
{
    SCOPED_ARENA(scratch);
    Words gpus = {0}, processors = {0};
    FOR_EACH (each, asked_drivers(&scratch, driver))
        FOR_EACH (platform, each->platforms)
            FOR_EACH (device, platform->devices)
                words_add(&scratch, device->is_gpu ? &gpus : &processors, device->name);
    FOR_EACH (gpu, gpus)
        if (!words_contain(processors, *gpu))
            return false;
    return processors.count;
}

bool check_driver_works(const PlayerDriver *driver, Error *error)
{
    SCOPED_ARENA(scratch);
    Drivers drivers = asked_drivers(&scratch, driver);
    FOR_EACH (each, drivers)
        if (rank_of(each, NULL))
            return true;
    FOR_EACH (each, drivers)
        if (each->problem)
            return FAIL(error, CAUSE_CANNOT_START, "%s", driver_problem_text(&scratch, each));
    const char *hint = drivers.count ? driver_device_hint(drivers.items) : NULL;
    return FAIL(error, CAUSE_CANNOT_START, "%s offers no OpenCL device%s%s", driver->name,
                hint ? "; " : "", hint ? hint : "");
}

static const PlayerDriver *as_player_driver(Arena *arena, const Driver *driver, Words variables)
{
    OpenclChoice *choice = arena_alloc(arena, sizeof *choice);
    choice->given = driver->icd ? driver->icd : driver->library;
    *LIST_ADD(arena, &choice->drivers) =
        (Driver){.api = API_OPENCL, .icd = driver->icd, .library = driver->library};
    return driver_of_choice(arena, choice, variables);
}

static bool is_library_of(const Driver *driver, const PlayerDriver *chosen)
{
    SCOPED_ARENA(scratch);
    if (!chosen)
        return false;
    DriverUser user = {.variables = chosen->variables};
    const char *path = driver_file(&scratch, &user, driver);
    FOR_EACH (each, chosen->opencl->drivers) {
        const char *other = driver_file(&scratch, &user, each);
        if (path && other && same_file(path, other))
            return true;
    }
    return false;
}

bool is_own_reference(const Inquiry *inquiry)
{
    const PlayerDriver *reference = inquiry->reference;
    return reference && reference->opencl && reference->opencl->drivers.count == 1 &&
           is_library_of(reference->opencl->drivers.items, inquiry->suspect);
}

bool find_other_drivers(Inquiry *inquiry, Error *error)
{
    Arena *arena = inquiry->arena;
    Words variables = inquiry->suspect->variables;
    const RecordingFacts *facts = recording_facts(inquiry->recording);
    Drivers installed = asked_drivers(arena, &(PlayerDriver){.variables = variables});
    if (!inquiry->suspect->opencl) {
        const Driver *best = NULL;
        FOR_EACH (driver, installed)
            if (rank_of(driver, facts) > (best ? rank_of(best, facts) : 0))
                best = driver;
        if (!best)
            return FAIL(error, CAUSE_CANNOT_START,
                        "no installed OpenCL driver offers a device; see `boinc-replay doctor`");
        inquiry->suspect = as_player_driver(arena, best, variables);
    }
    FOR_EACH (driver, installed) {
        bool is_known =
            is_library_of(driver, inquiry->suspect) || is_library_of(driver, inquiry->reference);
        FOR_EACH (other, inquiry->others)
            is_known |= is_library_of(driver, other);
        if (!is_known && rank_of(driver, NULL) && !strstr(driver_name(driver), SIMULATOR))
            *LIST_ADD(arena, &inquiry->others) = *as_player_driver(arena, driver, variables);
    }
    return true;
}

static double work_items(const Recording *recording)
{
    SCOPED_ARENA(scratch);
    Cursor *cursor = recording_cursor(&scratch, recording);
    double total = 0;
    for (const Entry *entry; total <= most_simulated_items && (entry = cursor_next(cursor));) {
        const WorkRange *range = &entry->fields.range;
        double items = entry->fields.type == ENTRY_LAUNCH;
        for (uint64_t i = 0; i < range->dimensions && i < COUNT_OF(range->global); i++)
            items *= (double)range->global[i];
        total += items;
    }
    return total;
}

const PlayerDriver *simulator_for_recording(Inquiry *inquiry)
{
    Arena *arena = inquiry->arena;
    const char *path = path_of_command(arena, "oclgrind");
    if (!path || work_items(inquiry->recording) > most_simulated_items)
        return NULL;
    PlayerDriver driver = {.name = SIMULATOR,
                           .variables = inquiry->suspect->variables,
                           .launcher = WORDS(arena, path)};
    return ARENA_COPY(arena, driver);
}
