/* queues.c adds commands to these lists, and collecting.c takes them off when they have ended. */
#pragma once

#include "probe/opencl/queues.h"

#include <pthread.h>

/* These commands have no event. They are known to have ended only when a later one has. */
typedef struct {
    KernelSet kernels;
    uint64_t assumed_ns;
} Untimed;

typedef struct Pending {
    Command command;
    Untimed before;
    struct Pending *next;
} Pending;

struct QueueState {
    Queue queue;
    uint32_t number;
    bool is_profiling_forced, on_gpu, is_out_of_order;
    Pending *oldest, *newest;
    Untimed latest;              /* These came after the newest pending command. */
    _Atomic int waiting_threads; /* They wait for everything in the queue. */
    uint64_t clock_offset;       /* Only the collecting thread uses this and the next two. */
    uint64_t busy_until, unplaced_ns;
    struct QueueState *next;
};

/* This guards the lists and the sampling, and is never held during a call to the driver. */
extern pthread_mutex_t list_lock;
extern QueueState *_Atomic queues;
extern _Atomic uint64_t pending_count, added_since_collecting;

void add_to_set(KernelSet *set, CounterId kernel);
void collect_if_due(ThreadTimes *thread, uint64_t now);
void collect_in_background(bool last);
