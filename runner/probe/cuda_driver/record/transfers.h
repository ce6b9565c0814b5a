/* Keeps the copies that still use host memory. When the app can first know that one has ended, the
 * data of a read is taken, and the source of a write is compared with what it held at the call.
 *
 * These functions have a lock of their own, which is never held in the driver. A host function can
 * thus settle transfers while the probe waits for it with the session's lock. */
#pragma once

#include "probe/cuda_driver/record/streams.h"

typedef struct {
    Point point;
    /* It is not settled while its call, which has this turn, has not returned. */
    uint64_t turn;
    const char *host;
    size_t size;
    bool stays_mapped; /* Otherwise the app may have unmapped the memory. */
    bool is_read;
    /* The rest is for a write. */
    bool is_staged; /* The driver has taken its data by the time that the call returns. */
    bool follows_host_function; /* That function may change the source, and rightly so. */
    ObjectId buffer;
    uint64_t offset;
} Transfer;

/* Only this one needs the session's lock too. */
void add_transfer(Transfer transfer);
void accept_transfers(uint64_t turn);
void settle_transfers(const Clock *ended);
/* Forgets those of a stream, or those of a call that has failed. The other argument is 0. */
void abandon_transfers(uint64_t stream, uint64_t turn);
/* Call this before a call that lets the driver change this memory, or take it away. */
void driver_takes_memory(const void *host, size_t size);

/* Each gives the latest such transfer, or a point with no command. The second also finds the reads
 * of a call that has not returned. */
Point transfer_covered_by(const Clock *clock);
Point read_into(const void *host, size_t size);
