/* This fake CUPTI does what the comments in NVIDIA's headers describe. FAKE_CUPTI plants one of
 * these faults:
 *
 *   subscribed    another tool has subscribed already
 *   incompatible  activity records cannot be enabled
 *   drops         the record of every fourth kernel is dropped
 *   untimed       the record of every fourth kernel has no times
 *   overlaps      every fourth kernel starts before the one before it has ended */
#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { CALLBACK_IDS = 1024, DEFAULT_STREAM = 7 };

typedef void Callback(void *user, uint32_t domain, uint32_t id, const void *data);
typedef void BufferRequested(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void BufferCompleted(void *context, uint32_t stream, uint8_t *buffer, size_t size,
                             size_t used);

typedef struct Buffer {
    uint8_t *bytes;
    size_t size, used;
    uint64_t complete_at;
    struct Buffer *next;
} Buffer;

static Callback *callback;
static void *callback_user;
static bool callback_enabled[RESOURCE + 1][CALLBACK_IDS], kind_enabled[CONCURRENT_KERNEL + 1];
static BufferRequested *buffer_requested;
static BufferCompleted *buffer_completed;
static pthread_mutex_t buffers_lock = PTHREAD_MUTEX_INITIALIZER;
static Buffer *oldest, *newest;
/* Other threads get a copy's record only after its call has returned. NVIDIA does not promise this.
 * Without it a busy host would decide whether the probe counts the copy's wait as waiting. */
static _Atomic pid_t copying_thread;

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAKE_CUPTI");
    return fault && !strcmp(fault, name);
}

static void on_call(ApiCall *call, bool is_exit)
{
    if (!callback_enabled[call->domain][call->id])
        return;
    call->entry_was_reported = true;
    CallbackData data = {.callbackSite = is_exit,
                         .functionName = call->name,
                         .functionParams = call->arguments,
                         .functionReturnValue = is_exit ? &call->status : NULL,
                         .symbolName = call->kernel,
                         .correlationData = &call->correlation_data,
                         .correlationId = call->correlation};
    callback(callback_user, call->domain, call->id, &data);
    if (is_exit)
        copying_thread = 0;
}

static size_t record_size(uint32_t kind)
{
    return kind == CONCURRENT_KERNEL ? sizeof(KernelRecord) : sizeof(CopyRecord);
}

/* The record starts as junk, so that a client that reads the wrong field gets a wrong answer. */
static void *add_record(const GpuWork *work)
{
    size_t size = record_size(work->kind), most_records;
    if (!oldest || newest->used + size > newest->size) {
        Buffer *added = calloc(1, sizeof *added);
        buffer_requested(&added->bytes, &added->size, &most_records);
        *(oldest ? &newest->next : &oldest) = added;
        newest = added;
    }
    newest->complete_at = work->end;
    newest->used += size;
    return memset(newest->bytes + newest->used - size, 0x5a, size);
}

#define FILL_SHARED_FIELDS(record, work)                                                           \
    (record->kind = work->kind, record->start = work->start, record->end = work->end,              \
     record->streamId = DEFAULT_STREAM, record->correlationId = work->correlation)

static void on_work(const GpuWork *work)
{
    static unsigned kernels;
    bool is_fourth_kernel = work->kernel && ++kernels % 4 == 0;
    if (!kind_enabled[work->kind] || (is_fourth_kernel && has_fault("drops")))
        return;
    pthread_mutex_lock(&buffers_lock);
    if (work->kernel) {
        KernelRecord *record = add_record(work);
        FILL_SHARED_FIELDS(record, work);
        record->name = work->kernel;
        if (is_fourth_kernel && has_fault("untimed"))
            record->start = record->end = 0;
        if (is_fourth_kernel && has_fault("overlaps"))
            record->start -= 3 * (work->end - work->start);
    } else {
        CopyRecord *record = add_record(work);
        FILL_SHARED_FIELDS(record, work);
        record->copyKind = work->direction;
        record->bytes = work->bytes;
        copying_thread = gettid();
    }
    pthread_mutex_unlock(&buffers_lock);
}

int cuptiSubscribe(void **subscriber, Callback *function, void *user)
{
    if (callback || has_fault("subscribed"))
        return OTHER_SUBSCRIBER;
    *subscriber = &callback;
    callback = function;
    callback_user = user;
    fake_on_call = on_call;
    return 0;
}

int cuptiUnsubscribe(void *subscriber)
{
    if (subscriber != &callback)
        return INVALID_PARAMETER;
    callback = NULL;
    fake_on_call = NULL;
    return 0;
}

