/* The wineserver, Wine's services and the bridge start before the app, below a guardian of their
 * own. That way no tool sees them, and none of them outlives us. */
#include "runtime/wine/wine.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEEDS_IN_SERVICE                                                                           \
    "; in a service, Wine needs writable code and a writable /tmp, such as --service-add "         \
    "PrivateTmp=true gives"

static const double boot_seconds = 600, answer_seconds = 2;

/* A wineserver works in the folder that holds its socket, and it leaves that folder behind when it
 * ends. We find the folder while the server lives, so that we can remove it. */
static const char *server_directory(Arena *arena, const Guardian *guardian)
{
    Pids tree = process_descendants(arena, guardian->pid);
    ProcessStatus status;
    FOR_EACH (pid, tree) {
        const char *directory = path_real(arena, process_path(arena, *pid, 0, "cwd"));
        if (process_status(*pid, 0, &status) && starts_with(status.name, "wineserver") &&
            starts_with(path_name(directory), "server-"))
            return directory;
    }
    return NULL;
}

static void remove_server_directory(Arena *arena, const char *directory)
{
    if (!directory)
        return;
    directory = path_real(arena, directory);
    remove_tree(directory);
    if (starts_with(path_name(path_directory(arena, directory)),
                    "wine-")) /* Debian's Wine makes this parent folder for one server alone. */
        remove_empty_directory(path_directory(arena, directory));
}

static bool start(Guardian *guardian, const Launch *launch, Error *error)
{
    Launch fixed = *launch;
    fixed.fixed_addresses = wine_runtime.fixed_addresses;
    if (!guardian_start(guardian, &fixed, (Program){0}, NULL, error))
        return false;
    guardian_launch(guardian);
    return true;
}

static bool has_event(const Guardian *guardian, unsigned kind, pid_t *launched)
{
    GuardianEvent event;
    while (guardian_next_event(guardian, &event)) {
        *launched = event.kind == GUARDIAN_LAUNCHED ? event.pid : *launched;
        if (event.kind == GUARDIAN_LOST || event.kind == GUARDIAN_ALL_GONE ||
            (event.kind == kind && event.pid == *launched))
            return true;
    }
    return false;
}

bool wine_run_to_end(const Launch *launch, Error *error)
{
    SCOPED_ARENA(scratch);
    Guardian guardian = {.socket = -1};
    const char *server = NULL;
    pid_t launched = 0;
    bool going = start(&guardian, launch, error);
    for (double end = running_seconds() + boot_seconds;
         going && !has_event(&guardian, GUARDIAN_ALL_GONE, &launched); sleep_seconds(0.05)) {
        server = server ? server : server_directory(&scratch, &guardian);
        going = check_interrupt(error) &&
                (running_seconds() < end ||
                 FAIL(error, CAUSE_CANNOT_START, "Wine took over %.0f s to make its prefix",
                      boot_seconds));
    }
    guardian_close(&guardian);
    remove_server_directory(&scratch, server);
    return going;
}

static Words bridge_environment(Arena *arena, const RuntimeSetup *setup, const Launch *app)
{
    const Wine *wine = setup->state;
    Words variables = words_copy(arena, wine->variables);
    FOR_EACH (variable, app->environment)
        if (matches_any("XDG_RUNTIME_DIR=*|WINE*|LANG=*|LC_*", *variable) &&
            !matches_any("WINEPREFIX=*|WINEDEBUG=*", *variable))
            words_add(arena, &variables, *variable);
    /* Without this, Wine says nothing when it cannot lay out a process's memory. */
    variables_put(arena, &variables,
                  text_format(arena, "WINEDEBUG=%s,err+virtual",
                              variable_value(wine->variables, "WINEDEBUG")));
    return launch_environment(arena, setup, variables);
}

static const char *reason_in(Arena *arena, const char *log)
{
    const char *line = file_last_line(arena, log);
    return is_empty(line) ? "it gave no reason" : line;
}

static Words bridge_lines(Arena *arena, const Wine *wine)
{
    if (!wine->bridge_log)
        return (Words){0};
    return text_split(arena, file_head(arena, wine->bridge_log, 1 << 20), "\r\n");
}

static size_t count_bridge_lines(const Wine *wine, const char *start)
{
    SCOPED_ARENA(scratch);
    size_t count = 0;
    FOR_EACH (line, bridge_lines(&scratch, wine))
        count += starts_with(*line, start);
    return count;
}

