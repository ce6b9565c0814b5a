#include "probe/cuda/activity.h"

#include "probe/cuda/cupti.h"

#include <pthread.h>
#include <stdlib.h>

enum { SMALLEST_BUFFER = 2048, LARGEST_BUFFER = 1 << 19, NOTED_COPIES = 1 << 15 };

typedef struct {
    Lane *lane;
    uint32_t correlation;
    uint64_t began, ended;
} NotedCopy;

static pthread_mutex_t reading = PTHREAD_MUTEX_INITIALIZER;
static uint64_t clock_offset, latest_kernel_end;
static NotedCopy noted_copies[NOTED_COPIES];
static _Atomic uint64_t began_at, flushing_ns;
static _Atomic bool seeks_running_kernel;
/* Fresh memory would cost the launching thread a page fault for every twenty kernels. */
static uint8_t *_Atomic spare_buffers[4];

/* CUPTI keeps a buffer back for as long as one kernel in it has not ended. Small buffers make
 * slow kernels show soon, and large ones make fast kernels cheap. */
static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    static _Atomic size_t bytes = SMALLEST_BUFFER;
    static _Atomic uint64_t last_request;
    uint64_t now = now_ns(), since = now - atomic_exchange(&last_request, now);
    if (since < 10000000 && bytes < LARGEST_BUFFER)
        bytes = bytes * 2;
    else if (since > 200000000)
        bytes = SMALLEST_BUFFER;
    *size = bytes;
    *buffer = NULL;
    for (size_t i = 0; *size == LARGEST_BUFFER && !*buffer && i < COUNT_OF(spare_buffers); i++)
        *buffer = atomic_exchange(&spare_buffers[i], NULL);
    if (!*buffer)
        *buffer = malloc(*size);
    *most_records = 0;
}

static void read_kernel(const CuptiKernel *record)
{
    TallyId kernel = tally_named(TALLY_KERNEL, record->name ? record->name : "?");
    if (record->start && record->end >= record->start) {
        uint64_t end = record->end + clock_offset;
        record_kernel_time(kernel, record->start + clock_offset, end, record->stream);
        latest_kernel_end = end > latest_kernel_end ? end : latest_kernel_end;
    } else if (atomic_exchange(&seeks_running_kernel, false)) {
        ledger->running_kernel = kernel;
    }
}

static void credit_wait(const CuptiCopy *record)
{
    NotedCopy *call = &noted_copies[record->correlation % NOTED_COPIES];
    if (!call->lane || call->correlation != record->correlation)
        return;
    uint64_t until = latest_kernel_end < call->ended ? latest_kernel_end : call->ended;
    /* An asynchronous copy that starts after its call has returned made nobody wait. */
    if (until > call->began && record->start + clock_offset < call->ended)
        call->lane->copy_wait_ns += until - call->began;
    call->lane = NULL;
}

static void read_copy(const CuptiCopy *record)
{
    if (!record->start || record->end < record->start)
        return;
    record_copy_time(record->start + clock_offset, record->end + clock_offset, record->stream);
    credit_wait(record);
    if (record->kind == ACTIVITY_FILL)
        return;
    uint8_t way = record->direction;
    ledger->copied_bytes[way == FROM_HOST || way == ARRAY_FROM_HOST ? COPY_TO_DEVICE
                         : way == TO_HOST || way == ARRAY_TO_HOST   ? COPY_TO_HOST
                                                                    : COPY_ON_DEVICE] +=
        record->bytes;
}

/* CUPTI's clock is the time of day, which may be set while the app runs. */
static void compare_clocks(void)
{
    uint64_t theirs = 0, before = now_ns();
    cupti.timestamp(&theirs);
    uint64_t after = now_ns(), offset = before + (after - before) / 2 - theirs;
    if (!clock_offset ||
        (after - before < 20000 && llabs((int64_t)(offset - clock_offset)) > 20000))
        clock_offset = offset;
}

static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    (void)context, (void)stream;
    pthread_mutex_lock(&reading);
    compare_clocks();
    for (void *record = NULL; used && cupti.next_record(buffer, used, &record) == 0;) {
        uint32_t kind = *(const uint32_t *)record;
        if (kind == ACTIVITY_KERNEL)
            read_kernel(record);
        else if (kind == ACTIVITY_COPY || kind == ACTIVITY_FILL)
            read_copy(record);
    }
    pthread_mutex_unlock(&reading);
    for (size_t i = 0; size == LARGEST_BUFFER && buffer && i < COUNT_OF(spare_buffers); i++)
        buffer = atomic_exchange(&spare_buffers[i], buffer);
    free(buffer);
}

/* A forced flush gives up the times of kernels that have not ended, so it comes last. */
static void collect(bool last)
{
    seeks_running_kernel = last;
    cupti.flush(last ? FLUSH_FORCED : 0);
}

bool activity_begin(void)
{
    if (!cupti_agrees(cupti.register_buffers(give_buffer, take_buffer)) ||
        !cupti_agrees(cupti.enable_activity(ACTIVITY_KERNEL)) ||
        !cupti_agrees(cupti.enable_activity(ACTIVITY_COPY)) ||
        !cupti_agrees(cupti.enable_activity(ACTIVITY_FILL)))
        return false;
    began_at = now_ns();
    collector_start(collect);
    return true;
}

void activity_note_copy(Lane *lane, uint32_t correlation)
{
    const OpenCall *call = current_call(lane);
    if (call)
        noted_copies[correlation % NOTED_COPIES] =
            (NotedCopy){lane, correlation, call->began, now_ns()};
}

/* This keeps what the app knows to be complete safe from a crash, for a hundredth of the time. */
void activity_after_wait(Lane *lane)
{
    uint64_t start = now_ns();
    if (flushing_ns > (start - began_at) / 100)
        return;
    Call call = {tally_named(TALLY_CALL, "collecting records"), PART_PROBE, false};
    call_begin(lane, call);
    cupti.flush(0);
    call_end(lane, call);
    flushing_ns += now_ns() - start;
}
