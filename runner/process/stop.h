/* Ends the app first and the tool last, because a profiler writes its report only after the app has
 * gone. */
#pragma once

#include "process/app_process.h"
#include "protocol/protocol.h"

typedef struct {
    const RunTree *run;
    const AppProcess *app;
    const Connection *connection; /* It is NULL if the app is not to be asked to quit. */
    bool (*pause)(void *context); /* It waits a moment, and gives false to end the waiting. */
    void *context;
} StopTarget;

/* These are the seconds to wait after the request to quit, after SIGTERM, for a tool that writes
 * nothing, and for a tool that keeps writing. */
typedef struct {
    double quit, terminate, tool_idle, tool_total;
} StopTimeouts;

typedef enum { APP_EXITED, APP_TERMINATED, APP_KILLED } AppEnd;
/* Ends the app's children too, even if the app itself has gone. */
AppEnd stop_app(const StopTarget *target, const StopTimeouts *timeouts);

typedef enum { TOOL_EXITED, TOOL_INTERRUPTED, TOOL_KILLED } ToolEnd;
ToolEnd stop_tool(const StopTarget *target, const StopTimeouts *timeouts);
