#include "inspect/perf_ring.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_event(struct perf_event_attr *attributes, pid_t thread, int cpu)
{
    attributes->size = sizeof *attributes;
    attributes->type = PERF_TYPE_SOFTWARE;
    attributes->config = PERF_COUNT_SW_CPU_CLOCK;
    attributes->exclude_kernel = attributes->exclude_hv = 1;
    return (int)syscall(SYS_perf_event_open, attributes, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

int perf_ring_add(const PerfRing *ring, struct perf_event_attr *attributes, pid_t thread)
{
    int descriptor = open_event(attributes, thread, ring->cpu);
    if (descriptor >= 0 && ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) != 0)
        close_descriptor(&descriptor);
    return descriptor;
}

bool perf_ring_open(PerfRing *ring, struct perf_event_attr *attributes, pid_t thread, int cpu,
                    size_t pages)
{
    *ring = (PerfRing){.descriptor = open_event(attributes, thread, cpu),
                       .mapped_bytes = (pages + 1) * (size_t)getpagesize(),
                       .cpu = cpu};
    if (ring->descriptor < 0)
        return false;
    void *memory =
        mmap(NULL, ring->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring->descriptor, 0);
    if (memory == MAP_FAILED)
        close_descriptor(&ring->descriptor);
    else
        ring->page = memory;
    return ring->page;
}

void perf_ring_close(PerfRing *ring)
{
    if (!ring->page)
        return;
    munmap(ring->page, ring->mapped_bytes);
    close_descriptor(&ring->descriptor);
    ring->page = NULL;
}

static void copy_out(const PerfRing *ring, void *target, size_t length)
{
    const struct perf_event_mmap_page *page = ring->page;
    const char *data = (const char *)page + page->data_offset;
    size_t start = page->data_tail % page->data_size, before_end = page->data_size - start;
    size_t first = length < before_end ? length : before_end;
    memcpy(target, data + start, first);
    memcpy((char *)target + first, data, length - first);
}

const struct perf_event_header *perf_ring_next(Arena *arena, PerfRing *ring)
{
    struct perf_event_mmap_page *page = ring->page;
    if (__atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) == page->data_tail)
        return NULL;
    struct perf_event_header header;
    copy_out(ring, &header, sizeof header);
    struct perf_event_header *record = arena_alloc(arena, header.size);
    copy_out(ring, record, header.size);
    __atomic_store_n(&page->data_tail, page->data_tail + header.size, __ATOMIC_RELEASE);
    return record;
}

const char *perf_refusal(Arena *arena, int number)
{
    if (number != EACCES && number != EPERM)
        return text_format(arena, "perf_event_open failed: %s", strerror(number));
    return text_format(
        arena,
        "perf_event_open is forbidden: kernel.perf_event_paranoid is %s and must be "
        "2 or less, and a container must allow the call",
        text_trim(arena, file_head(arena, "/proc/sys/kernel/perf_event_paranoid", 8)));
}
