#include "probe/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

Ledger *ledger;

static Ledger *map_ledger(const char *path)
{
    int descriptor = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    struct stat status;
    Ledger *mapped = MAP_FAILED;
    if (fstat(descriptor, &status) == 0 && status.st_size == sizeof *mapped)
        mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return mapped != MAP_FAILED && mapped->settings.size == sizeof *mapped ? mapped : NULL;
}

bool recorder_attach(ProbeKind kind)
{
    int number = errno;
    if (!ledger && lanes_begin())
        ledger = map_ledger(getenv(LEDGER_VARIABLE));
    if (ledger)
        ledger->probes[kind].announced = true;
    errno = number;
    return ledger;
}

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void record_span(TallyId name, uint64_t start, uint64_t end, uint32_t track, Part part,
                 bool on_device)
{
    if (!ledger->settings.wants_spans)
        return;
    uint64_t place = ledger->spans_written;
    do {
        if ((int64_t)(place - ledger->spans_read) >= LEDGER_SPANS) {
            ledger->spans_dropped++;
            return;
        }
    } while (!atomic_compare_exchange_weak(&ledger->spans_written, &place, place + 1));
    Span *span = &ledger->spans[place % LEDGER_SPANS];
    span->start = start;
    span->end = end;
    span->track = track;
    span->part = part;
    span->on_device = on_device;
    span->name = name;
}
