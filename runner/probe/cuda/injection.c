/* This is the CUDA probe. The driver itself loads it in cuInit, so it also works for an app that
 * links the CUDA runtime statically. */
#include "probe/cuda/activity.h"
#include "probe/cuda/blocking.h"
#include "probe/cuda/errors.h"

#include <fnmatch.h>
#include <pthread.h>
#include <signal.h>

enum { MOST_CALL_IDS = 2048 };

#define RUNTIME_LAUNCHES "?(__)cudaLaunchKernel*"

typedef enum {
    PLAIN,
    LAUNCHES,
    LAUNCHES_GRAPH,
    WRAPS_LAUNCH,
    POLLS,
    NO_STATUS,
    TAKES_LAST_ERROR,
    SHOWS_LAST_ERROR,
    BEGINS_CAPTURE,
    ENDS_CAPTURE
} Trait;

/* The first row that matches counts. "cu*" also matches the runtime's names, which begin with
 * "cuda". */
static const struct {
    const char *pattern;
    CallKind kind;
    Trait trait;
} rules[] = {
    {"cudaGetLastError*", CALL_HOST, TAKES_LAST_ERROR},
    {"cudaPeekAtLastError*", CALL_HOST, SHOWS_LAST_ERROR},
    {"cuda@(GetError|CreateChannelDesc)*", CALL_HOST, NO_STATUS},
    {"cuGet@(ProcAddress|Error|ExportTable)*", CALL_HOST, NO_STATUS},
    {"cuStreamBeginCapture*", CALL_HOST, BEGINS_CAPTURE},
    {"cuStreamEndCapture*", CALL_HOST, ENDS_CAPTURE},
    {"cuLaunch?(Grid*|Kernel*|CooperativeKernel*)", CALL_LAUNCH, LAUNCHES},
    {"cuGraphLaunch*", CALL_LAUNCH, LAUNCHES_GRAPH},
    {RUNTIME_LAUNCHES, CALL_LAUNCH, WRAPS_LAUNCH},
    {"cudaLaunch?(_ptsz|CooperativeKernel*)", CALL_LAUNCH, WRAPS_LAUNCH},
    {"cu*@(Launch|ParamSet|FuncSetBlockShape|EventRecord)*", CALL_LAUNCH, PLAIN},
    {"cu*Synchronize*", CALL_WAIT, PLAIN},
    {"cu*@(Stream|Event)Query*", CALL_WAIT, POLLS},
    {"cu*Mem@(cpy|set|Prefetch)*", CALL_COPY, PLAIN},
    {"cu*@(Alloc|Malloc|Free|HostRegister|HostUnregister|ArrayCreate|Array3DCreate|ArrayDestroy|"
     "MemCreate|MemMap|MemUnmap|MemRelease)*",
     CALL_ALLOCATE, PLAIN},
    {"cu*@(Module|Library|Link|KernelGetFunction|FuncLoad|GraphInstantiate)*", CALL_COMPILE, PLAIN},
    {"cu*@(Init|Device|CtxCreate|CtxDestroy|CtxDetach|CtxSetFlags|StreamCreate|StreamDestroy|"
     "EventCreate)*",
     CALL_CONTEXT, PLAIN},
};

typedef struct {
    Call call;
    Trait trait;
    _Atomic bool known;
} Function;

static Function functions[2][MOST_CALL_IDS];

/* While a stream is being captured, a launch only adds to a graph and is not counted. */
static _Atomic int captures;

/* When a run is recorded or forced, the stand-in for the driver makes calls of its own. */
static bool (*is_own_call)(void);

static void *subscriber;
static uint32_t runtime_launch_ids[16];
static _Atomic bool runtime_refused_launch;

static const Function *function_of(uint32_t domain, uint32_t id, const char *name)
{
    Function *function = &functions[domain == DOMAIN_RUNTIME][id];
    if (function->known)
        return function;
    size_t row = 0;
    while (row < COUNT_OF(rules) && fnmatch(rules[row].pattern, name, FNM_EXTMATCH) != 0)
        row++;
    bool is_listed = row < COUNT_OF(rules);
    function->call = (Call){counter_named(COUNTER_CALL, name),
                            is_listed ? rules[row].kind : CALL_HOST, domain == DOMAIN_RUNTIME};
    function->trait = is_listed ? rules[row].trait : PLAIN;
    function->known = true;
    return function;
}

/* The runtime may refuse a launch without asking the driver. This is the only use of its callback,
 * which may be switched on or off in the middle of a call, and so must not be timed. */
static void on_runtime_launch(ThreadTimes *thread, const Function *function, const CuptiCall *call)
{
    if (!thread)
        return;
    if (!call->is_exit) {
        thread->launch_was_reported = false;
        thread->inner_status = 0;
    } else if (*call->status && !thread->launch_was_reported) {
        /* CUDA 13 may report the end of one launch under two names. */
        thread->launch_was_reported = true;
        thread->has_unread_error = true;
        runtime_refused_launch = true;
        report_error(thread, function->call, call,
                     call->kernel ? counter_named(COUNTER_KERNEL, call->kernel) : 0);
    }
}

/* A call that fails inside another is not reported, since the outer call either fails too or
 * recovers. Nor is the answer to the app's question for an error that was reported. */
static void note_failure(ThreadTimes *thread, const Function *function, const CuptiCall *call)
{
    Trait trait = function->trait;
    if (current_call(thread)) {
        thread->inner_status = *call->status;
        return;
    }
    bool asks = trait == TAKES_LAST_ERROR || trait == SHOWS_LAST_ERROR;
    if (!asks || !thread || !thread->has_unread_error)
        report_error(thread, function->call, call,
                     trait == LAUNCHES ? (CounterId)*call->scratch : 0);
    if (thread && (function->call.wraps_others || trait == LAUNCHES)) {
        thread->has_unread_error = trait != TAKES_LAST_ERROR;
        thread->launch_was_reported = trait == LAUNCHES;
    }
}

