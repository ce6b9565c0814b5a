/* A host function that runs in a stream tells the app that all before it has ended. */
#include "probe/cuda_driver/record/commands.h"
#include "probe/cuda_driver/record/transfers.h"
#include "probe/cuda_driver/record/waits.h"

#include <string.h>

typedef struct {
    Word function, user; /* These are the app's. */
    EntryNumber marker;
    Clock earlier;
} HostFunction;

/* This runs in the driver's thread, for which the holder of the session's lock may be waiting. */
static void learn(const HostFunction *host)
{
    if (!host->marker)
        return;
    send_entry(&(Outgoing){.fields.type = ENTRY_WAIT, .list = &host->marker, .list_count = 1});
    settle_transfers(&host->earlier);
}

static void finish(HostFunction *host)
{
    clock_free(&host->earlier);
    free(host);
    host_functions_to_come--;
}

static void run_host_function(void *saved)
{
    HostFunction *host = saved;
    CUhostFn function;
    memcpy(&function, &host->function, sizeof function);
    learn(host);
    function(host->user.pointer);
    finish(host);
}

static void run_callback(CUstream stream, CUresult status, void *saved)
{
    HostFunction *host = saved;
    CUstreamCallback callback;
    memcpy(&callback, &host->function, sizeof callback);
    if (!status)
        learn(host);
    callback(stream, status, host->user.pointer);
    finish(host);
}

typedef struct {
    Word runner;
    HostFunction *host;
} Wrapping;

static void describe_host_function(Command *command, void *subject)
{
    Wrapping *wrapping = subject;
    Word *words = command->call->words;
    HostFunction *host = words[1].pointer ? new_memory(sizeof *host) : NULL;
    if (!host)
        return;
    *host = (HostFunction){words[1], words[2], .marker = command_send_marker(command)};
    clock_add_stream(&host->earlier, command->stream, host->marker);
    clock_merge(&host->earlier, &command->follows);
    words[1] = wrapping->runner;
    words[2].pointer = wrapping->host = host;
    host_functions_to_come++;
}

static CUresult add_wrapped(DriverCall *call, uintptr_t runner)
{
    Wrapping wrapping = {.runner.number = runner};
    CUresult status = run_command(&(Command){.call = call}, describe_host_function, &wrapping);
    if (status && wrapping.host)
        finish(wrapping.host);
    return status;
}

CUresult add_host_function(DriverCall *call)
{
    return add_wrapped(call, (uintptr_t)run_host_function);
}

CUresult add_callback(DriverCall *call)
{
    return add_wrapped(call, (uintptr_t)run_callback);
}
