#include "recording/ring.h"

#include "base/file.h"
#include "base/memory_file.h"
#include "recording/checker.h"
#include "recording/format.h"
#include "recording/room.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* The sender learns of free room in steps, since each store takes the cache line away from it. */
enum { ROOM_STEP_BYTES = 256 << 10, CLOSING_ENTRIES = 2 };

RecordRing *ring_create(uint64_t first_launch, const char *path, int *descriptor, Error *error)
{
    RecordRing *ring = memory_file_create("boinc-replay-recording", path, sizeof *ring, descriptor);
    if (!ring) {
        error_set_errno(error, CAUSE_SYSTEM_ERROR, "cannot create shared memory for the recording");
        return NULL;
    }
    ring->size = sizeof *ring;
    ring->first_launch = first_launch;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&ring->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return ring;
}

void ring_unmap(RecordRing *ring)
{
    munmap(ring, sizeof *ring);
}

struct RingReader {
    RecordRing *ring;
    RecordingWriter *writer;
    Checker *checker;
    uint64_t consumed;
    EntryNumber entries;
    uint64_t data_size; /* So much data has come for the next entry. */
    Room *room;
    unsigned char *message; /* This is the present one, in that room, with space for a NUL. */
};

RingReader *ring_reader_new(Arena *arena, RecordRing *ring, RecordingWriter *writer)
{
    RingReader reader = {ring, writer, checker_new(arena), .room = room_new(arena)};
    return ARENA_COPY(arena, reader);
}

static void copy_out(const RecordRing *ring, uint64_t position, void *target, size_t size)
{
    size_t start = position % RING_BYTES, first = MIN(size, RING_BYTES - start);
    memcpy(target, ring->bytes + start, first);
    memcpy((char *)target + first, ring->bytes, size - first);
}

static RingResult written_if(const RingReader *reader, bool is_written)
{
    if (is_written)
        return RING_HAD_MESSAGES;
    return writer_is_full(reader->writer) ? RING_AT_LIMIT : RING_WRITE_FAILED;
}

static RingResult at_bound(Error *error, uint64_t amount, const char *what)
{
    (void)FAIL(error, CAUSE_BAD_INPUT, "it reached %d %s, which no option raises", (int)amount,
               what);
    return RING_AT_BOUND;
}

static RingResult store_entry(RingReader *reader, size_t length, Error *error)
{
    RingEntry sent;
    if (length < sizeof sent)
        return RING_OVERWRITTEN;
    memcpy(&sent, reader->message, sizeof sent);
    uint64_t text_at = sizeof sent + (uint64_t)sent.list_count * sizeof(uint64_t);
    if (text_at + sent.text_length > length || !sent.fields.type ||
        sent.fields.type >= ENTRY_TYPE_COUNT || sent.fields.type == ENTRY_END)
        return RING_OVERWRITTEN;
    char *text = (char *)reader->message + text_at;
    text[MIN(sent.text_length, MOST_TEXT_BYTES)] = 0;
    NewEntry added = {sent.fields, text, (const uint64_t *)(reader->message + sizeof sent),
                      .list_count = sent.list_count};
    /* Only a build log is still of use without its end. */
    if (sent.list_count > MOST_LIST_ITEMS ||
        (sent.text_length > MOST_TEXT_BYTES && sent.fields.type != ENTRY_FAILED)) {
        added = (NewEntry){.fields.type = ENTRY_UNSUPPORTED,
                           .text = "a call with too long a list or text"};
        writer_drop_data(reader->writer);
        reader->data_size = 0;
    }
    DataRef data = {.size = reader->data_size};
    if (added.fields.type == ENTRY_BINARY && !writer_end_data(reader->writer, &data, error))
        return written_if(reader, false);
    checker_add(reader->checker, &(Entry){.fields = added.fields,
                                          .number = ++reader->entries,
                                          .text = added.text,
                                          .list = added.list,
                                          .list_count = added.list_count,
                                          .data = data});
    reader->data_size = 0;
    if (reader->entries > MOST_ENTRIES - CLOSING_ENTRIES)
        return at_bound(error, MOST_ENTRIES / 1000000, "million entries");
    if (checker_held_bytes(reader->checker) > MOST_HELD_BYTES)
        return at_bound(
            error, MOST_HELD_BYTES >> 30,
            "GiB of memory for the app's programs, unreleased objects, maps and failed calls");
    return written_if(reader, writer_add(reader->writer, &added, error));
}

static RingResult store_message(RingReader *reader, RingMessage message, Error *error)
{
    switch (message.kind) {
    case MESSAGE_ENTRY:
        return store_entry(reader, message.length, error);
    case MESSAGE_DATA:
        reader->data_size += message.length;
        if (reader->data_size > MOST_DATA_BYTES)
            return at_bound(error, MOST_DATA_BYTES >> 30, "GiB of data in one call");
        return written_if(reader, writer_add_data(reader->writer,
                                                  (Bytes){reader->message, message.length}, error));
    case MESSAGE_DISCARD:
        writer_drop_data(reader->writer);
        reader->data_size = 0;
        return RING_HAD_MESSAGES;
    default:
        return RING_OVERWRITTEN;
    }
}

RingResult ring_drain(RingReader *reader, Error *error)
{
    RecordRing *ring = reader->ring;
    uint64_t written = ring->written, announced = reader->consumed;
    if (written - reader->consumed > RING_BYTES)
        return RING_OVERWRITTEN;
    RingResult result = RING_EMPTY;
    while (reader->consumed < written && result <= RING_HAD_MESSAGES) {
        RingMessage message;
        copy_out(ring, reader->consumed, &message, sizeof message);
        uint64_t padded = sizeof message + ((uint64_t)message.length + 7) / 8 * 8;
        if (padded > written - reader->consumed)
            return RING_OVERWRITTEN;
        reader->message = room_for(reader->room, (size_t)message.length + 1);
        copy_out(ring, reader->consumed + sizeof message, reader->message, message.length);
        reader->consumed += padded;
        if (reader->consumed - announced >= ROOM_STEP_BYTES)
            ring->consumed = announced = reader->consumed;
        result = store_message(reader, message, error);
    }
    ring->consumed = reader->consumed;
    return result;
}
