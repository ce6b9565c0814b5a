#include "watch/link_watch.h"

#include "base/path.h"

#include <sys/inotify.h>
#include <unistd.h>

static bool watch_file(Arena *arena, LinkWatch *watch, const char *path, WatchedFile file)
{
    file.number = inotify_add_watch(watch->inotify, path, IN_OPEN | IN_ONESHOT | IN_DONT_FOLLOW);
    if (file.number >= 0)
        *LIST_ADD(arena, &watch->files) = file;
    return file.number >= 0;
}

LinkWatch link_watch_begin(Arena *arena, const Slot *slot)
{
    SCOPED_ARENA(scratch);
    LinkWatch watch = NO_LINK_WATCH;
    FOR_EACH (file, slot->task->files) {
        if (!is_read_through_link_file(slot->task, file))
            continue;
        if (watch.inotify < 0)
            watch.inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        const char *name = logical_name(file);
        /* A link is watched only if its target can be watched too. Otherwise the target would seem
         * never to have been opened. */
        if (watch_file(arena, &watch, path_join(&scratch, slot->project_directory, file->name),
                       (WatchedFile){.name = name}))
            watch_file(arena, &watch, slot_path(&scratch, slot, name),
                       (WatchedFile){.name = name, .is_link = true});
    }
    return watch;
}

static void take_event(Arena *arena, const LinkWatch *watch, const struct inotify_event *event,
                       OpenedLinks *opened)
{
    /* The events that were lost may have been those of the targets, so the links prove nothing. */
    if (event->mask & IN_Q_OVERFLOW)
        opened->links.count = 0;
    if (!(event->mask & IN_OPEN))
        return;
    FOR_EACH (file, watch->files)
        if (file->number == event->wd)
            words_add(arena, file->is_link ? &opened->links : &opened->targets, file->name);
}

void link_watch_end(Arena *arena, LinkWatch *watch, OpenedLinks *opened)
{
    /* The event of a watched file is not followed by a name, so all events have the same size. */
    struct inotify_event event;
    while (watch->inotify >= 0 && read(watch->inotify, &event, sizeof event) == sizeof event)
        take_event(arena, watch, &event, opened);
    close_descriptor(&watch->inotify);
}
