#include "driver/survey.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/variables.h"
#include "driver/installed.h"
#include "driver/query.h"
#include "inspect/driver_process.h"
#include "inspect/gpu.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define OWN_PROGRAM "/proc/self/exe"

/* These APIs have no driver that we can ask, and only one vendor. */
static const struct {
    const char *api, *gpu_type;
} single_vendor_apis[] = {{"HIP", GPU_TYPE_AMD}, {"CAL", GPU_TYPE_AMD}};

typedef struct {
    Words argv, environment;
} Query;

/* The drivers of a Windows program or a script are loaded by a program like ours. */
static LibrarySearch search_of(Arena *arena, const DriverUser *user)
{
    bool is_elf = user->program && binary_facts(arena, user->program).format == BINARY_ELF;
    const char *plain = installed_file(arena, QUERY_PROGRAM);
    return (LibrarySearch){is_elf           ? user->program
                           : is_file(plain) ? plain
                                            : OWN_PROGRAM,
                           user->directory ? user->directory : ".",
                           variable_value(user->variables, "LD_LIBRARY_PATH")};
}

const char *driver_file(Arena *arena, const DriverUser *user, const Driver *driver)
{
    LibrarySearch search = search_of(arena, user);
    return *driver->library ? find_library(arena, &search, driver->library) : NULL;
}

void examine_drivers(Arena *arena, const DriverUser *user, Drivers *drivers)
{
    LibrarySearch search = search_of(arena, user);
    FOR_EACH (driver, *drivers) {
        driver_examine_files(arena, &search, driver);
        driver_blame_hidden_library(arena, &search, driver);
    }
}

/* A copy of boinc-replay that has lost its lib folder asks by itself, with its own libraries. */
static void run_query(const void *context)
{
    const Query *query = context;
    interrupts_release();
    execve(query->argv.items[0], (char *const *)query->argv.items,
           (char *const *)query->environment.items);
    environ = (char **)query->environment.items;
    driver_query(query->argv.items + 1);
}

static Child start_query(Arena *arena, const Driver *driver, Words app_libraries, Words environment)
{
    const char *kind = driver->is_loader                     ? QUERY_OPENCL_LOADER
                       : text_equal(driver->api, API_OPENCL) ? QUERY_OPENCL_DRIVER
                                                             : QUERY_CUDA;
    Words argv = WORDS(arena, installed_file(arena, QUERY_PROGRAM), kind,
                       driver->path ? driver->path : driver->library);
    words_extend(arena, &argv, app_libraries);
    return child_start(run_query, &(Query){argv, environment});
}

/* The files already tell all about a library that is not there, or is for another processor. */
static bool is_worth_asking(Arena *arena, const Driver *driver)
{
    return driver->path && text_equal(binary_facts(arena, driver->path).architecture,
                                      binary_facts(arena, OWN_PROGRAM).architecture);
}

/* Each driver works alone, so it is their company that is at fault. */
static void explain_broken_loader(Drivers *drivers)
{
    bool another_is_fatal = false;
    FOR_EACH (driver, *drivers)
        another_is_fatal |= !driver->is_loader && text_equal(driver->api, API_OPENCL) &&
                            driver->state >= DRIVER_CRASHES;
    FOR_EACH (loader, *drivers) {
        if (!loader->is_loader || loader->state < DRIVER_CRASHES)
            continue;
        loader->remedy = "The drivers work one at a time, but not together. Choose one with "
                         "--opencl-driver, or remove those that you do not need.";
        if (another_is_fatal)
            loader->problem = loader->remedy = NULL;
    }
}

void ask_drivers(Arena *arena, const DriverUser *user, Drivers *drivers)
{
    examine_drivers(arena, user, drivers);
    LibrarySearch search = search_of(arena, user);
    Words variables = words_copy(arena, user->variables);
    words_format(arena, &variables, "LD_LIBRARY_PATH=%s",
                 words_join(arena, plugin_directories(arena, &search), ":"));
    Words environment = environment_with(arena, variables), own = own_libraries(arena, &search);
    Child *children = arena_alloc(arena, (drivers->count + 1) * sizeof *children);
    for (size_t i = 0; i < drivers->count; i++)
        children[i] = is_worth_asking(arena, &drivers->items[i])
                          ? start_query(arena, &drivers->items[i], own, environment)
                          : NO_CHILD;
    double end = monotonic_seconds() + DRIVER_TIMEOUT_SECONDS;
    for (size_t i = 0; i < drivers->count; i++) {
        if (!children[i].pid)
            continue;
        /* Even after a driver that hung, there must be time to read the next one's answer. */
        Buffer answer = child_finish(arena, &children[i], fmax(end - monotonic_seconds(), 0.2));
        driver_read_answer(arena, answer.items, monotonic_seconds() >= end, &drivers->items[i]);
        driver_blame_hidden_library(arena, &search, &drivers->items[i]);
    }
    explain_broken_loader(drivers);
}

Drivers drivers_of_apis(Arena *arena, Words apis, const Drivers *chosen, Words variables)
{
    Drivers drivers = {0};
    if (words_contain(apis, API_CUDA))
        *LIST_ADD(arena, &drivers) = (Driver){.api = API_CUDA, .library = "libcuda.so.1"};
    if (!words_contain(apis, API_OPENCL))
        return drivers;
    LIST_EXTEND(arena, &drivers, chosen ? *chosen : installed_opencl_drivers(arena, variables));
    if (!chosen)
        *LIST_ADD(arena, &drivers) =
            (Driver){.api = API_OPENCL, .is_loader = true, .library = OPENCL_LOADER};
    return drivers;
}

Drivers survey_drivers(Arena *arena, Words apis, const Drivers *chosen, const DriverUser *user)
{
    Drivers drivers = drivers_of_apis(arena, apis, chosen, user->variables);
    if (drivers.count)
        ask_drivers(arena, user, &drivers);
    return drivers;
}

Offers offered_devices(Arena *arena, Drivers drivers)
{
    bool loader_answered = false;
    FOR_EACH (driver, drivers)
        loader_answered |= driver->is_loader && driver->state == DRIVER_WORKS;
    Offers offers = {0};
    FOR_EACH (driver, drivers) {
        if (driver->state != DRIVER_WORKS ||
            (text_equal(driver->api, API_OPENCL) && driver->is_loader != loader_answered))
            continue;
        FOR_EACH (platform, driver->platforms) {
            FOR_EACH (device, platform->devices)
                *LIST_ADD(arena, &offers) = (Offer){driver->api, platform, device};
        }
    }
    return offers;
}

Words offered_gpu_types(Arena *arena, Words apis, Drivers drivers)
{
    Words types = {0};
    FOR_EACH (offer, offered_devices(arena, drivers))
        if (offer->device->is_gpu)
            words_add(arena, &types, offer->device->type);
    FOR_EACH_ROW (row, single_vendor_apis)
        if (words_contain(apis, row->api) && words_contain(drm_gpu_types(arena), row->gpu_type))
            words_add(arena, &types, row->gpu_type);
    return types;
}

/* Only a display server needs the files named card. */
Words forbidden_device_files(Arena *arena)
{
    Words paths = {0};
    FOR_EACH (path, gpu_device_files(arena))
        if (!starts_with(*path, "/dev/dri/card") && access(*path, R_OK | W_OK) != 0)
            words_add(arena, &paths, *path);
    return paths;
}
