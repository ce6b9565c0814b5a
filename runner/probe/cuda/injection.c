/* This is the CUDA probe. The driver itself loads it in cuInit, so it also works for an app that
 * links the CUDA runtime statically. */
#include "probe/cuda/activity.h"
#include "probe/cuda/blocking.h"

#include <fnmatch.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

enum { MOST_CALL_IDS = 2048 };

typedef enum {
    PLAIN,
    LAUNCHES,
    POLLS,
    NO_STATUS,
    RETURNS_LAST_ERROR,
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
    {"cuda@(Get|PeekAt)LastError*", CALL_HOST, RETURNS_LAST_ERROR},
    {"cuda@(GetError|CreateChannelDesc)*", CALL_HOST, NO_STATUS},
    {"cuGet@(ProcAddress|Error|ExportTable)*", CALL_HOST, NO_STATUS},
    {"cuStreamBeginCapture*", CALL_HOST, BEGINS_CAPTURE},
    {"cuStreamEndCapture*", CALL_HOST, ENDS_CAPTURE},
    {"cuLaunch?(Grid*|Kernel*|CooperativeKernel*)", CALL_LAUNCH, LAUNCHES},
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

/* Since CUDA 10.1 the runtime uses the driver's error numbers, apart from a few of its own. So the
 * driver can name most errors of both. */
static void report_error(const Function *function, const CuptiCall *call)
{
    /* The runtime may refuse a launch by itself, which shows only when the app asks for the last
     * error. That answer is counted unless it repeats the error that was just recorded. */
    static _Atomic int last_status;
    if (atomic_exchange(&last_status, *call->status) == *call->status &&
        function->trait == RETURNS_LAST_ERROR)
        return;
    int (*get_name)(int status, const char **name);
    *(void **)&get_name = driver_function("cuGetErrorName");
    const char *name = NULL;
    char text[128];
    if (!get_name || get_name(*call->status, &name) != 0 || !name)
        snprintf(text, sizeof text, "error %d", *call->status);
    else
        snprintf(text, sizeof text, "%s (%d)", name, *call->status);
    record_error(call->function, text);
}

static void on_call_entry(ThreadTimes *thread, const Function *function, const CuptiCall *call)
{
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
    /* A call that fails inside another is not reported, since the outer call either fails too or
     * recovers. */
    if (status && status != STATUS_NOT_READY && !current_call(thread))
        report_error(function, call);
    if (!status && function->trait == LAUNCHES && !captures)
        record_launch(thread, PROBE_CUDA, (CounterId)*call->scratch);
    captures += function->trait == ENDS_CAPTURE                ? -1
                : function->trait == BEGINS_CAPTURE && !status ? 1
                                                               : 0;
    if (status != STATUS_NOT_READY && (kind == CALL_WAIT || kind == CALL_COPY))
        activity_after_wait(thread);
}

static void on_callback(void *user, uint32_t domain, uint32_t id, const void *data)
{
    (void)user;
    const CuptiCall *call = data;
    if (domain == DOMAIN_RESOURCE)
        first_call_ended("cuInit");
    else if (id < MOST_CALL_IDS)
        (call->is_exit ? on_call_exit : on_call_entry)(
            this_thread(), function_of(domain, id, call->function), call);
}

/* Each callback costs a tenth of a launch's time. So the functions that accompany every launch and
 * tell us nothing get no callback. The driver's own launch call still gets one. */
static bool enable_callbacks(void *subscriber, uint32_t domain)
{
    static const char skipped[] =
        "@(cudaLaunchKernel*|__cudaLaunchKernel*|cuKernelGetName|cuFuncGetName|cuCtxGetCurrent)";
    if (!cupti_succeeded(cupti.enable_domain(1, subscriber, domain)))
        return false;
    const char *name;
    for (uint32_t id = 1; id < MOST_CALL_IDS; id++)
        if (cupti.callback_name(domain, id, &name) == 0 && name &&
            fnmatch(skipped, name, FNM_EXTMATCH) == 0)
            cupti.enable_callback(0, subscriber, domain, id);
    return true;
}

static bool start_tracing(void)
{
    void *subscriber;
    return cupti_load() && cupti_succeeded(cupti.subscribe(&subscriber, on_callback, NULL)) &&
           activity_begin() && enable_callbacks(subscriber, DOMAIN_DRIVER) &&
           enable_callbacks(subscriber, DOMAIN_RUNTIME) &&
           cupti_succeeded(
               cupti.enable_callback(1, subscriber, DOMAIN_RESOURCE, RESOURCE_INIT_FINISHED));
}

EXPORTED int InitializeInjection(void);

int InitializeInjection(void)
{
    if (shared || !recorder_attach(PROBE_CUDA))
        return 1;
    ThreadTimes *thread = this_thread();
    Call set_up = {counter_named(COUNTER_CALL, "loading CUPTI"), CALL_PROBE, false};
    sigset_t all, before; /* CUPTI's threads must not receive the BOINC API's timer signal. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    call_begin(thread, set_up);
    start_tracing();
    call_end(thread, set_up);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    return 1;
}
