#include "replay/restarts.h"

#include "base/path.h"
#include "base/write.h"
#include "driver/survey.h"
#include "replay/opencl_folder.h"
#include "replay/run_conditions.h"
#include "slot/job_variables.h"
#include "task/arguments.h"
#include "task/device.h"
#include "task/slot_files.h"
#include "watch/crash_watch.h"
#include "watch/disturber.h"

#include <stdlib.h>
#include <string.h>

/* The client allows 100 restarts without a checkpoint. We give up sooner on restarts that get no
 * further, since they would only keep the user waiting. */
enum { MOST_FUTILE_RESTARTS = 3, MOST_RESTARTS = 100 };
/* A longer plan is only a search, in which copying the slot at each stop would be wasted. */
enum { MOST_STOPS_WITH_COPY = 2 };

/* The client may take an exit as a request to be started again. This gives words for such an exit,
 * or NULL. Under a tool, a second start would overwrite the first one's report, so there it is a
 * failure at once. */
static const char *restart_request(Arena *arena, const WatchRequest *request,
                                   const Observation *observation)
{
    const AppStart *start = last_start(observation);
    const Protocol *protocol = observation->protocol;
    if (request->tool || start->ending != ENDED_BY_ITSELF || !start->app_exit.known)
        return NULL;
    const ListedExit *listed = listed_exit_of(protocol, start);
    if (listed && (listed->kind == EXIT_RESTART || listed->kind == EXIT_QUIT))
        return text_format(arena, "exited with status %d (%s)", listed->code, listed->name);
    return start->app_exit.status == 0 && !start->runtime_end.code && protocol->wants_restart &&
                   protocol->wants_restart(request->slot)
               ? "exited 0 without calling boinc_finish"
               : NULL;
}

/* An app that starts over rewrites its files each time. Files therefore count only for an app that
 * cannot report its progress. A core also makes a checkpoint before its first step. */
static bool has_got_further(const Observation *observation, const WorkDone *before)
{
    const WorkDone *work = &observation->work;
    return work->fraction_done > before->fraction_done ||
           (!observation->protocol->exits && work->checkpoints > before->checkpoints) ||
           (!protocol_has_messages(observation->protocol) && work->advances > before->advances);
}

/* Counts the last start as its client would, and gives true if that would now give the task up. */
static bool is_one_restart_too_many(Arena *arena, Observation *observation, double seconds,
                                    unsigned *count)
{
    const Protocol *protocol = observation->protocol;
    const ListedExit *listed = listed_exit_of(protocol, last_start(observation));
    if (seconds > protocol->restarts_forgiven_after)
        *count = 0;
    if (!listed || listed->kind != EXIT_RESTART || ++*count != protocol->fatal_restart)
        return false;
    words_format(arena, &observation->warnings,
                 "the app asked for %u restarts in quick succession, at which its client gives "
                 "the work up",
                 *count);
    return true;
}

/* A core's next start begins a new log, so the verdict could no longer tell why it left. */
static const char *reason_for_restart(Arena *arena, const Slot *slot,
                                      const Observation *observation)
{
    if (!observation->protocol->exits)
        return "";
    Reason reason = latest_reason(arena, slot, &observation->work);
    return reason.is_complaint ? reason_quote(arena, reason) : "";
}

/* A core or an older app has its device among its arguments, which come last in the command. */
static void move_to_device(Arena *arena, Setup *setup, long device)
{
    Task moved = task_on_device(arena, setup->slot.task, device);
    Words *argv = &setup->app.argv, after = task_argv(arena, &moved);
    *argv = words_copy(arena, *argv);
    argv->count -= task_argv(arena, setup->slot.task).count - 1;
    words_extend(arena, argv, (Words){.items = after.items + 1, .count = after.count - 1});
    setup->slot.task = ARENA_COPY(arena, moved);
}

static bool move_to_driver(Arena *arena, Setup *setup, const char *driver, Disturber *disturber,
                           Words *warnings, Error *error)
{
    OpenclChoice choice;
    if (!opencl_choose(arena, driver, setup->user_variables, &choice, error))
        return false;
    DriverUser user = {setup->app.variables, setup->slot.program, setup->slot.working_directory,
                       setup->app.base_environment};
    disturber->libraries_after_move = (Words){0};
    FOR_EACH (chosen, choice.drivers) {
        const char *file = driver_file(arena, &user, chosen);
        if (file)
            words_add(arena, &disturber->libraries_after_move, path_real(arena, file));
    }
    remove_tree(path_join(arena, setup->run.root, OPENCL_DRIVER_FOLDER));
    return opencl_folder_prepare(arena, &choice, setup->run.root, &setup->slot,
                                 &setup->app.variables, warnings, error) &&
           job_pass_variables(arena, &setup->slot, setup->app.variables, error);
}

static bool move_task(Arena *arena, Setup *setup, const char *target, WatchRequest *request,
                      Observation *observation, Error *error)
{
    if (starts_with(target, DEVICE_PREFIX))
        move_to_device(arena, setup, strtol(target + strlen(DEVICE_PREFIX), NULL, 10));
    else if (!move_to_driver(arena, setup, target, request->disturber, &observation->warnings,
                             error))
        return false;
    request->launch.argv = setup->app.argv;
    request->launch.environment = launch_environment(arena, &setup->app, setup->app.variables);
    return true;
}

static bool prepare_restart(Arena *arena, Setup *setup, WatchRequest *request,
                            const Disturbed *stop, Observation *observation, Error *error)
{
    DisturbanceLog *log = observation->disturbed;
    remove_file(slot_path(arena, &setup->slot, TEMPORARY_EXIT_FILE));
    /* The API turns a crash on the way out into status 0, and the client then goes on. */
    if (stop->logged_crash)
        slot_leave_log_behind(arena, &setup->slot);
    if (log->plan->list.count <= MOST_STOPS_WITH_COPY) {
        const char *folder = path_join(arena, setup->run.root, STOPPED_FOLDER);
        remove_tree(folder);
        /* The copy is only for the user to look at, so the run can do without it. */
        log->kept_slot = keep_checkpoint(folder, &setup->slot, IGNORED_ERROR) ? folder : NULL;
    }
    return !stop->what->target ||
           move_task(arena, setup, stop->what->target, request, observation, error);
}

bool watch_with_restarts(Arena *arena, Setup *setup, WatchRequest *request,
                         Observation *observation, Error *error)
{
    unsigned futile = 0, restarts = 0, quick_restarts = 0;
    const char *reason = NULL, *quote = "";
    for (;;) {
        WorkDone before = observation->work;
        double began_at = observation->time.active;
        *LIST_ADD(arena, &observation->starts) = (AppStart){0};
        if (!watch_run(arena, request, observation, error))
            return false;
        const Disturbed *stop =
            request->disturber ? disturber_end_start(request->disturber, request->slot, observation)
                               : NULL;
        if (stop && !prepare_restart(arena, setup, request, stop, observation, error))
            return false;
        if (stop)
            continue;
        futile = !restarts || has_got_further(observation, &before) ? 0 : futile + 1;
        const char *asked = restart_request(arena, request, observation);
        if (!asked || futile >= MOST_FUTILE_RESTARTS || restarts >= MOST_RESTARTS ||
            is_one_restart_too_many(arena, observation, observation->time.active - began_at,
                                    &quick_restarts))
            break;
        reason = asked;
        quote = reason_for_restart(arena, request->slot, observation);
        restarts++;
    }
    if (restarts)
        words_format(arena, &observation->warnings, "the app %s and was restarted %u time%s%s",
                     reason, restarts, plural(restarts), quote);
    return true;
}
