#include "probe/sender.h"

#include "probe/recorder.h"

#include "probe/app_memory.h"
#include "probe/record_ring.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_TEXT = 512 << 10, PAUSE_NS = 200000 };

static RecordRing *ring;
/* The consumer's count is read again only when the ring seems full, which saves a cache miss. */
static uint64_t known_consumed;

bool sender_is_closed(void)
{
    return !ring || ring->is_closed;
}

static bool wait_for_room(uint64_t end)
{
    while (end - known_consumed > RING_BYTES) {
        if (ring->is_closed)
            return false;
        known_consumed = ring->consumed;
        if (end - known_consumed > RING_BYTES)
            nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    return true;
}

static void put(uint64_t *position, const void *bytes, size_t size)
{
    size_t start = *position % RING_BYTES;
    size_t first = size < RING_BYTES - start ? size : RING_BYTES - start;
    if (first)
        memcpy(ring->bytes + start, bytes, first);
    if (first < size)
        memcpy(ring->bytes, (const char *)bytes + first, size - first);
    *position += size;
}

typedef struct {
    const void *bytes;
    size_t size;
} MessagePart;

static bool send_message(uint32_t kind, const MessagePart *parts, size_t count)
{
    RingMessage head = {kind, 0};
    for (size_t i = 0; i < count; i++)
        head.length += (uint32_t)parts[i].size;
    uint64_t position = ring->written, end = position + (sizeof head + head.length + 7) / 8 * 8;
    if (!wait_for_room(end))
        return false;
    put(&position, &head, sizeof head);
    for (size_t i = 0; i < count; i++)
        put(&position, parts[i].bytes, parts[i].size);
    atomic_store_explicit(&ring->written, end, memory_order_release);
    return true;
}

static void lock_ring(void)
{
    if (pthread_mutex_lock(&ring->lock) != EOWNERDEAD)
        return;
    pthread_mutex_consistent(&ring->lock);
    send_message(MESSAGE_DISCARD, NULL, 0);
}

static bool send_data(const Outgoing *entry)
{
    for (uint64_t done = 0; done < entry->data_size; done += RING_PIECE_BYTES) {
        uint64_t left = entry->data_size - done;
        MessagePart piece = {.size = left < RING_PIECE_BYTES ? left : RING_PIECE_BYTES};
        piece.bytes = entry->read ? entry->read(entry->data, done, piece.size)
                                  : (const char *)entry->data + done;
        if (!piece.bytes && done)
            send_message(MESSAGE_DISCARD, NULL, 0);
        if (!piece.bytes || ring->is_closed || !send_message(MESSAGE_DATA, &piece, 1))
            return false;
    }
    return true;
}

static void note_life(ObjectId id, bool is_alive)
{
    if (id >= RING_OBJECTS)
        return;
    unsigned bit = 1U << id % 8, others = ring->unreleased[id / 8] & ~bit;
    ring->unreleased[id / 8] = (uint8_t)(is_alive ? others | bit : others);
}

static EntryNumber send_while_locked(Outgoing *entry)
{
    if (entry->list_count > LONGEST_SENT_LIST || !send_data(entry))
        return 0;
    if (entry->is_new_object)
        entry->fields.object = ring->objects + 1;
    RingEntry head = {entry->fields, (uint32_t)entry->list_count,
                      entry->text ? (uint32_t)strnlen(entry->text, LONGEST_TEXT) : 0};
    MessagePart parts[] = {{&head, sizeof head},
                           {entry->list, entry->list_count * sizeof *entry->list},
                           {entry->text, head.text_length}};
    if (!send_message(MESSAGE_ENTRY, parts, 3))
        return 0;
    if (entry->is_new_object || entry->fields.type == ENTRY_RELEASE)
        note_life(entry->fields.object, entry->is_new_object);
    ring->objects += entry->is_new_object;
    ring->launches += entry->fields.type == ENTRY_LAUNCH;
    return ++ring->entries;
}

/* Gives true if no other sender lives. A mapping keeps the file open, and thus the flock held,
 * until this process and its forks have gone, and takes none of the app's descriptors. */
static bool join_senders(void)
{
    const char *path = getenv(RECORD_RING_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    bool is_alone = flock(file, LOCK_EX | LOCK_NB) == 0;
    if (flock(file, LOCK_SH | LOCK_NB) != 0 ||
        mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0) == MAP_FAILED)
        ring->has_unseen_sender = true;
    if (file >= 0)
        close(file);
    return is_alone && !ring->has_unseen_sender;
}

/* The system freed what earlier processes left, so a player must too. The newest go first, which
 * puts each object before its parent. */
static void release_abandoned_objects(void)
{
    for (ObjectId id = ring->objects < RING_OBJECTS ? ring->objects : RING_OBJECTS - 1;
         id && !ring->is_closed; id--)
        if (ring->unreleased[id / 8] >> id % 8 & 1)
            send_while_locked(&(Outgoing){.fields = {ENTRY_RELEASE, .object = id}});
}

bool sender_attach(void)
{
    RecordRing *mapped = map_runner_memory(RECORD_RING_VARIABLE, sizeof *mapped);
    ring = mapped && mapped->size == sizeof *mapped ? mapped : NULL;
    if (!ring)
        return false;
    lock_ring();
    if (join_senders())
        release_abandoned_objects();
    pthread_mutex_unlock(&ring->lock);
    return true;
}

EntryNumber send_entry(Outgoing *entry)
{
    if (!ring)
        return 0;
    lock_ring();
    EntryNumber number = send_while_locked(entry);
    pthread_mutex_unlock(&ring->lock);
    return number;
}

bool records_from_start(void)
{
    lock_ring();
    if (ring->first_launch <= 1 && !ring->launches)
        ring->is_under_way = true;
    bool is_under_way = ring->is_under_way;
    pthread_mutex_unlock(&ring->lock);
    return is_under_way;
}

bool window_begins_with_next_launch(void)
{
    lock_ring();
    bool is_due = ring->is_under_way || ring->launches + 1 >= ring->first_launch;
    pthread_mutex_unlock(&ring->lock);
    return is_due;
}

void count_launch_before_window(void)
{
    lock_ring();
    ring->launches++;
    pthread_mutex_unlock(&ring->lock);
}

void send_window(void)
{
    lock_ring();
    if (!ring->is_under_way)
        send_while_locked(&(Outgoing){.fields = {ENTRY_WINDOW, .size = ring->launches}});
    ring->is_under_way = true;
    pthread_mutex_unlock(&ring->lock);
}

const void *read_app_memory(const void *source, uint64_t offset, size_t size)
{
    static char piece[RING_PIECE_BYTES];
    return copy_from_app(piece, (const char *)source + offset, size) ? piece : NULL;
}

const void *read_zeros(const void *source, uint64_t offset, size_t size)
{
    static char zeros[RING_PIECE_BYTES];
    (void)source, (void)offset, (void)size;
    return zeros;
}
