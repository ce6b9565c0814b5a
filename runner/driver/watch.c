#include "driver/watch.h"

#include "base/file.h"
#include "base/path.h"
#include "driver/installed.h"

#include <sys/inotify.h>
#include <unistd.h>

/* A file that is watched already keeps its first kind, so a chosen driver is never "another". */
static bool watch_file(Arena *arena, DriverWatch *watch, const char *path, WatchedKind kind)
{
    int number = path ? inotify_add_watch(watch->inotify, path, IN_OPEN | IN_ONESHOT) : -1;
    FOR_EACH (file, watch->files)
        if (file->number == number)
            return true;
    if (number >= 0)
        *LIST_ADD(arena, &watch->files) = (WatchedDriverFile){number, kind, path};
    return number >= 0;
}

static Words other_driver_files(Arena *arena, const DriverUser *user)
{
    Drivers others = system_opencl_drivers(arena);
    Words paths = {0};
    LIST_EXTEND(arena, &others, installed_opencl_drivers(arena, (Words){0}));
    FOR_EACH (other, others)
        words_add(arena, &paths, driver_file(arena, user, other));
    return paths;
}

DriverWatch driver_watch_begin(Arena *arena, const DriverUser *user, Words apis, bool has_choice)
{
    DriverWatch watch = {.inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    /* Finding a library opens it, so all are found before any is watched. */
    Drivers drivers = drivers_of_apis(arena, apis, NULL, user->variables);
    FOR_EACH (driver, drivers)
        driver->path = driver->is_loader ? NULL : driver_file(arena, user, driver);
    Words others = has_choice ? other_driver_files(arena, user) : (Words){0};

    FOR_EACH (driver, drivers) {
        bool is_opencl = text_equal(driver->api, API_OPENCL);
        if (watch_file(arena, &watch, driver->path, is_opencl ? WATCHED_OPENCL : WATCHED_CUDA))
            *(is_opencl ? &watch.use.tried_opencl : &watch.use.tried_cuda) = NO;
        if (!watch_file(arena, &watch, driver->icd, has_choice ? WATCHED_OWN_ICD : WATCHED_ICD))
            continue;
        watch.use.tried_opencl = NO;
        watch.use.read_choice = has_choice ? NO : UNKNOWN;
    }
    FOR_EACH (path, others)
        watch_file(arena, &watch, *path, WATCHED_OTHER_DRIVER);
    return watch;
}

static void note_opening(DriverUse *use, const WatchedDriverFile *file)
{
    *(file->kind == WATCHED_CUDA ? &use->tried_cuda : &use->tried_opencl) = YES;
    if (file->kind == WATCHED_OWN_ICD)
        use->read_choice = YES;
    if (file->kind == WATCHED_OPENCL)
        use->loaded_choice = true;
    if (file->kind == WATCHED_OTHER_DRIVER && !use->other_driver)
        use->other_driver = file->path;
}

DriverUse driver_watch_end(DriverWatch *watch)
{
    /* The event of a watched file is not followed by a name, so all events have the same size. */
    struct inotify_event event;
    while (watch->inotify >= 0 && read(watch->inotify, &event, sizeof event) == sizeof event) {
        FOR_EACH (file, watch->files)
            if (file->number == event.wd && event.mask & IN_OPEN)
                note_opening(&watch->use, file);
    }
    close_descriptor(&watch->inotify);
    return watch->use;
}
