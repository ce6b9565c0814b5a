/* Makes the checks of compute-sanitizer, for the fake of that name, which prints the findings. Each
 * is a line of the file `findings`: its kind, and then words NAME=VALUE. */
#include "emulator.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <unistd.h>

enum { SHARED_WORDS = 232448 / 4, MOST_FINDINGS = 100 };

typedef struct {
    uint64_t interval; /* It counts the barriers and blocks. */
    unsigned thread, line;
} LastAccess;

static LastAccess last_reads[SHARED_WORDS], last_writes[SHARED_WORDS];
static uint64_t interval = 1;
static struct {
    const char *kernel, *other;
    unsigned write_line, other_line, hazards;
} race;

__attribute__((format(printf, 1, 2))) static void report(const char *format, ...)
{
    static unsigned count;
    if (!settings.findings || count++ >= MOST_FINDINGS)
        return;
    int file = open(settings.findings, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    va_list values;
    va_start(values, format);
    vdprintf(file, format, values);
    va_end(values);
    close(file);
}

static void report_access(const char *kind, KernelAccess made, Span nearest)
{
    Dimensions thread = made.thread->index, block = made.thread->block;
    report("%s kernel=%s line=%u direction=%s size=%" PRIu64 " address=%" PRIu64
           " thread=%u,%u,%u block=%u,%u,%u nearest=%" PRIu64 " nearest_size=%" PRIu64 "\n",
           kind, made.kernel, made.line, made.access == ACCESS_READ ? "read" : "write", made.size,
           made.address, thread.x, thread.y, thread.z, block.x, block.y, block.z, nearest.address,
           nearest.size);
}

static Span nearest_allocation(uint64_t address)
{
    const Span *after = spans_from(&allocations, address);
    const Span *end = after ? after : allocations.items + allocations.count;
    if (end == allocations.items)
        return after ? *after : (Span){0};
    Span before = end[-1];
    bool is_nearer = after && (after->address <= address ||
                               after->address - address < address - before.address - before.size);
    return is_nearer ? *after : before;
}

void note_written(uint64_t address, uint64_t size)
{
    for (const Span *span; size && (span = spans_find(&allocations, address));) {
        uint64_t offset = address - span->address;
        uint64_t part = size < span->size - offset ? size : span->size - offset;
        unsigned char *is_written = ((Allocation *)span->data)->is_written;
        if (is_written)
            memset(is_written + offset, true, part);
        address += part;
        size -= part;
    }
}

bool sanitize_global(KernelAccess made)
{
    const Span *span = spans_find(&allocations, made.address);
    bool is_inside = span && made.address + made.size <= span->address + span->size;
    if (IS(tool, "memcheck") && (!is_inside || made.address % made.size)) {
        report_access(is_inside ? "misaligned" : "outside", made, nearest_allocation(made.address));
        return false;
    }
    const unsigned char *is_written = is_inside ? ((Allocation *)span->data)->is_written : NULL;
    if (is_written && made.access & ACCESS_READ &&
        memchr(is_written + (made.address - span->address), false, made.size))
        report_access("uninitialised", made, *span);
    if (made.access & ACCESS_WRITE)
        note_written(made.address, made.size);
    return true;
}

static void note_hazard(KernelAccess made, unsigned write_line, unsigned line, const char *other)
{
    race.kernel = made.kernel;
    race.write_line = write_line;
    race.other_line = line;
    race.other = other;
    race.hazards += (unsigned)made.size;
}

bool sanitize_shared(KernelAccess made, bool is_inside)
{
    if (IS(tool, "memcheck") && !is_inside) {
        report_access("outside-shared", made, (Span){0});
        return false;
    }
    if (!IS(tool, "racecheck") || made.access == ACCESS_ATOMIC)
        return true;
    LastAccess *read = &last_reads[made.address / 4], *write = &last_writes[made.address / 4];
    bool writes = made.access == ACCESS_WRITE;
    unsigned thread = made.thread->index.x;
    if (write->interval == interval && write->thread != thread)
        note_hazard(made, write->line, made.line, writes ? "Write" : "Read");
    else if (writes && read->interval == interval && read->thread != thread)
        note_hazard(made, made.line, read->line, "Read");
    *(writes ? write : read) = (LastAccess){interval, thread, made.line};
    return true;
}

void sanitize_barrier(void)
{
    interval++;
}

void sanitize_kernel_end(void)
{
    if (race.hazards)
        report("race kernel=%s line=%u other=%s other_line=%u hazards=%u\n", race.kernel,
               race.write_line, race.other, race.other_line, race.hazards);
    race.hazards = 0;
}

void sanitize_call(const char *name, CUresult error)
{
    const char *error_name, *text;
    if (!error || error == CUDA_ERROR_NOT_READY || !IS(tool, "memcheck"))
        return;
    on_cuGetErrorName(error, &error_name);
    on_cuGetErrorString(error, &text);
    report("call api=%s result=%u error=%s message=%s\n", name, error, error_name, text);
}