static bool start_bridge(Arena *arena, const RuntimeSetup *setup, const Launch *app,
                         bool shares_memory, Error *error)
{
    Wine *wine = setup->state;
    const Slot *slot = setup->slot;
    const char *log = path_join(arena, setup->directory, "bridge.log");
    Launch launch = {.argv =
                         WORDS(arena, wine->bridge_loader, wine->bridge, path_name(slot->program)),
                     .environment = bridge_environment(arena, setup, app),
                     .sandbox = app->sandbox,
                     .directory = slot->directory,
                     .stdout_path = log,
                     .stderr_path = log,
                     .file_tracer = app->file_tracer};
    if (shares_memory)
        words_add(arena, &launch.argv, "shm_" WINE_MAPPING_NAME);
    remove_file(log);
    wine->guardian = (Guardian){.socket = -1};
    wine->bridge_log = log;
    if (!start(&wine->guardian, &launch, error))
        return false;
    wine->bridge_pid = 0;
    for (double end = running_seconds() + boot_seconds; check_interrupt(error);
         sleep_seconds(0.01)) {
        SCOPED_ARENA(scratch);
        if (wine->bridge_pid && count_bridge_lines(wine, "ready "))
            return true;
        if (has_event(&wine->guardian, GUARDIAN_REAPED, &wine->bridge_pid) ||
            running_seconds() > end)
            return FAIL(error, CAUSE_CANNOT_START, "Wine could not start %s: %s", wine->bridge,
                        reason_in(&scratch, log));
    }
    return false;
}

/* With `shares_memory`, the slot's boinc_mmap_file must exist already. */
bool wine_session_open(Arena *arena, const RuntimeSetup *setup, const Launch *app,
                       bool shares_memory, Error *error)
{
    Wine *wine = setup->state;
    wine->unrelated = process_descendants(arena, getpid());
    if (!wine->bridge || start_bridge(arena, setup, app, shares_memory, error))
        return true;
    if (!app->sandbox || error->cause != CAUSE_CANNOT_START)
        return false;
    /* It is a finding about the unit, for which bisect can search, only if Wine works without. */
    const char *reason = text_copy(arena, error->text);
    Launch outside = *app;
    outside.sandbox = NULL;
    outside.environment = words_copy(arena, app->environment);
    words_extend(arena, &outside.environment, wine->variables_without_unit);
    wine_session_close(wine);
    return start_bridge(arena, setup, &outside, shares_memory, error) &&
           FAIL(error, CAUSE_APP_NOT_STARTED, "%s" NEEDS_IN_SERVICE, reason);
}

bool wine_session_exit_code(const Wine *wine, uint32_t *code)
{
    for (double end = running_seconds() + answer_seconds;
         wine->bridge_log && running_seconds() < end; sleep_seconds(0.005)) {
        SCOPED_ARENA(scratch);
        size_t found = 0, ended = 0;
        *code = 0;
        FOR_EACH (line, bridge_lines(&scratch, wine)) {
            found += text_equal(*line, "found");
            ended += starts_with(*line, "exit ");
            if (!*code && starts_with(*line, "exit "))
                *code = (uint32_t)strtoul(*line + strlen("exit "), NULL, 10);
        }
        if (ended == found)
            return found;
    }
    return false;
}

long wine_client_id(const RuntimeSetup *setup)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (line, bridge_lines(&scratch, setup->state))
        if (starts_with(*line, "ready "))
            return strtol(*line + strlen("ready "), NULL, 10);
    return 0;
}

static bool is_bridge_running(const Wine *wine)
{
    SCOPED_ARENA(scratch);
    return wine->bridge_log &&
           pids_contain(process_descendants(&scratch, wine->guardian.pid), wine->bridge_pid);
}

/* A bridge that has not answered in time is waiting for the app, which will still get the event. */
static bool bridge_sends_break(const Wine *wine)
{
    size_t answers = count_bridge_lines(wine, "break ");
    size_t failures = count_bridge_lines(wine, "break failed");
    if (!is_bridge_running(wine) || kill(wine->bridge_pid, SIGINT) != 0)
        return false;
    double end = running_seconds() + answer_seconds;
    while (count_bridge_lines(wine, "break ") == answers && running_seconds() < end)
        sleep_seconds(0.005);
    return count_bridge_lines(wine, "break failed") == failures;
}

/* Wine turns SIGINT into Ctrl-C, which is the nearest that an app of another width can get. */
bool wine_send_break(const RuntimeSetup *setup, pid_t app)
{
    return bridge_sends_break(setup->state) || (app > 0 && kill(app, SIGINT) == 0);
}

void wine_session_close(Wine *wine)
{
    SCOPED_ARENA(scratch);
    if (wine->bridge_log) {
        const char *server = server_directory(&scratch, &wine->guardian);
        guardian_close(&wine->guardian);
        remove_server_directory(&scratch, server);
        wine->bridge_log = NULL;
    }
    /* If someone killed the guardian, Wine's processes have become our own children. */
    kill_orphans(wine->unrelated);
}
