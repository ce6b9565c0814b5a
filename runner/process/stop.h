/* Ends a run in the order that keeps a profiler's report: the app first, and the tool last. */
#pragma once

#include "process/app_process.h"
#include "protocol/protocol.h"

typedef struct {
    const RunTree *run;
    const AppProcess *app;
    const Connection *connection; /* NULL if the app is not to be asked to quit */
    bool (*pause)(void *context); /* waits a moment; false to give up waiting */
    void *context;
} Stopper;

/* Seconds to wait: after the quit message, after SIGTERM, for a tool that writes nothing, and for
 * one that keeps writing. */
typedef struct {
    double quit, terminate, tool_idle, tool_total;
} StopTimeouts;

typedef enum { APP_EXITED, APP_TERMINATED, APP_KILLED } AppEnd;
/* Ends the app's children too, even if the app itself has gone. */
AppEnd stop_app(const Stopper *stopper, const StopTimeouts *timeouts);

typedef enum { TOOL_EXITED, TOOL_INTERRUPTED, TOOL_KILLED } ToolEnd;
ToolEnd stop_tool(const Stopper *stopper, const StopTimeouts *timeouts);