/* The tests make several versions by copying this library into folders that are named for them. */
static bool is_in_folder(const char *name)
{
    Dl_info library;
    return dladdr(&callback, &library) && strstr(library.dli_fname, name);
}

int cuptiGetVersion(uint32_t *version)
{
    *version = is_in_folder("/toolkit-12.2/") ? 20 : is_in_folder("/toolkit-12.9/") ? 27 : 26;
    return 0;
}

int cuptiEnableCallback(uint32_t enable, void *subscriber, uint32_t domain, uint32_t id)
{
    if (subscriber != &callback || !domain || domain > RESOURCE || id >= CALLBACK_IDS)
        return INVALID_PARAMETER;
    callback_enabled[domain][id] = enable;
    return 0;
}

int cuptiEnableDomain(uint32_t enable, void *subscriber, uint32_t domain)
{
    int result = 0;
    for (uint32_t id = 0; id < CALLBACK_IDS; id++)
        result |= cuptiEnableCallback(enable, subscriber, domain, id);
    return result;
}

#define DRIVER_NAME(name, number) [DRIVER_API][number] = #name
#define RUNTIME_NAME(name, number, version) [RUNTIME_API][number] = (#name #version)

int cuptiGetCallbackName(uint32_t domain, uint32_t id, const char **name)
{
    static const char *const names[][CALLBACK_IDS] = {DRIVER_CALLS(DRIVER_NAME),
                                                      RUNTIME_CALLS(RUNTIME_NAME)};
    *name = domain <= RUNTIME_API && id < CALLBACK_IDS ? names[domain][id] : NULL;
    return *name ? 0 : INVALID_PARAMETER;
}

int cuptiGetResultString(int result, const char **text)
{
    *text = result == OTHER_SUBSCRIBER ? "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED"
            : result == NOT_COMPATIBLE ? "CUPTI_ERROR_NOT_COMPATIBLE"
                                       : "CUPTI_ERROR_INVALID_PARAMETER";
    return 0;
}

int cuptiGetTimestamp(uint64_t *now)
{
    *now = fake_time_of_day();
    return 0;
}

int cuptiActivityRegisterCallbacks(BufferRequested *requested, BufferCompleted *completed)
{
    buffer_requested = requested;
    buffer_completed = completed;
    fake_on_work = on_work;
    return 0;
}

int cuptiActivityEnable(uint32_t kind)
{
    if (kind > CONCURRENT_KERNEL || has_fault("incompatible") || is_in_folder("/incompatible/"))
        return NOT_COMPATIBLE;
    kind_enabled[kind] = true;
    return 0;
}

int cuptiActivityDisable(uint32_t kind)
{
    if (kind > CONCURRENT_KERNEL)
        return NOT_COMPATIBLE;
    kind_enabled[kind] = false;
    return 0;
}

int cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, void **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + record_size(*(uint32_t *)*record) : buffer;
    if (next >= buffer + used)
        return NO_MORE_RECORDS;
    *record = next;
    return 0;
}

static void erase_times_of_unfinished_work(const Buffer *buffer, uint64_t now)
{
    for (void *record = NULL; !cuptiActivityGetNextRecord(buffer->bytes, buffer->used, &record);) {
        KernelRecord *kernel = record;
        CopyRecord *copy = record;
        if (kernel->kind == CONCURRENT_KERNEL && kernel->end > now)
            kernel->start = kernel->end = 0;
        if (copy->kind != CONCURRENT_KERNEL && copy->end > now)
            copy->start = copy->end = 0;
    }
}

static bool is_complete(const Buffer *buffer, uint64_t now)
{
    pid_t copying = copying_thread;
    return buffer->complete_at <= now && (buffer != newest || !copying || copying == gettid());
}

/* A buffer that holds any unfinished work is kept back, unless the flush is forced. */
int cuptiActivityFlushAll(uint32_t flags)
{
    pthread_mutex_lock(&buffers_lock);
    uint64_t now = fake_time_of_day();
    while (oldest && (is_complete(oldest, now) || flags & FLAG_FLUSH_FORCED)) {
        Buffer *buffer = oldest;
        oldest = buffer->next;
        erase_times_of_unfinished_work(buffer, now);
        buffer_completed(NULL, 0, buffer->bytes, buffer->size, buffer->used);
        free(buffer);
    }
    pthread_mutex_unlock(&buffers_lock);
    return 0;
}
