/* Wine is the runtime for Windows programs. This header is what its files share. */
#pragma once

#include "process/guardian.h"
#include "runtime/runtime.h"

#define WINE_PACKAGES "wine and wine64"
#define WINE32_REMEDY                                                                              \
    "on Debian or Ubuntu: sudo dpkg --add-architecture i386 && sudo apt update && sudo apt "       \
    "install wine32:i386"
#define WINE_MAPPING_NAME "boinc_0"
/* This drive is the run directory, so the app's paths are short and plain wherever that is. */
#define RUN_DRIVE "R:"

extern const Runtime wine_runtime;

/* This is the `state` of a RuntimeSetup. */
typedef struct {
    const char *prefix;
    Words variables;
    Words variables_without_unit;       /* These tell whether Wine works outside a service. */
    const char *bridge_loader, *bridge; /* The bridge is NULL if this build has none. */
    /* These belong to the current start. */
    Pids unrelated; /* They were below us before it began. */
    Guardian guardian;
    const char *bridge_log; /* It is NULL while no bridge runs. */
    pid_t bridge_pid;
} Wine;

/* installation.c finds the Wine on this host. Each path is NULL if there is no such thing. */
const char *find_wine(Arena *arena, bool for_32_bits);
const char *wine_dll_directory(Arena *arena, bool for_32_bits);
const char *find_bridge(Arena *arena, bool for_32_bits);
void wine_check_program(Arena *arena, Description *description);
void wine_list_parts(Arena *arena, HostParts *parts);

/* prefix.c gives a run a prefix of its own. */
bool wine_prepare(Arena *arena, const RuntimeOptions *options, RuntimeSetup *setup, Error *error);

/* session.c runs the wineserver, Wine's services and the bridge. */
bool wine_session_open(Arena *arena, const RuntimeSetup *setup, const Launch *app,
                       bool shares_memory, Error *error);
/* Gives the app's first exit code that is not 0, or else 0. It is false if the bridge saw no end.
 */
bool wine_session_exit_code(const Wine *wine, uint32_t *code);
/* The bridge stands for the client. */
long wine_client_id(const RuntimeSetup *setup);
bool wine_send_break(const RuntimeSetup *setup, pid_t app);
void wine_session_close(Wine *wine);
/* Waits until the command and the wineserver that it starts have both ended. */
bool wine_run_to_end(const Launch *launch, Error *error);

/* crash_place.c gives words such as "app.exe (offset 0x1af2)", or NULL. `log` is Wine's own. */
const char *wine_crash_place(Arena *arena, const RuntimeSetup *setup, const char *log);

/* end.c reads how the app ended. */
RuntimeEnd wine_end(Arena *arena, const RuntimeSetup *setup, const Launch *launch,
                    const Exit *exit);
