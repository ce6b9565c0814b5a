/* Decides when the device's work is done. An operation runs once it is wanted and all that it
 * follows has run, in whichever thread then holds the lock. An eager schedule wants everything at
 * once. A lazy one wants only what somebody waits for, and does the newest of that first. */
#include "emulator.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND 1000000ULL
enum { MOST_PENDING = 512, MOST_LAZY_MILLISECONDS = 5000 };

typedef struct {
    Order order;
    Work work;
    uint64_t number, submitted, delay, due;
    bool is_wanted, is_running;
} Operation;

static Operation *pending[MOST_PENDING];
static size_t pending_count;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;

uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 * MILLISECOND + (uint64_t)time.tv_nsec;
}

static bool follows(Order order, const Operation *earlier)
{
    Order other = earlier->order;
    if (order.follows == earlier->number || order.stream == other.stream)
        return true;
    return order.context == other.context &&
           (order.follows_all || (order.is_legacy && other.is_blocking) ||
            (order.is_blocking && other.is_legacy));
}

static bool is_held_up(Order order, size_t position)
{
    while (position-- > 0)
        if (follows(order, pending[position]))
            return true;
    return false;
}

static void want(Order order, size_t position)
{
    while (position-- > 0) {
        Operation *earlier = pending[position];
        if (!earlier->is_wanted && follows(order, earlier)) {
            earlier->is_wanted = true;
            want(earlier->order, position);
        }
    }
}

static void finish(Operation *operation)
{
    size_t position = 0;
    while (pending[position] != operation)
        position++;
    for (pending_count--; position < pending_count; position++)
        pending[position] = pending[position + 1];
    free(operation->work.staged);
    free(operation);
    pthread_cond_broadcast(&progress);
}

static void start_thread(void *(*function)(void *), void *argument)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, function, argument))
        refuse("cannot start a thread", "pthread_create failed");
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void advance(void);

/* Whichever of the starter and the function's thread changes `state` first decides who ends it. */
enum { STARTING, RETURNED, LEFT_ALONE };
typedef struct {
    Operation *operation;
    _Atomic pid_t thread;
    _Atomic int state;
    _Atomic int references;
} HostCall;

static void release_call(HostCall *call)
{
    if (--call->references == 0)
        free(call);
}

static void *run_host_function(void *argument)
{
    HostCall *call = argument;
    CUDA_HOST_NODE_PARAMS host = call->operation->work.host;
    is_in_host_function = true;
    call->thread = gettid();
    host.fn(host.userData);
    if (atomic_exchange(&call->state, RETURNED) == LEFT_ALONE) {
        pthread_mutex_lock(&lock);
        finish(call->operation);
        advance();
        pthread_mutex_unlock(&lock);
    }
    release_call(call);
    return NULL;
}

static bool is_asleep(pid_t thread)
{
    char path[64], status[256] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true;
    ssize_t size = read(file, status, sizeof status - 1);
    close(file);
    return size <= 0 || strstr(status, ") S ");
}

/* This goes on once the function has returned or sleeps, so that the order of what follows does
 * not depend on how busy the machine is. */
static void start_host_function(Operation *operation)
{
    HostCall *call = allocate(sizeof *call);
    *call = (HostCall){operation, .references = 2};
    operation->is_running = true;
    start_thread(run_host_function, call);
    uint64_t limit = now() + 200 * MILLISECOND;
    while (!call->thread || (call->state == STARTING && !is_asleep(call->thread) && now() < limit))
        usleep(20);
    if (atomic_exchange(&call->state, LEFT_ALONE) == RETURNED)
        finish(operation);
    release_call(call);
}

static void run(Operation *operation)
{
    Context *context = operation->order.context;
    const Work *work = &operation->work;
    if (work->type == CU_GRAPH_NODE_TYPE_HOST && (!context->error || work->runs_after_error)) {
        start_host_function(operation);
        return;
    }
    if (!context->error && work->type == CU_GRAPH_NODE_TYPE_KERNEL) {
        context->error = run_kernel(&work->launch, &operation->delay);
        if (operation->delay && !operation->due) {
            operation->due = now() + operation->delay;
            return;
        }
    } else if (!context->error && work->type == CU_GRAPH_NODE_TYPE_MEMCPY) {
        context->error = run_copy(&work->copy);
    } else if (!context->error && work->type == CU_GRAPH_NODE_TYPE_MEMSET) {
        context->error = run_fill(&work->fill);
    }
    finish(operation);
}

static void advance(void)
{
    for (size_t position = pending_count; position-- > 0 && !is_shut_down;) {
        Operation *operation = pending[position];
        if (operation->is_wanted && !operation->is_running &&
            !is_held_up(operation->order, position) &&
            (!operation->due || operation->due <= now())) {
            run(operation);
            position = pending_count;
        }
    }
}

static void want_up_to(size_t position)
{
    for (size_t i = 0; i <= position; i++)
        pending[i]->is_wanted = true;
}

/* This ends delays, and keeps an app going that waits without telling CUDA. */
static void *keep_time(UNUSED void *argument)
{
    while (!is_shut_down) {
        usleep(IS(schedule, "timed") ? 1000 : 100000);
        pthread_mutex_lock(&lock);
        for (size_t i = 0; i < pending_count; i++)
            if (now() - pending[i]->submitted > MOST_LAZY_MILLISECONDS * MILLISECOND)
                pending[i]->is_wanted = true;
        advance();
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

uint64_t submit(Order order, const Work *work)
{
    static uint64_t count;
    static bool keeps_time;
    while (pending_count == MOST_PENDING) {
        want_up_to(MOST_PENDING / 2);
        advance();
        if (pending_count == MOST_PENDING)
            pthread_cond_wait(&progress, &lock);
    }
    uint64_t number = ++count;
    Operation *operation = pending[pending_count++] = allocate(sizeof *operation);
    *operation = (Operation){order, *work, number, now(), .is_wanted = !IS(schedule, "lazy")};
    advance();
    if (pending_count && !keeps_time) {
        keeps_time = true;
        start_thread(keep_time, NULL);
    }
    return number;
}

/* What other threads submit during a wait is not waited for. */
static size_t count_up_to(uint64_t number)
{
    size_t count = pending_count;
    while (count && pending[count - 1]->number > number)
        count--;
    return count;
}

CUresult wait_for(Order order)
{
    uint64_t newest = pending_count ? pending[pending_count - 1]->number : 0;
    want(order, pending_count);
    advance();
    while (is_held_up(order, count_up_to(newest)))
        pthread_cond_wait(&progress, &lock);
    return order.context->error;
}

CUresult wait_for_context(Context *context)
{
    return wait_for((Order){context, .follows_all = true});
}

/* In a lazy schedule, the first query finds the work still to do, and starts it. */
CUresult query(Order order)
{
    TRY(order.context->error);
    bool is_busy = is_held_up(order, pending_count);
    want(order, pending_count);
    advance();
    return is_busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}
