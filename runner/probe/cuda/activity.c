#include "probe/cuda/activity.h"

#include "probe/cuda/cupti.h"

#include <pthread.h>
#include <stdlib.h>

enum { SMALLEST_BUFFER = 2048, LARGEST_BUFFER = 1 << 19, KEPT_COPY_CALLS = 1 << 15 };

typedef struct {
    ThreadTimes *thread;
    uint32_t correlation;
    uint64_t began, ended;
} CopyCall;

static pthread_mutex_t record_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t clock_offset, latest_kernel_end;
static CopyCall copy_calls[KEPT_COPY_CALLS];
static _Atomic uint64_t began_at, flushing_ns;
static _Atomic bool seeks_running_kernel;
/* Large buffers are reused, because fresh memory would cost the launching thread a page fault for
 * every twenty kernels. */
static uint8_t *_Atomic spare_buffers[4];

/* CUPTI holds a buffer back until every kernel in it has ended. So the size follows the rate of
 * launches: a small buffer lets slow kernels be seen soon, and a large one makes fast kernels cheap
 * to trace. */
static void on_buffer_requested(uint8_t **buffer, size_t *size, size_t *most_records)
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
    CounterId kernel = counter_named(COUNTER_KERNEL, record->name ? record->name : "?");
    if (record->start && record->end >= record->start) {
        uint64_t end = record->end + clock_offset;
        record_kernel_time(kernel, record->start + clock_offset, end, record->stream);
        latest_kernel_end = end > latest_kernel_end ? end : latest_kernel_end;
    } else if (atomic_exchange(&seeks_running_kernel, false)) {
        shared->running = (KernelSet){{kernel}};
    }
}

static void count_wait_in_copy(const CuptiCopy *record)
{
    CopyCall *call = &copy_calls[record->correlation % KEPT_COPY_CALLS];
    if (!call->thread || call->correlation != record->correlation)
        return;
    uint64_t until = latest_kernel_end < call->ended ? latest_kernel_end : call->ended;
    /* An asynchronous copy that starts after its call has returned made nobody wait. */
    if (until > call->began && record->start + clock_offset < call->ended)
        call->thread->copy_wait_ns += until - call->began;
    call->thread = NULL;
}

static void read_copy(const CuptiCopy *record)
{
    if (!record->start || record->end < record->start)
        return;
    record_copy_time(record->start + clock_offset, record->end + clock_offset, record->stream);
    count_wait_in_copy(record);
    if (record->kind == ACTIVITY_FILL)
        return;
    uint8_t way = record->direction;
    shared->copied_bytes[way == FROM_HOST || way == ARRAY_FROM_HOST ? COPY_TO_DEVICE
                         : way == TO_HOST || way == ARRAY_TO_HOST   ? COPY_TO_HOST
                                                                    : COPY_ON_DEVICE] +=
        record->bytes;
}

/* CUPTI's clock is the time of day, which may be set while the app runs. */
static void compare_clocks(void)
{
    uint64_t cupti_now = 0, before = now_ns();
    cupti.timestamp(&cupti_now);
    uint64_t after = now_ns(), offset = before + (after - before) / 2 - cupti_now;
    if (!clock_offset ||
        (after - before < 20000 && llabs((int64_t)(offset - clock_offset)) > 20000))
        clock_offset = offset;
}

static void on_buffer_completed(void *context, uint32_t stream, uint8_t *buffer, size_t size,
                                size_t used)
{
    (void)context, (void)stream;
    pthread_mutex_lock(&record_lock);
    compare_clocks();
    for (void *record = NULL; used && cupti.next_record(buffer, used, &record) == 0;) {
        uint32_t kind = *(const uint32_t *)record;
        if (kind == ACTIVITY_KERNEL)
            read_kernel(record);
        else if (kind == ACTIVITY_COPY || kind == ACTIVITY_FILL)
            read_copy(record);
    }
    pthread_mutex_unlock(&record_lock);
    for (size_t i = 0; size == LARGEST_BUFFER && buffer && i < COUNT_OF(spare_buffers); i++)
        buffer = atomic_exchange(&spare_buffers[i], buffer);
    free(buffer);
}

/* A forced flush loses the times of kernels that have not ended, so it is used only at the end. */
void activity_collect(bool last)
{
    seeks_running_kernel = last;
    cupti.flush(last ? FLUSH_FORCED : 0);
}

bool activity_begin(void)
{
    began_at = now_ns();
    return cupti_succeeded(cupti.register_buffers(on_buffer_requested, on_buffer_completed)) &&
           cupti_succeeded(cupti.enable_activity(ACTIVITY_KERNEL)) &&
           cupti_succeeded(cupti.enable_activity(ACTIVITY_COPY)) &&
           cupti_succeeded(cupti.enable_activity(ACTIVITY_FILL));
}

void activity_cancel(void)
{
    cupti.disable_activity(ACTIVITY_KERNEL);
    cupti.disable_activity(ACTIVITY_COPY);
    cupti.disable_activity(ACTIVITY_FILL);
}

void activity_note_copy(ThreadTimes *thread, uint32_t correlation)
{
    const OpenCall *call = current_call(thread);
    if (call)
        copy_calls[correlation % KEPT_COPY_CALLS] =
            (CopyCall){thread, correlation, call->began, now_ns()};
}

/* A flush after a wait means that a crash cannot lose the kernels that the app knows to have ended.
 * Flushing is limited to a hundredth of the time. */
void activity_after_wait(ThreadTimes *thread)
{
    uint64_t start = now_ns();
    if (flushing_ns > (start - began_at) / 100)
        return;
    Call call = {counter_named(COUNTER_CALL, "collecting records"), CALL_PROBE, false};
    call_begin(thread, call);
    cupti.flush(0);
    call_end(thread, call);
    flushing_ns += now_ns() - start;
}