static void on_call_entry(ThreadTimes *thread, const Function *function, const CuptiCall *call)
{
    if (thread && !thread->depth)
        thread->inner_status = 0;
    call_begin(thread, function->call);
    if (function->trait == LAUNCHES) {
        *call->scratch = counter_named(COUNTER_KERNEL, call->kernel ? call->kernel : "?");
        if (thread)
            current_call(thread)->kernel = (CounterId)*call->scratch;
    }
    if (function->call.kind == CALL_CONTEXT && shared->settings.block_on_wait)
        make_waits_block(call);
}

static void on_call_exit(ThreadTimes *thread, const Function *function, const CuptiCall *call)
{
    CallKind kind = function->call.wraps_others ? CALL_HOST : function->call.kind;
    int status = function->trait == NO_STATUS ? 0 : *call->status;
    if (kind == CALL_COPY)
        activity_note_copy(thread, call->correlation);
    call_end(thread, function->call);
    bool is_not_ready =
        status == STATUS_NOT_READY || (function->trait == POLLS && status == OLD_STATUS_NOT_READY);
    if (status && !is_not_ready)
        note_failure(thread, function, call);
    else
        record_success(function->call.name);
    if (!status && function->trait == LAUNCHES && !captures)
        record_launch(thread, (CounterId)*call->scratch);
    if (!status && function->trait == LAUNCHES_GRAPH && !captures) {
        own_state->graph_launches++;
        if (thread)
            thread->launches++;
    }
    captures += function->trait == ENDS_CAPTURE                ? -1
                : function->trait == BEGINS_CAPTURE && !status ? 1
                                                               : 0;
    if (!is_not_ready && (kind == CALL_WAIT || kind == CALL_COPY))
        activity_after_wait(thread);
}

static void on_callback(void *user, uint32_t domain, uint32_t id, const void *data)
{
    (void)user;
    const CuptiCall *call = data;
    if (domain == DOMAIN_RESOURCE)
        first_call_ended("cuInit");
    if (domain == DOMAIN_RESOURCE || id >= MOST_CALL_IDS || (is_own_call && is_own_call()))
        return;
    const Function *function = function_of(domain, id, call->function);
    if (function->trait == WRAPS_LAUNCH)
        on_runtime_launch(this_thread(), function, call);
    else
        (call->is_exit ? on_call_exit : on_call_entry)(this_thread(), function, call);
}

/* Each callback costs a tenth of a launch's time. So the functions that accompany every launch and
 * tell us nothing get no callback. */
static bool enable_callbacks(uint32_t domain)
{
    if (!cupti_succeeded(cupti.enable_domain(1, subscriber, domain)))
        return false;
    size_t launch_count = 0;
    for (uint32_t id = 1; id < MOST_CALL_IDS; id++) {
        const char *name;
        if (cupti.callback_name(domain, id, &name) != 0 || !name)
            continue;
        if (fnmatch("@(cuKernelGetName|cuFuncGetName|cuCtxGetCurrent)", name, FNM_EXTMATCH) == 0)
            cupti.enable_callback(0, subscriber, domain, id);
        if (fnmatch(RUNTIME_LAUNCHES, name, FNM_EXTMATCH) == 0 &&
            launch_count < COUNT_OF(runtime_launch_ids))
            runtime_launch_ids[launch_count++] = id;
    }
    return true;
}

/* While launches succeed at a high rate, the runtime's own launch call is watched only now and
 * then. Once it has refused a launch, it is always watched. */
static void watch_runtime_launches(void)
{
    enum { MANY_LAUNCHES = 1000, ROUNDS_BETWEEN_LOOKS = 20 };
    static uint64_t launches_before, round;
    static bool is_watched = true;
    uint64_t launches = own_state->launches;
    bool watches = runtime_refused_launch || launches - launches_before < MANY_LAUNCHES ||
                   ++round % ROUNDS_BETWEEN_LOOKS == 0;
    launches_before = launches;
    FOR_EACH_ROW (id, runtime_launch_ids)
        if (*id && watches != is_watched)
            cupti.enable_callback(watches, subscriber, DOMAIN_RUNTIME, *id);
    is_watched = watches;
}

static void collect(bool last)
{
    if (!last)
        watch_runtime_launches();
    activity_collect(last);
}

static bool start_tracing(void)
{
    if (!cupti_succeeded(cupti.subscribe(&subscriber, on_callback, NULL)))
        return false;
    if (activity_begin() && enable_callbacks(DOMAIN_DRIVER) && enable_callbacks(DOMAIN_RUNTIME) &&
        cupti_succeeded(
            cupti.enable_callback(1, subscriber, DOMAIN_RESOURCE, RESOURCE_INIT_FINISHED)))
        return true;
    activity_cancel();
    cupti.unsubscribe(subscriber);
    return false;
}

EXPORTED int InitializeInjection(void);

int InitializeInjection(void)
{
    if (shared)
        return 1;
    if (!recorder_attach(PROBE_CUDA) || (shared->settings.is_untraced && waits_should_sleep())) {
        if (waits_should_sleep())
            make_primary_contexts_block();
        return 1;
    }
    ThreadTimes *thread = this_thread();
    Call set_up = {counter_named(COUNTER_CALL, "loading CUPTI"), CALL_PROBE, false};
    sigset_t all, before; /* CUPTI's threads must not receive the BOINC API's timer signal. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    call_begin(thread, set_up);
    *(void **)&is_own_call = driver_function("boinc_replay_is_calling");
    if (cupti_start(start_tracing))
        collector_start(collect);
    call_end(thread, set_up);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    return 1;
}
