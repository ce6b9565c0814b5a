#include "driver/survey.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/variables.h"
#include "driver/installed.h"
#include "driver/query.h"
#include "inspect/driver_process.h"
#include "inspect/gpu.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define OWN_PROGRAM "/proc/self/exe"

/* Each of these APIs has one vendor. Where no driver can be asked, a card of its own will do. */
static const struct {
    const char *api, *gpu_type;
    bool has_driver;
} single_vendor_apis[] = {
    {API_CUDA, GPU_TYPE_NVIDIA, true}, {"HIP", GPU_TYPE_AMD, false}, {"CAL", GPU_TYPE_AMD, false}};

typedef struct {
    Words argv, environment;
    const char *directory; /* It runs here, or where we do if this is NULL. */
} Query;

const char *driver_user_variable(const DriverUser *user, const char *name)
{
    return variable_value_over(user->base_environment, user->variables, name);
}

/* The drivers of a Windows program or a script are loaded by a program like ours. */
static LibrarySearch search_of(Arena *arena, const DriverUser *user)
{
    bool is_elf = user->program && binary_facts(arena, user->program).format == BINARY_ELF;
    const char *plain = installed_file(arena, QUERY_PROGRAM);
    return (LibrarySearch){is_elf           ? user->program
                           : is_file(plain) ? plain
                                            : OWN_PROGRAM,
                           user->directory ? user->directory : ".",
                           driver_user_variable(user, "LD_LIBRARY_PATH")};
}

const char *driver_file(Arena *arena, const DriverUser *user, const Driver *driver)
{
    LibrarySearch search = search_of(arena, user);
    return *driver->library ? find_library(arena, &search, driver->library) : NULL;
}

/* The files do not show what happens once LD_PRELOAD has put a hidden library back. */
static bool is_preloaded_for(Arena *arena, const DriverUser *user, const Driver *driver)
{
    const char *list = driver_user_variable(user, "LD_PRELOAD");
    LibrarySearch search = search_of(arena, user);
    FOR_EACH (path, text_split(arena, list ? list : "", ": ")) {
        FOR_EACH (hidden, find_plugin(arena, &search, driver->path).hidden)
            if (same_file(*path, hidden->usual_path))
                return true;
    }
    return false;
}

void examine_drivers(Arena *arena, const DriverUser *user, Drivers *drivers)
{
    LibrarySearch search = search_of(arena, user);
    FOR_EACH (driver, *drivers) {
        Driver unexamined = *driver;
        driver_examine_files(arena, &search, driver);
        if (driver->problem && driver->path && is_preloaded_for(arena, user, driver)) {
            unexamined.path = driver->path;
            *driver = unexamined;
        }
        driver_blame_hidden_library(arena, &search, driver);
    }
}

/* A copy of boinc-replay that has lost its lib folder asks by itself, with its own libraries. */
static void run_query(const void *context)
{
    const Query *query = context;
    interrupts_release();
    if (query->directory && chdir(query->directory) != 0)
        return;
    execve(query->argv.items[0], (char *const *)query->argv.items,
           (char *const *)query->environment.items);
    environ = (char **)query->environment.items;
    driver_query(query->argv.items + 1);
}

static Child start_query(Arena *arena, const Driver *driver, Words app_libraries, Query query)
{
    const char *kind = driver->is_loader                     ? QUERY_OPENCL_LOADER
                       : text_equal(driver->api, API_OPENCL) ? QUERY_OPENCL_DRIVER
                                                             : QUERY_CUDA;
    query.argv = WORDS(arena, installed_file(arena, QUERY_PROGRAM), kind,
                       driver->path ? driver->path : driver->library);
    words_extend(arena, &query.argv, app_libraries);
    return child_start(run_query, &query);
}

/* The files already tell all about a library that is not there, or is for another processor. */
static bool is_worth_asking(Arena *arena, const Driver *driver)
{
    return driver->path && text_equal(binary_facts(arena, driver->path).architecture,
                                      binary_facts(arena, OWN_PROGRAM).architecture);
}

