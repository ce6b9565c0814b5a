#include "inspect/locks.h"

#include "base/clock.h"
#include "inspect/namespaces.h"

#include <linux/futex.h>

/* glibc begins a mutex like this, on every architecture. */
typedef struct {
    int32_t lock, count, owner;
} MutexHead;

enum { LOCKED_WITH_WAITERS = 2 };

static const ThreadSnapshot *thread_with(ThreadSnapshots threads, pid_t tid)
{
    FOR_EACH (thread, threads)
        if (thread->tid == tid)
            return thread;
    return NULL;
}

/* In a container, a lock names its holder by another id than ours. `inner_ids` has that id for each
 * of the threads. */
static pid_t our_id(ThreadSnapshots threads, Pids inner_ids, pid_t id)
{
    for (size_t i = 0; i < inner_ids.count; i++)
        if (inner_ids.items[i] == id)
            return threads.items[i].tid;
    return id;
}

/* A blocked thread wakes for the API's timer now and then, so one look may miss its call. On a
 * busy host it can then take tenths of a second to get back there. */
static bool read_futex_call(pid_t pid, pid_t tid, SystemCall *call)
{
    for (int attempt = 0; attempt < 100; attempt++, sleep_seconds(0.003))
        if (thread_system_call(pid, tid, call) && text_equal(call->name, "futex"))
            return true;
    return false;
}

static void find_awaited(pid_t pid, ThreadSnapshots threads, Pids inner_ids, ThreadSnapshot *thread)
{
    SystemCall call;
    MutexHead mutex;
    if (!read_futex_call(pid, thread->tid, &call) ||
        !process_read_memory(pid, call.arguments[0], &mutex, sizeof mutex))
        return;
    int operation = (int)call.arguments[1] & FUTEX_CMD_MASK;
    pid_t expected = (pid_t)call.arguments[2];
    bool is_mutex = operation == FUTEX_LOCK_PI || expected == LOCKED_WITH_WAITERS ||
                    (uint32_t)expected & FUTEX_WAITERS;
    mutex.owner = our_id(threads, inner_ids, mutex.owner);
    expected = our_id(threads, inner_ids, expected);
    if (is_mutex && (thread_with(threads, mutex.owner) ||
                     (mutex.owner > 0 && thread_has_function(thread, "*pthread_mutex_*lock*")))) {
        thread->awaited = mutex.owner;
        thread->awaits_lock = true;
    } else if (expected != thread->tid && thread_with(threads, expected) &&
               !thread_has_function(thread, "*pthread_cond_*|*sem_*wait*|*barrier*")) {
        /* pthread_join waits for a word that holds the other thread's id until that thread ends. */
        thread->awaited = expected;
    }
}

void find_awaited_threads(pid_t pid, ThreadSnapshots *threads)
{
    SCOPED_ARENA(scratch);
    Pids inner_ids = {0};
    FOR_EACH (thread, *threads)
        *LIST_ADD(&scratch, &inner_ids) = inner_id(pid, thread->tid);
    FOR_EACH (thread, *threads)
        if (!thread->busy && text_equal(thread->system_call, "futex"))
            find_awaited(pid, *threads, inner_ids, thread);
}

const ThreadSnapshot *awaited_thread(ThreadSnapshots threads, const ThreadSnapshot *thread)
{
    return thread->awaited ? thread_with(threads, thread->awaited) : NULL;
}

bool is_deadlocked(ThreadSnapshots threads, const ThreadSnapshot *thread)
{
    const ThreadSnapshot *next = thread;
    for (size_t steps = 0; steps < threads.count && (next = awaited_thread(threads, next)); steps++)
        if (next == thread)
            return true;
    return false;
}
