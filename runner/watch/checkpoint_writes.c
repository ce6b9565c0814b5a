#include "watch/checkpoint_writes.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* An app may pause for this many seconds while it fills a new file, or before it renames it. */
static const double filling_gap = 0.5, renaming_gap = 0.25;

WrittenFile *written_file(SlotWrites *writes, const char *name)
{
    WrittenFile *file = (WrittenFile *)index_find(&writes->index, name);
    if (file)
        return file;
    file = arena_alloc(&writes->arena, sizeof *file);
    file->name = text_copy(&writes->arena, name);
    index_add(&writes->arena, &writes->index, file->name, file);
    *LIST_ADD(&writes->arena, &writes->files) = file;
    return file;
}

static void push_write(WrittenFile *file, FileWrite write)
{
    memmove(file->writes + 1, file->writes, (KEPT_WRITES - 1) * sizeof *file->writes);
    file->writes[0] = write;
    file->count += file->count < KEPT_WRITES;
}

static void drop_latest(WrittenFile *file, size_t count)
{
    file->count -= count;
    memmove(file->writes, file->writes + count, file->count * sizeof *file->writes);
}

/* An output is often opened at the start and closed at the end, which is no single write. */
static bool is_being_filled(const SlotWrites *writes, const WrittenFile *file,
                            const FileWrite *write)
{
    return !file->is_output && write->is_open && write->starts_afresh &&
           write->began.next_status > writes->last_report;
}

static void note_change(const SlotWrites *writes, WrittenFile *file, WriteKind kind,
                        WriteMoment now, double bytes)
{
    FileWrite *latest = file->writes;
    double before = file->count ? latest->bytes : NAN;
    if (!file->count || now.time - latest->ended.time >
                            (is_being_filled(writes, file, latest) ? filling_gap : WRITE_GAP))
        push_write(file, (FileWrite){.began = now, .bytes_before = before, .bytes = NAN});
    latest->ended = now;
    latest->is_open = kind != WRITE_ARRIVED;
    latest->closes += kind == WRITE_ARRIVED;
    latest->starts_afresh |= kind != WRITE_CHANGED || bytes == 0 || bytes < before;
    if (!isnan(bytes))
        latest->bytes = bytes;
}

/* A file that was made anew and has been open since is one write, however long its pauses. The last
 * pause is often that of fsync. */
static void note_close(const SlotWrites *writes, WrittenFile *file, WriteMoment now, double bytes)
{
    FileWrite *latest = file->writes;
    if (!file->count || !latest->is_open)
        return;
    for (size_t i = 0; i < file->count && file->writes[i].is_open; i++) {
        if (!is_being_filled(writes, file, &file->writes[i]))
            continue;
        file->writes[i].bytes = latest->bytes;
        drop_latest(file, i);
        break;
    }
    if (is_being_filled(writes, file, latest) || (now.time - latest->ended.time <= filling_gap &&
                                                  (!file->is_output || latest->starts_afresh)))
        latest->ended = now;
    latest->is_open = false;
    latest->closes++;
    if (!isnan(bytes))
        latest->bytes = bytes;
}

/* A write that is older may be that of a checkpoint whose status we have yet to read. */
static bool is_fresh(const WrittenFile *file, WriteMoment now)
{
    const WriteMoment *ended = &file->writes[0].ended;
    return file->count &&
           (ended->next_status == now.next_status || now.time - ended->time <= renaming_gap);
}

void writes_note(SlotWrites *writes, WrittenFile *file, WriteKind kind, WriteMoment now,
                 double bytes)
{
    if (kind == WRITE_CLOSED)
        note_close(writes, file, now, bytes);
    else if (kind != WRITE_REMOVED)
        note_change(writes, file, kind, now, bytes);
    else if (is_fresh(file, now) && !file->was_in_checkpoint)
        drop_latest(file, 1);
}

void writes_note_rename(WrittenFile *from, WrittenFile *to, WriteMoment now, double bytes)
{
    /* An old checkpoint that is kept under another name is no part of the new one. */
    if (!is_fresh(from, now))
        return;
    FileWrite write = from->writes[0];
    drop_latest(from, 1);
    if (now.time - write.ended.time > renaming_gap && from->was_in_checkpoint)
        return;
    write.ended = now;
    write.is_open = false;
    write.starts_afresh = true;
    write.closes += !write.closes;
    if (!isnan(bytes))
        write.bytes = bytes;
    push_write(to, write);
}

void writes_forget(SlotWrites *writes)
{
    arena_release(&writes->arena);
    *writes = (SlotWrites){0};
}

bool write_replaces(const FileWrite *write)
{
    return write->starts_afresh || (!write->is_open && !(write->bytes > write->bytes_before));
}
