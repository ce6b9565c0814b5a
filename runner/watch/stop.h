/* Ends a run in the order that keeps a profiler's report: the app first, and the tool last. */
#pragma once

#include "watch/app_process.h"
#include "watch/channels.h"

typedef struct {
    pid_t ancestor; /* a subreaper, so nothing escapes from below it */
    pid_t launched; /* the tool, or the app on a bare run; it leads a process group */
    const AppProcess *app;
    const Channels *channels;     /* NULL if the app would not hear a quit message */
    bool (*pause)(void *context); /* waits a moment; false to give up waiting */
    void *context;
} Stopper;

/* Seconds to wait: after the quit message, after SIGTERM, for a tool that writes nothing, and for
 * one that keeps writing. */
typedef struct {
    double quit, terminate, tool_idle, tool_total;
} Patience;

/* True if it took a signal. */
bool stop_app(const Stopper *stopper, const Patience *patience);

typedef enum { TOOL_LEFT, TOOL_INTERRUPTED, TOOL_KILLED } ToolEnd;
ToolEnd stop_tool(const Stopper *stopper, const Patience *patience);
/* Kills whatever is left, and gives how many that was. */
size_t sweep(const Stopper *stopper);
