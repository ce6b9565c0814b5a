#include "watch/checkpoint_events.h"

#include "base/path.h"
#include "task/slot_files.h"

#include <math.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROJECTS_FROM_SLOT "../../projects/"

enum { MOST_FOLDERS = 256, BATCH_BYTES = 32768 };

static const uint32_t wanted = IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVE | IN_DELETE |
                               IN_ONLYDIR | IN_DONT_FOLLOW | IN_EXCL_UNLINK;

static const TaskFile *task_file_of(const FileEvents *events, const char *name)
{
    bool is_in_project = starts_with(name, PROJECTS_FROM_SLOT);
    FOR_EACH (file, events->slot->task->files)
        if (file->role == ROLE_OUTPUT && (is_in_project ? text_equal(path_name(name), file->name)
                                                        : text_equal(name, logical_name(file))))
            return file;
    return NULL;
}

const char *name_for_app(const FileEvents *events, const char *name)
{
    const TaskFile *file = task_file_of(events, name);
    return file ? logical_name(file) : name;
}

/* Gives NULL for a file that cannot be part of a checkpoint. */
static WrittenFile *file_named(FileEvents *events, const char *name)
{
    SCOPED_ARENA(scratch);
    if (is_client_file(name) || matches_any(events->slot->task->layout->stateless_files, name) ||
        matches_any(UNIQUE_NAME_PREFIX "*|" UPLOAD_REQUEST_PREFIX "*|" UPLOAD_STATUS_PREFIX "*",
                    name) ||
        (events->tool && is_file_of_tool(events->tool, slot_path(&scratch, events->slot, name))))
        return NULL;
    WrittenFile *file = written_file(&events->writes, name);
    if (!file->count)
        file->is_output = task_file_of(events, name);
    return file;
}

static double size_of(const FileEvents *events, const char *name)
{
    SCOPED_ARENA(scratch);
    FileStamp stamp = file_stamp(slot_path(&scratch, events->slot, name));
    return stamp.inode ? (double)stamp.size : NAN;
}

static void note(FileEvents *events, const char *name, WriteKind kind, WriteMoment now)
{
    WrittenFile *file = file_named(events, name);
    if (file)
        writes_note(&events->writes, file, kind, now, size_of(events, name));
}

/* `from` is NULL for a file that comes from outside the folders that we watch. */
static void note_arrival(FileEvents *events, const char *from, const char *name, WriteMoment now)
{
    WrittenFile *source = from ? file_named(events, from) : NULL, *file = file_named(events, name);
    if (source && file)
        writes_note_rename(source, file, now, size_of(events, name));
    else
        note(events, name, WRITE_ARRIVED, now);
}

static WatchedFolder *folder_numbered(const FileEvents *events, int number)
{
    FOR_EACH (folder, events->folders)
        if (folder->number == number)
            return folder;
    return NULL;
}

static bool watch_folder(FileEvents *events, const char *path, const char *name)
{
    int number = events->folders.count < MOST_FOLDERS
                     ? inotify_add_watch(events->inotify, path, wanted)
                     : -1;
    if (number < 0) {
        events->misses_folders |= is_directory(path);
        return false;
    }
    WatchedFolder *folder = folder_numbered(events, number);
    *(folder ? folder : LIST_ADD(&events->arena, &events->folders)) =
        (WatchedFolder){number, text_copy(&events->arena, name)};
    return true;
}

/* Gives the files that are in the folder already, by their names inside it. */
static Words watch_tree(Arena *arena, FileEvents *events, const char *name)
{
    Words inner = WORDS(arena, ""), files = {0};
    for (size_t i = 0; i < inner.count; i++) {
        const char *folder = text_format(arena, "%s%s", name, inner.items[i]);
        const char *path = text_format(arena, "%s/%s", events->slot->directory, folder);
        if (!watch_folder(events, path, folder))
            continue;
        FOR_EACH (entry, directory_names(arena, path)) {
            struct stat status;
            if (lstat(path_join(arena, path, *entry), &status) == 0 && S_ISDIR(status.st_mode))
                words_format(arena, &inner, "%s%s/", inner.items[i], *entry);
            else
                words_format(arena, &files, "%s%s", inner.items[i], *entry);
        }
    }
    return files;
}

static void note_folder(FileEvents *events, const char *from, const char *name, WriteMoment now)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (file, watch_tree(&scratch, events, text_format(&scratch, "%s/", name))) {
        const char *old = from ? path_join(&scratch, from, *file) : NULL;
        /* The old folder may have been filled and renamed before we could watch it. */
        note_arrival(events, old && index_find(&events->writes.index, old) ? old : NULL,
                     path_join(&scratch, name, *file), now);
    }
}

bool file_events_open(FileEvents *events)
{
    SCOPED_ARENA(scratch);
    events->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (events->inotify < 0)
        return false;
    watch_tree(&scratch, events, "");
    watch_tree(
        &scratch, events,
        text_format(&scratch, PROJECTS_FROM_SLOT "%s/", events->slot->task->project.directory));
    return true;
}

static void take_event(FileEvents *events, uint32_t mask, const char *from, const char *name,
                       WriteMoment now)
{
    if (mask & IN_ISDIR) {
        if (mask & (IN_CREATE | IN_MOVED_TO))
            note_folder(events, from, name, now);
    } else if (mask & IN_MOVED_TO) {
        note_arrival(events, from, name, now);
    } else if (!(mask & IN_MOVED_FROM)) {
        note(events, name,
             mask & IN_CREATE   ? WRITE_CREATED
             : mask & IN_MODIFY ? WRITE_CHANGED
             : mask & IN_DELETE ? WRITE_REMOVED
                                : WRITE_CLOSED,
             now);
    }
}

void file_events_read(FileEvents *events, WriteMoment now)
{
    SCOPED_ARENA(scratch);
    _Alignas(struct inotify_event) char batch[BATCH_BYTES];
    ssize_t length = read(events->inotify, batch, sizeof batch);
    const char *moved = NULL;
    uint32_t cookie = 0;
    for (ssize_t at = 0; at < length;) {
        const struct inotify_event *event = (const struct inotify_event *)(batch + at);
        at += (ssize_t)(sizeof *event + event->len);
        if (event->mask & IN_Q_OVERFLOW || events->writes.files.count >= MOST_WRITTEN_FILES) {
            writes_forget(&events->writes);
            events->lost_until = now.next_status + 1;
        }
        WatchedFolder *folder = folder_numbered(events, event->wd);
        if (folder && event->mask & IN_IGNORED)
            *folder = events->folders.items[--events->folders.count];
        if (!folder || !event->len)
            continue;
        const char *name = text_format(&scratch, "%s%s", folder->name, event->name);
        if (event->mask & IN_MOVED_FROM)
            moved = name, cookie = event->cookie;
        take_event(events, event->mask, cookie && event->cookie == cookie ? moved : NULL, name,
                   now);
    }
}

void file_events_release(FileEvents *events)
{
    close_descriptor(&events->inotify);
    writes_forget(&events->writes);
    arena_release(&events->arena);
}
