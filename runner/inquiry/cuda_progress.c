#include "inquiry/cuda_progress.h"

#include "cuda_image/driver_errors.h"
#include "recording/walk.h"

typedef struct {
    ObjectId id;
    EntryNumber last_command, first_entry;
    uint64_t first_launch; /* This is its first that is not known to have ended, or 0. */
} Stream;

typedef LIST(Stream) Streams;

static Stream *stream_of(Arena *arena, Streams *streams, ObjectId id)
{
    FOR_EACH (stream, *streams)
        if (stream->id == id)
            return stream;
    Stream *added = LIST_ADD(arena, streams);
    added->id = id;
    return added;
}

static bool lists(const Entry *entry, EntryNumber command)
{
    for (size_t i = 0; i < entry->list_count; i++)
        if (entry->list[i] == command)
            return true;
    return false;
}

/* Some apps make new streams all the time, so one with nothing left to do is forgotten. */
static void note_wait(Streams *streams, const Entry *entry)
{
    size_t kept = 0;
    FOR_EACH (stream, *streams)
        if (stream->first_launch && stream->id != entry->fields.parent &&
            !lists(entry, stream->last_command))
            streams->items[kept++] = *stream;
    streams->count = kept;
}

UnfinishedWork unfinished_work(const Recording *recording)
{
    SCOPED_ARENA(arena);
    UnfinishedWork work = {0};
    Streams streams = {0};
    Cursor *cursor = recording_cursor(&arena, recording);
    for (const Entry *entry; !work.status && (entry = cursor_next(cursor));) {
        const EntryFields *fields = &entry->fields;
        int32_t status = fields->type == ENTRY_FAILED ? fields->status : entry->status;
        if (cuda_error_is_sticky(status)) {
            work.failing_entry = entry->number;
            work.status = status;
        } else if (!status && is_command(fields->type)) {
            Stream *stream = stream_of(&arena, &streams, fields->parent);
            stream->last_command = entry->number;
            work.last_launch = entry->launch;
            if (fields->type == ENTRY_LAUNCH && !stream->first_launch)
                *stream = (Stream){stream->id, entry->number, entry->number, entry->launch};
        }
        /* A blocking call is recorded before it returns, so only a later call shows that it did. */
        if (!status && fields->type == ENTRY_WAIT)
            note_wait(&streams, entry);
        else if (fields->type == ENTRY_READ_BACK)
            note_wait(&streams, &(Entry){.list = &fields->refers_to, .list_count = 1});
    }
    FOR_EACH (stream, streams)
        if (stream->first_launch &&
            (!work.first_launch || stream->first_launch < work.first_launch)) {
            work.first_launch = stream->first_launch;
            work.first_entry = stream->first_entry;
        }
    return work;
}

bool app_got_through(const Recording *recording, EntryNumber entry)
{
    const char *verdict = recording_facts(recording)->verdict;
    UnfinishedWork work = unfinished_work(recording);
    if (!work.status && text_equal(verdict, verdict_word(VERDICT_PASS)))
        return true;
    return !work.first_entry || entry < work.first_entry;
}

static bool contains(ObjectIds ids, ObjectId id)
{
    FOR_EACH (each, ids)
        if (*each == id)
            return true;
    return false;
}

bool others_may_run_beside(const Recording *recording, EntryNumber launch)
{
    enum { MOST_STREAMS = 256 };
    SCOPED_ARENA(arena);
    ObjectIds behind = {0}; /* These streams wait for the launch. */
    EntryNumber first_free = 0;
    Cursor *cursor = recording_cursor(&arena, recording);
    for (const Entry *entry; (entry = cursor_next(cursor)) && behind.count < MOST_STREAMS;) {
        if (entry->number < launch || !is_command(entry->fields.type) ||
            contains(behind, entry->fields.parent))
            continue;
        /* All commands from the launch up to `first_free` wait for it. */
        bool waits = entry->number == launch;
        for (size_t i = 0; i < entry->list_count; i++)
            waits |= entry->list[i] >= launch && (!first_free || entry->list[i] < first_free);
        if (waits)
            *LIST_ADD(&arena, &behind) = entry->fields.parent;
        else if (changes_buffers(entry))
            return true;
        else if (!first_free)
            first_free = entry->number;
    }
    return behind.count == MOST_STREAMS;
}
