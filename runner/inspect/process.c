#include "inspect/process.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALL(name) SYS_##name, #name

/* These are the calls in which threads usually wait. */
static const struct {
    long number;
    const char *name;
    enum { MAY_END_ANY_TIME, NO_TIMEOUT, TIMEOUT_POINTER, TIMEOUT_MILLISECONDS } wait;
    int timeout_argument;
} known_calls[] = {
    {CALL(read), NO_TIMEOUT, 0},
    {CALL(recvfrom), NO_TIMEOUT, 0},
    {CALL(recvmsg), NO_TIMEOUT, 0},
    {CALL(accept), NO_TIMEOUT, 0},
    {CALL(accept4), NO_TIMEOUT, 0},
    {CALL(wait4), NO_TIMEOUT, 0},
    {CALL(waitid), NO_TIMEOUT, 0},
    {CALL(rt_sigsuspend), NO_TIMEOUT, 0},
    {CALL(rt_sigtimedwait), TIMEOUT_POINTER, 2},
    {CALL(futex), TIMEOUT_POINTER, 3},
    {CALL(ppoll), TIMEOUT_POINTER, 2},
    {CALL(pselect6), TIMEOUT_POINTER, 4},
    {CALL(epoll_pwait), TIMEOUT_MILLISECONDS, 3},
    {CALL(write), MAY_END_ANY_TIME, 0},
    {CALL(openat), MAY_END_ANY_TIME, 0},
    {CALL(ioctl), MAY_END_ANY_TIME, 0},
    {CALL(flock), MAY_END_ANY_TIME, 0},
    {CALL(fcntl), MAY_END_ANY_TIME, 0},
    {CALL(nanosleep), MAY_END_ANY_TIME, 0},
    {CALL(clock_nanosleep), MAY_END_ANY_TIME, 0},
    {CALL(connect), MAY_END_ANY_TIME, 0},
    {CALL(sched_yield), MAY_END_ANY_TIME, 0},
    {CALL(restart_syscall), MAY_END_ANY_TIME, 0},
#ifdef SYS_poll /* Newer architectures lack these calls. */
    {CALL(pause), NO_TIMEOUT, 0},
    {CALL(select), TIMEOUT_POINTER, 4},
    {CALL(poll), TIMEOUT_MILLISECONDS, 2},
    {CALL(epoll_wait), TIMEOUT_MILLISECONDS, 3},
#endif
};

long process_number(pid_t pid, pid_t thread, const char *file, const char *key)
{
    SCOPED_ARENA(scratch);
    const char *label = text_format(&scratch, "\n%s:", key);
    const char *line = strstr(process_file(&scratch, pid, thread, file), label);
    return line ? strtol(line + strlen(label), NULL, 10) : 0;
}

Words process_words(Arena *arena, pid_t pid, const char *name)
{
    Buffer bytes = file_part(arena, process_path(arena, pid, 0, name), 0, 1 << 20);
    Words words = {0};
    for (size_t at = 0; at < bytes.count; at += strlen(bytes.items + at) + 1)
        words_add(arena, &words, bytes.items + at);
    return words;
}

bool process_read_memory(pid_t pid, uint64_t address, void *bytes, size_t length)
{
    SCOPED_ARENA(scratch);
    AUTO_CLOSE int memory = open(process_path(&scratch, pid, 0, "mem"), O_RDONLY | O_CLOEXEC);
    return memory >= 0 && pread(memory, bytes, length, (off_t)address) > 0;
}

bool thread_system_call(pid_t pid, pid_t thread, SystemCall *call)
{
    SCOPED_ARENA(scratch);
    Words fields = text_split(&scratch, process_file(&scratch, pid, thread, "syscall"), " \n");
    if (fields.count < 3)
        return false;
    *call = (SystemCall){.number = strtol(fields.items[0], NULL, 10),
                         .stack_pointer = strtoull(fields.items[fields.count - 2], NULL, 16),
                         .program_counter = strtoull(fields.items[fields.count - 1], NULL, 16)};
    for (size_t i = 0; i + 3 < fields.count && i < COUNT_OF(call->arguments); i++)
        call->arguments[i] = strtoull(fields.items[i + 1], NULL, 16);
    FOR_EACH_ROW (known, known_calls) {
        uint64_t timeout = call->arguments[known->timeout_argument];
        if (known->number != call->number)
            continue;
        call->name = known->name;
        call->waits_for_ever = known->wait == NO_TIMEOUT ||
                               (known->wait == TIMEOUT_POINTER && !timeout) ||
                               (known->wait == TIMEOUT_MILLISECONDS && (int32_t)timeout < 0);
    }
    return true;
}
