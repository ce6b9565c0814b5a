#include "probe/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

ProbeMemory *shared;
ProbeState *own_state;

void *map_runner_memory(const char *variable, size_t size)
{
    const char *path = getenv(variable);
    int descriptor = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    struct stat status;
    void *mapped = MAP_FAILED;
    if (fstat(descriptor, &status) == 0 && (size_t)status.st_size == size)
        mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return mapped != MAP_FAILED ? mapped : NULL;
}

static ProbeMemory *map_shared_memory(void)
{
    ProbeMemory *mapped = map_runner_memory(PROBE_MEMORY_VARIABLE, sizeof *mapped);
    return mapped && mapped->settings.size == sizeof *mapped ? mapped : NULL;
}

bool recorder_map(void)
{
    int saved_errno = errno;
    if (!shared && thread_times_init())
        shared = map_shared_memory();
    errno = saved_errno;
    return shared;
}

bool recorder_attach(ProbeKind kind)
{
    int saved_errno = errno;
    if (recorder_map()) {
        own_state = &shared->probes[kind];
        own_state->is_loaded = true;
        measure_cost_of_a_call();
    }
    errno = saved_errno;
    return shared;
}

bool waits_should_sleep(void)
{
    const char *wanted = getenv(GPU_WAIT_VARIABLE);
    return (shared && shared->settings.block_on_wait) || (wanted && strcmp(wanted, "block") == 0);
}

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void record_span(CounterId name, uint64_t start, uint64_t end, uint32_t track, CallKind kind,
                 bool on_device)
{
    if (!shared->settings.wants_spans)
        return;
    uint64_t position = shared->spans_written;
    do {
        if ((int64_t)(position - shared->spans_read) >= SPAN_RING_SIZE) {
            shared->spans_dropped++;
            return;
        }
    } while (!atomic_compare_exchange_weak(&shared->spans_written, &position, position + 1));
    Span *span = &shared->spans[position % SPAN_RING_SIZE];
    span->start = start;
    span->end = end;
    span->track = track;
    span->kind = kind;
    span->on_device = on_device;
    span->name = name;
}
