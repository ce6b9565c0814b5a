#include "runtime/wine/wine.h"

#include "base/write.h"

#include <string.h>

/* Wine maps a program's headers as private data. A debugger may do the same, but it has not
 * loaded ntdll. */
static bool wine_runs_program(pid_t pid, const char *program)
{
    SCOPED_ARENA(scratch);
    return strstr(process_file(&scratch, pid, 0, "maps"), "/ntdll.") &&
           maps_file(pid, program, "??x?|???p");
}

/* The prefix links to the root directory, which would surprise whoever copies the run. */
static void remove_prefix(const RuntimeSetup *setup)
{
    remove_tree(((const Wine *)setup->state)->prefix);
}

const Runtime wine_runtime = {
    .name = "wine",
    .platform = &windows_platform,
    .folder = "wine",
    /* Debian's Wine 10 aborts if TMPDIR is set. Other builds find their server through it, so a
     * tool's own value would separate the app from the bridge. */
    .unset_variable = "TMPDIR",
    /* Debian's Wine has no preloader to reserve Windows' addresses. Now and then the
     * kernel puts the heap on one of them, and Wine then exits 1. */
    .fixed_addresses = true,
    .prepare = wine_prepare,
    .begin = wine_session_open,
    .client_id = wine_client_id,
    .interrupt = wine_send_break,
    .runs_program = wine_runs_program,
    .services = "wineserver*|wineboot.exe|services.exe|winedevice.exe|plugplay.exe|svchost.exe|"
                "rpcss.exe|explorer.exe|conhost.exe|start.exe|tabtip.exe|winemenubuilder",
    /* The wineserver keeps the time for a Windows process, so that always looks idle. */
    .hides_timers = true,
    .variables = "WINE*",
    .program_variables = "WINE|WINELOADER|WINESERVER|WINEPATH|WINEDLLPATH|WINEPREFIX",
    .view = {RUN_DRIVE "\\data", WINE_MAPPING_NAME, .has_other_pids = true},
    .end = wine_end,
    .clean_up = remove_prefix,
    .check_program = wine_check_program,
    .list_parts = wine_list_parts};
