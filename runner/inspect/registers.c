#include "inspect/registers.h"

#include "base/clock.h"
#include "inspect/perf_ring.h"
#include "inspect/process.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

/* These say where each DWARF register stands in what ptrace gives, and in a perf sample. */
#if defined(__x86_64__)
enum {
    STACK_POINTER = 7,
    PTRACE_WORDS = 27,
    PTRACE_PC = 16,
    PTRACE_THREAD_BLOCK = 22,
    SAMPLE_PC = 8
};
#define SAMPLE_MASK 0xFF01FFULL
static const unsigned char ptrace_order[] = {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0};
static const unsigned char sample_order[] = {0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16};
#else /* On AArch64, DWARF, ptrace and perf all number the registers alike. */
enum {
    STACK_POINTER = 31,
    PTRACE_WORDS = 34,
    PTRACE_PC = 32,
    PTRACE_THREAD_BLOCK = 18,
    SAMPLE_PC = 32
};
#define SAMPLE_MASK 0x1FFFFFFFFULL
static const unsigned char ptrace_order[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                             11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                             22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
#define sample_order ptrace_order
#endif

static Registers in_dwarf_order(const uint64_t *words, const unsigned char *order, size_t pc_index)
{
    Registers registers = {.program_counter = words[pc_index]};
    for (size_t number = 0; number < COUNT_OF(ptrace_order); number++) {
        registers.values[number] = words[order[number]];
        registers.known |= 1U << number;
    }
    return registers;
}

bool registers_by_ptrace(pid_t thread, Registers *registers)
{
    uint64_t words[PTRACE_WORDS];
    struct iovec vector = {words, sizeof words};
    if (ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS, &vector) != 0)
        return false;
    errno = ENOTSUP; /* A 32-bit thread has fewer registers, which we cannot unwind. */
    if (vector.iov_len != sizeof words)
        return false;
    *registers = in_dwarf_order(words, ptrace_order, PTRACE_PC);
    registers->thread_block = words[PTRACE_THREAD_BLOCK];
    return true;
}

bool registers_by_proc(pid_t pid, pid_t thread, Registers *registers)
{
    SystemCall call;
    errno = EAGAIN;
    if (!thread_system_call(pid, thread, &call) || !call.program_counter)
        return false;
    *registers = (Registers){.program_counter = call.program_counter, .known = 1U << STACK_POINTER};
    registers->values[STACK_POINTER] = call.stack_pointer;
    return true;
}

/* The record holds the ABI, the registers, the stack's size, the stack, and how much of it is
 * filled. */
static bool read_sample(const struct perf_event_header *record, Registers *registers)
{
    const uint64_t *words = (const uint64_t *)(record + 1);
    if (record->type != PERF_RECORD_SAMPLE || words[0] == PERF_SAMPLE_REGS_ABI_NONE)
        return false;
    *registers = in_dwarf_order(words + 1, sample_order, SAMPLE_PC);
    const uint64_t *stack = words + 1 + __builtin_popcountll(SAMPLE_MASK);
    registers->stack_start = registers->values[STACK_POINTER];
    registers->stack = (const unsigned char *)(stack + 1);
    registers->stack_bytes = stack[0] ? stack[1 + stack[0] / sizeof *stack] : 0;
    return true;
}

bool registers_by_sample(Arena *arena, pid_t thread, Registers *registers)
{
    struct perf_event_attr attributes = {
        .sample_period = 500000, /* The unit is nanoseconds. */
        .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = SAMPLE_MASK,
        .sample_stack_user = 32768,
    };
    CLEANUP(perf_ring_close) PerfRing ring = {0};
    if (!perf_ring_open(&ring, &attributes, thread, -1, 16))
        return false;
    for (double end = monotonic_seconds() + 0.1; monotonic_seconds() < end; sleep_seconds(0.002))
        for (const struct perf_event_header *record; (record = perf_ring_next(arena, &ring));)
            if (read_sample(record, registers))
                return true;
    errno = EAGAIN;
    return false;
}
