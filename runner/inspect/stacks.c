#include "inspect/stacks.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/signals.h"
#include "inspect/perf_ring.h"
#include "inspect/registers.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

typedef struct {
    Arena *arena;
    pid_t pid;
    uint64_t started;
    Unwinder *unwinder;
    bool may_disturb, traced;
    Words *notes;
} StackCapture;

static void note_ptrace_refusal(const StackCapture *capture)
{
    Arena *arena = capture->arena;
    const char *scope = text_trim(arena, file_head(arena, "/proc/sys/kernel/yama/ptrace_scope", 8));
    words_add_once(
        capture->arena, capture->notes,
        text_format(arena,
                    "ptrace is forbidden, so stacks were taken by other means: "
                    "kernel.yama.ptrace_scope is %s and must be 1 or less, and a container "
                    "must allow the call",
                    *scope ? scope : "absent"));
}

/* Gives the signal that the thread was about to take, 0 for none, or -1 if it did not stop. */
static int wait_for_stop(pid_t thread)
{
    int status;
    for (double end = monotonic_seconds() + 0.2; monotonic_seconds() < end; sleep_seconds(0.0002))
        if (waitpid(thread, &status, WNOHANG | __WALL) == thread)
            return !WIFSTOPPED(status) ? -1 : status >> 16 ? 0 : WSTOPSIG(status);
    return -1;
}

/* A thread in an uninterruptible wait is left alone. It would never stop, and we could not detach
 * from it. */
static bool by_ptrace(const StackCapture *capture, ThreadSnapshot *thread)
{
    if (!capture->may_disturb || capture->traced || thread->state == 'D')
        return false;
    if (ptrace(PTRACE_SEIZE, thread->tid, NULL, NULL) != 0) {
        if (errno != ESRCH)
            note_ptrace_refusal(capture);
        return false;
    }
    ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
    int pending = wait_for_stop(thread->tid);
    Registers registers;
    if (pending >= 0 && registers_by_ptrace(thread->tid, &registers))
        thread->frames = unwind(capture->unwinder, thread->tid, &registers);
    ptrace(PTRACE_DETACH, thread->tid, NULL, (long)(pending > 0 ? pending : 0));
    return thread->frames.count;
}

static bool by_sample(const StackCapture *capture, ThreadSnapshot *thread)
{
    Registers registers;
    if (!thread->busy)
        return false;
    if (registers_by_sample(capture->arena, thread->tid, &registers))
        thread->frames = unwind(capture->unwinder, thread->tid, &registers);
    else if (errno != EAGAIN && errno != ESRCH)
        words_add_once(capture->arena, capture->notes, perf_refusal(capture->arena, errno));
    return thread->frames.count;
}

/* It tries again for a moment, since even a blocked thread wakes for the API's timer. */
static bool by_proc(const StackCapture *capture, ThreadSnapshot *thread)
{
    Registers registers;
    for (int attempt = 0; attempt < 10 && !thread->frames.count; attempt++) {
        if (registers_by_proc(capture->pid, thread->tid, &registers))
            thread->frames = unwind(capture->unwinder, thread->tid, &registers);
        else
            sleep_seconds(0.003);
    }
    return thread->frames.count;
}

/* This is the last resort, because the signal ends a run under `gdb --batch`. */
static bool by_stopping(const StackCapture *capture, ThreadSnapshot *thread)
{
    if (!capture->may_disturb)
        return false;
    signal_thread(capture->pid, capture->started, thread->tid, SIGSTOP);
    bool taken = by_proc(capture, thread);
    signal_process(capture->pid, capture->started, SIGCONT);
    return taken;
}

void take_stacks(Arena *arena, pid_t pid, ThreadSnapshots *threads, bool may_disturb, Words *notes)
{
    static const struct {
        const char *name;
        bool (*take)(const StackCapture *, ThreadSnapshot *);
    } methods[] = {
        {"ptrace", by_ptrace}, {"sample", by_sample}, {"proc", by_proc}, {"stop", by_stopping}};
    CLEANUP(unwinder_close) Unwinder *unwinder = unwinder_open(arena, pid);
    StackCapture capture = {.arena = arena,
                            .pid = pid,
                            .started = process_start_time(pid),
                            .unwinder = unwinder,
                            .may_disturb = may_disturb,
                            .traced = process_number(pid, 0, "status", "TracerPid"),
                            .notes = notes};
    if (!unwinder) {
        words_add_once(arena, notes,
                       text_format(arena, "process %d cannot be read, so it has no stacks", pid));
        return;
    }
    FOR_EACH_ROW (method, methods)
        FOR_EACH (thread, *threads)
            if (!thread->method && thread->state != 'Z' && method->take(&capture, thread))
                thread->method = method->name;
}

bool thread_has_function(const ThreadSnapshot *thread, const char *patterns)
{
    FOR_EACH (frame, thread->frames)
        if (matches_any(patterns, frame->function))
            return true;
    return false;
}
