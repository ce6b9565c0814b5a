/* The CUDA probe. The driver loads it in cuInit, so it also sees a static CUDA runtime. */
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
    RECALLS_ERROR,
    BEGINS_CAPTURE,
    ENDS_CAPTURE
} Trait;

/* The first row that fits counts. "cu*" takes in the runtime's names too. */
static const struct {
    const char *pattern;
    Part part;
    Trait trait;
} rules[] = {
    {"cuda@(Get|PeekAt)LastError*", PART_HOST, RECALLS_ERROR},
    {"cuda@(GetError|CreateChannelDesc)*", PART_HOST, NO_STATUS},
    {"cuGet@(ProcAddress|Error|ExportTable)*", PART_HOST, NO_STATUS},
    {"cuStreamBeginCapture*", PART_HOST, BEGINS_CAPTURE},
    {"cuStreamEndCapture*", PART_HOST, ENDS_CAPTURE},
    {"cuLaunch?(Grid*|Kernel*|CooperativeKernel*)", PART_LAUNCH, LAUNCHES},
    {"cu*@(Launch|ParamSet|FuncSetBlockShape|EventRecord)*", PART_LAUNCH, PLAIN},
    {"cu*Synchronize*", PART_WAIT, PLAIN},
    {"cu*@(Stream|Event)Query*", PART_WAIT, POLLS},
    {"cu*Mem@(cpy|set|Prefetch)*", PART_COPY, PLAIN},
    {"cu*@(Alloc|Malloc|Free|HostRegister|HostUnregister|ArrayCreate|Array3DCreate|ArrayDestroy|"
     "MemCreate|MemMap|MemUnmap|MemRelease)*",
     PART_ALLOCATE, PLAIN},
    {"cu*@(Module|Library|Link|KernelGetFunction|FuncLoad|GraphInstantiate)*", PART_COMPILE, PLAIN},
    {"cu*@(Init|Device|CtxCreate|CtxDestroy|CtxDetach|CtxSetFlags|StreamCreate|StreamDestroy|"
     "EventCreate)*",
     PART_CONTEXT, PLAIN},
};

typedef struct {
    Call call;
    Trait trait;
    _Atomic bool known;
} Function;

static Function functions[2][MOST_CALL_IDS];

static _Atomic int captures; /* a launch into a graph runs only when the graph does */

static const Function *function_of(uint32_t domain, uint32_t id, const char *name)
{
    Function *function = &functions[domain == DOMAIN_RUNTIME][id];
    if (function->known)
        return function;
    size_t row = 0;
    while (row < COUNT_OF(rules) && fnmatch(rules[row].pattern, name, FNM_EXTMATCH) != 0)
        row++;
    bool fits = row < COUNT_OF(rules);
    function->call = (Call){tally_named(TALLY_CALL, name), fits ? rules[row].part : PART_HOST,
                            domain == DOMAIN_RUNTIME};
    function->trait = fits ? rules[row].trait : PLAIN;
    function->known = true;
    return function;
}

/* The runtime has used the driver's numbers since CUDA 10.1, but for a few of its own. */
static void report_error(const Function *function, const CuptiCall *call)
{
    /* The runtime may refuse a launch by itself, which shows only when the app asks. */
    static _Atomic int last_status;
    if (atomic_exchange(&last_status, *call->status) == *call->status &&
        function->trait == RECALLS_ERROR)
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

static void on_entry(Lane *lane, const Function *function, const CuptiCall *call)
{
    call_begin(lane, function->call);
    if (function->trait == LAUNCHES) {
        *call->scratch = tally_named(TALLY_KERNEL, call->kernel ? call->kernel : "?");
        if (lane)
            current_call(lane)->kernel = (TallyId)*call->scratch;
    }
    if (function->call.part == PART_CONTEXT && ledger->settings.block_on_wait)
        make_waits_block(call);
}

static void on_exit_of(Lane *lane, const Function *function, const CuptiCall *call)
{
    Part part = function->call.wraps_others ? PART_HOST : function->call.part;
    int status = function->trait == NO_STATUS ? 0 : *call->status;
    if (part == PART_COPY)
        activity_note_copy(lane, call->correlation);
    call_end(lane, function->call);
    /* What fails within another call is that call's to report, or to recover from. */
    if (status && status != STATUS_NOT_READY && !current_call(lane))
        report_error(function, call);
    if (!status && function->trait == LAUNCHES && !captures)
        record_launch(lane, PROBE_CUDA, (TallyId)*call->scratch);
    captures += function->trait == ENDS_CAPTURE                ? -1
                : function->trait == BEGINS_CAPTURE && !status ? 1
                                                               : 0;
    if (status != STATUS_NOT_READY && (part == PART_WAIT || part == PART_COPY))
        activity_after_wait(lane);
}

static void on_callback(void *user, uint32_t domain, uint32_t id, const void *data)
{
    (void)user;
    const CuptiCall *call = data;
    if (domain == DOMAIN_RESOURCE)
        first_call_ended("cuInit");
    else if (id < MOST_CALL_IDS)
        (call->is_exit ? on_exit_of : on_entry)(own_lane(), function_of(domain, id, call->function),
                                                call);
}

/* Each callback costs a tenth of a launch, so those that come with every one and add nothing are
 * left out. The driver's own launch call is still seen. */
static bool listen_to(void *subscriber, uint32_t domain)
{
    static const char unheard[] =
        "@(cudaLaunchKernel*|__cudaLaunchKernel*|cuKernelGetName|cuFuncGetName|cuCtxGetCurrent)";
    if (!cupti_agrees(cupti.enable_domain(1, subscriber, domain)))
        return false;
    const char *name;
    for (uint32_t id = 1; id < MOST_CALL_IDS; id++)
        if (cupti.callback_name(domain, id, &name) == 0 && name &&
            fnmatch(unheard, name, FNM_EXTMATCH) == 0)
            cupti.enable_callback(0, subscriber, domain, id);
    return true;
}

static bool start_tracing(void)
{
    void *subscriber;
    return cupti_load() && cupti_agrees(cupti.subscribe(&subscriber, on_callback, NULL)) &&
           activity_begin() && listen_to(subscriber, DOMAIN_DRIVER) &&
           listen_to(subscriber, DOMAIN_RUNTIME) &&
           cupti_agrees(
               cupti.enable_callback(1, subscriber, DOMAIN_RESOURCE, RESOURCE_INIT_FINISHED));
}

EXPORTED int InitializeInjection(void);

int InitializeInjection(void)
{
    if (ledger || !recorder_attach(PROBE_CUDA))
        return 1;
    Lane *lane = own_lane();
    Call set_up = {tally_named(TALLY_CALL, "loading CUPTI"), PART_PROBE, false};
    sigset_t all, before; /* CUPTI's threads must not take the BOINC API's timer signal */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    call_begin(lane, set_up);
    start_tracing();
    call_end(lane, set_up);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    return 1;
}