static bool lists_platform(const Driver *loader, const char *name)
{
    FOR_EACH (platform, loader->platforms)
        if (text_equal(platform->name, name))
            return true;
    return false;
}

/* An app's own loader may look for drivers in a folder that only its builder had. */
static void check_loader_lists(Arena *arena, Driver *loader, const Driver *driver)
{
    FOR_EACH (platform, driver->platforms) {
        if (!driver->icd || !platform->devices.count || !platform->devices.items[0].is_gpu ||
            lists_platform(loader, platform->name))
            continue;
        loader->problem =
            text_format(arena, "does not find the driver %s, which works", platform->name);
        loader->remedy =
            text_format(arena, "Add --opencl-driver %s", shell_quote(arena, driver->icd));
    }
}

/* A loader crashes or hangs with any of its drivers, which is then that driver's problem alone. */
static void compare_with_drivers(Arena *arena, Driver *loader, Drivers drivers)
{
    if (loader->state >= DRIVER_CRASHES)
        loader->remedy = "The drivers work one at a time, but not together. Choose one with "
                         "--opencl-driver, or remove those that you do not need.";
    FOR_EACH (driver, drivers) {
        if (driver->is_loader || !text_equal(driver->api, API_OPENCL))
            continue;
        if (loader->state >= DRIVER_CRASHES && driver->state >= DRIVER_CRASHES)
            loader->problem = loader->remedy = NULL;
        if (loader->state == DRIVER_WORKS && driver->state == DRIVER_WORKS)
            check_loader_lists(arena, loader, driver);
    }
}

void ask_drivers(Arena *arena, const DriverUser *user, Drivers *drivers)
{
    examine_drivers(arena, user, drivers);
    LibrarySearch search = search_of(arena, user);
    Words variables = words_copy(arena, user->variables);
    words_format(arena, &variables, "LD_LIBRARY_PATH=%s",
                 words_join(arena, plugin_directories(arena, &search), ":"));
    Words environment = environment_over(arena, user->base_environment, variables),
          linked = user->program ? linked_libraries(arena, &search) : (Words){0};
    /* The start-up code of these libraries may write files, which must not land among the user's.
     */
    AUTO_REMOVE const char *directory = NULL;
    if ((user->program || !is_empty(driver_user_variable(user, "LD_PRELOAD"))) &&
        !make_temporary_directory(arena, NULL, &directory, IGNORED_ERROR))
        return;
    Query query = {.environment = environment, .directory = directory};
    Child *children = arena_alloc(arena, (drivers->count + 1) * sizeof *children);
    for (size_t i = 0; i < drivers->count; i++)
        children[i] = is_worth_asking(arena, &drivers->items[i])
                          ? start_query(arena, &drivers->items[i], linked, query)
                          : NO_CHILD;
    double end = running_seconds() + DRIVER_TIMEOUT_SECONDS;
    for (size_t i = 0; i < drivers->count; i++) {
        if (!children[i].pid)
            continue;
        /* Even after a driver that hung, there must be time to read the next one's answer. */
        Buffer answer = child_finish(arena, &children[i], fmax(end - running_seconds(), 0.2));
        driver_read_answer(arena, answer.items, running_seconds() >= end, &drivers->items[i]);
        driver_blame_hidden_library(arena, &search, &drivers->items[i]);
    }
    FOR_EACH (driver, *drivers)
        if (driver->is_loader)
            compare_with_drivers(arena, driver, *drivers);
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
                *LIST_ADD(arena, &offers) =
                    (Offer){driver->api, platform, device, platform - driver->platforms.items};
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
        if (!row->has_driver && words_contain(apis, row->api) &&
            words_contain(drm_gpu_types(arena), row->gpu_type))
            words_add(arena, &types, row->gpu_type);
    return types;
}

const char *vendor_of_api(const char *api)
{
    FOR_EACH_ROW (row, single_vendor_apis)
        if (text_equal(row->api, api))
            return row->gpu_type;
    return NULL;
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
