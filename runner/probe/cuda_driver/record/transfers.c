#include "probe/cuda_driver/record/transfers.h"

#include "probe/snapshot.h"

#include <pthread.h>

/* An app need never learn that a copy has ended, so they can pile up. */
enum { MOST_TRANSFERS = 1 << 17, MOST_WATCHED_WRITES = 4096 };

typedef struct {
    Transfer transfer;
    Snapshot source;
    bool is_done;
} Pending;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST(Pending) pending;

static void sweep_and_unlock(void)
{
    size_t kept = 0;
    FOR_EACH (each, pending) {
        if (each->is_done)
            snapshot_drop(&each->source);
        else
            pending.items[kept++] = *each;
    }
    pending.count = kept;
    pthread_mutex_unlock(&lock);
}

static void name_changed_source(void)
{
    static bool is_named;
    if (!is_named)
        send_entry(&(Outgoing){.fields.type = ENTRY_UNSUPPORTED,
                               .text = "a copy whose source a host function may have changed"});
    is_named = true;
}

static void watch_write(Pending *write)
{
    const Transfer *transfer = &write->transfer;
    if (pending.count <= MOST_WATCHED_WRITES)
        write->source = snapshot_take(transfer->host, transfer->size, true);
    write->source.stays_mapped = transfer->stays_mapped;
    if (transfer->follows_host_function && write->source.size < transfer->size)
        name_changed_source();
    if (!write->source.copy)
        pending.count--;
}

void add_transfer(Transfer transfer)
{
    pthread_mutex_lock(&lock);
    Pending *added = pending.count < MOST_TRANSFERS ? HEAP_LIST_ADD(&pending) : NULL;
    if (added)
        added->transfer = transfer;
    if (added && !transfer.is_read)
        watch_write(added);
    pthread_mutex_unlock(&lock);
    if (!added && transfer.is_read)
        note_unsupported("more than 131,072 reads that the app has not waited for");
}

static void compare_source(const Pending *write)
{
    const Transfer *transfer = &write->transfer;
    size_t offset;
    if (!snapshot_find_change(&write->source, &offset))
        return;
    if (transfer->follows_host_function)
        name_changed_source();
    else if (!session.is_incomplete)
        send_entry(&(Outgoing){.fields = {ENTRY_HOST_CHANGE, transfer->buffer,
                                          .offset = transfer->offset + offset,
                                          .refers_to = transfer->point.command}});
}

static void settle(Pending *each)
{
    const Transfer *transfer = &each->transfer;
    each->is_done = true;
    if (!transfer->is_read)
        compare_source(each);
    else
        send_entry(&(Outgoing){.fields = {ENTRY_READ_BACK, .refers_to = transfer->point.command},
                               .data = transfer->host,
                               .data_size = transfer->size,
                               .read = transfer->stays_mapped ? NULL : read_app_memory});
}

void accept_transfers(uint64_t turn)
{
    pthread_mutex_lock(&lock);
    FOR_EACH (each, pending) {
        if (each->transfer.turn != turn)
            continue;
        each->transfer.turn = 0;
        if (each->transfer.is_staged)
            settle(each);
    }
    sweep_and_unlock();
}

void settle_transfers(const Clock *ended)
{
    pthread_mutex_lock(&lock);
    FOR_EACH (each, pending)
        if (!each->transfer.turn && clock_covers(ended, each->transfer.point))
            settle(each);
    sweep_and_unlock();
}

void abandon_transfers(uint64_t stream, uint64_t turn)
{
    pthread_mutex_lock(&lock);
    FOR_EACH (each, pending)
        each->is_done = turn ? each->transfer.turn == turn : each->transfer.point.stream == stream;
    sweep_and_unlock();
}

/* The app never gets to see what an earlier read puts there, so that read has no read-back. */
void driver_takes_memory(const void *host, size_t size)
{
    pthread_mutex_lock(&lock);
    FOR_EACH (each, pending) {
        each->is_done = ranges_overlap(host, size, each->transfer.host, each->transfer.size);
        if (each->is_done && !each->transfer.is_read)
            compare_source(each);
    }
    sweep_and_unlock();
}

Point transfer_covered_by(const Clock *clock)
{
    Point found = {0};
    pthread_mutex_lock(&lock);
    FOR_EACH (each, pending)
        if (!each->transfer.turn && clock_covers(clock, each->transfer.point))
            found = each->transfer.point;
    pthread_mutex_unlock(&lock);
    return found;
}

Point read_into(const void *host, size_t size)
{
    Point found = {0};
    pthread_mutex_lock(&lock);
    FOR_EACH (each, pending)
        if (each->transfer.is_read &&
            ranges_overlap(host, size, each->transfer.host, each->transfer.size))
            found = each->transfer.point;
    pthread_mutex_unlock(&lock);
    return found;
}
