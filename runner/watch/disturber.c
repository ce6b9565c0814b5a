#include "watch/disturbing.h"

#include "base/path.h"
#include "base/signals.h"
#include "task/job.h"
#include "task/slot_files.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* After the last restart, a stop point waits for so many reports. */
enum { REPORTS_AFTER_RESTART = 3 };

static StepResult (*const steps[])(Watch *,
                                   const Disturbance *) = {[DISTURB_QUIT] = step_quit,
                                                           [DISTURB_KILL] = step_kill,
                                                           [DISTURB_SUSPEND] = step_suspend,
                                                           [DISTURB_THROTTLE] = step_throttle,
                                                           [DISTURB_CLIENT_GONE] = step_client_gone,
                                                           [DISTURB_MOVE] = step_move};

/* An app may name its own state as the client's files are named, so those are listed one by one. */
static TracedFiles traced_files(Arena *arena, const Slot *slot)
{
    TracedFiles files = {slot->data_directory, slot->directory,
                         .ignored = WORDS(arena, INIT_DATA_FILE, MMAP_FILE, LOCK_FILE, FINISH_FILE,
                                          TEMPORARY_EXIT_FILE, TASK_STATE_FILE,
                                          text_format(arena, "%s*", UPLOAD_REQUEST_PREFIX))};
    words_extend(arena, &files.ignored,
                 text_split(arena, slot->task->layout->stateless_files, "|"));
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_OUTPUT)
            *LIST_ADD(arena, &files.outputs) =
                (NamedOutput){slot_output_path(arena, slot, file), logical_name(file)};
    if (slot->task->job)
        FOR_EACH (child, slot->task->job->children)
            words_add(arena, &files.ignored, glob_escape(arena, child->fraction_done_file));
    return files;
}

const char *disturbance_obstacle(DisturbanceKind kind, const Protocol *protocol, AppView view)
{
    if (!protocol_has_messages(protocol))
        return "the app has no shared memory with a client, so nothing can be asked of it";
    if (!protocol->set_suspended && (kind == DISTURB_SUSPEND || kind == DISTURB_THROTTLE))
        return "this app's client never suspends it";
    if (!protocol->shares_memory && view.has_other_pids && kind == DISTURB_CLIENT_GONE)
        return "the app sees a stand-in for its client's process, which cannot be made to die";
    return NULL;
}

bool disturber_open(Arena *arena, const DisturbancePlan *plan, const Slot *slot,
                    const Protocol *protocol, Disturber **result, Error *error)
{
    *result = NULL;
    if (!plan->list.count && !plan->surveys && !plan->digests_state)
        return true;
    FOR_EACH (disturbance, plan->list) {
        const char *obstacle = disturbance_obstacle(disturbance->kind, protocol, slot->view);
        if (obstacle)
            return FAIL(error, CAUSE_NO_EVIDENCE, "%s", obstacle);
    }
    Disturber *disturber = *result = arena_alloc(arena, sizeof *disturber);
    *disturber = (Disturber){.log = {arena, .plan = ARENA_COPY(arena, *plan), .view = slot->view}};
    bool has_point = false;
    FOR_EACH (disturbance, plan->list)
        has_point |= disturbance->point.pattern != NULL;
    TracedFiles files = traced_files(arena, slot);
    disturber->digests = state_digests_begin(arena, &files);
    if (!has_point && !plan->surveys)
        return true;
    if (!file_tracer_start(arena, &files, &disturber->tracer, error))
        disturber->log.tracer_problem = text_copy(arena, error->text);
    return disturber->tracer || !has_point;
}

static const Disturbance *next_disturbance(const Disturber *disturber)
{
    Disturbances list = disturber->log.plan->list;
    return disturber->next < list.count ? &list.items[disturber->next] : NULL;
}

static pid_t start_client(void)
{
    pid_t parent = getpid(), client = fork();
    if (client)
        return client > 0 ? client : 0;
    prctl(PR_SET_NAME, "replay-client");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent)
        pause();
    _exit(0);
}

void end_client(Disturber *disturber)
{
    if (!disturber->client)
        return;
    signal_process(disturber->client, 0, SIGKILL);
    waitpid(disturber->client, NULL, 0);
    disturber->client = 0;
}

pid_t disturber_begin_start(Disturber *disturber)
{
    Disturbances list = disturber->log.plan->list;
    disturber->attached_at = 0;
    disturber->is_suspended = false;
    for (size_t i = disturber->next; i < list.count && !disturber->client; i++)
        if (list.items[i].kind == DISTURB_CLIENT_GONE)
            disturber->client = start_client();
    return disturber->client;
}

/* The mailbox holds one report, so even a survey must look several times a second. */
double disturber_look_seconds(const Disturber *disturber)
{
    return next_disturbance(disturber) ? 0.1 : 0.25;
}

const StatusReport *latest_report(const Watch *watch)
{
    StatusReports reports = watch->request->disturber->log.reports;
    const StatusReport *last = reports.count ? &reports.items[reports.count - 1] : NULL;
    return last && last->start == restart_count(watch->observation) ? last : NULL;
}

Disturbed *begin_disturbance(Watch *watch)
{
    Disturber *disturber = watch->request->disturber;
    const StatusReport *report = latest_report(watch);
    Disturbed *made = LIST_ADD(disturber->log.arena, &disturber->log.made);
    *made = (Disturbed){next_disturbance(disturber), restart_count(watch->observation),
                        .at = watch->observation->time.active,
                        .fraction = report ? report->fraction : 0,
                        .pause = {.cpu_running = NAN, .cpu_suspended = NAN, .gpu_suspended = NAN}};
    return disturber->underway.made = made;
}

static void go_to_next(Disturber *disturber, double now)
{
    if (disturber->underway.made)
        disturber->underway.made->ended_at = now;
    if (disturber->tracer)
        file_tracer_stop_at(disturber->tracer, NULL);
    disturber->underway = (Underway){0};
    disturber->next++;
}

static bool has_caught_up(const Watch *watch)
{
    const Disturber *disturber = watch->request->disturber;
    const DisturbanceLog *log = &disturber->log;
    size_t count = log->reports.count;
    if (!log->made.count)
        return true;
    return count >= REPORTS_AFTER_RESTART &&
           log->reports.items[count - REPORTS_AFTER_RESTART].at >
               log->made.items[log->made.count - 1].ended_at &&
           log->reports.items[count - 1].fraction >= disturber->fraction_at_restart;
}

static void postpone_stop_point(Watch *watch)
{
    const Disturber *disturber = watch->request->disturber;
    const Observation *observation = watch->observation;
    double whole =
        fmax(estimated_seconds(observation, watch->request->slot->task), observation->time.active);
    bool waits = !watch->stop.is_reached && (next_disturbance(disturber) || !has_caught_up(watch) ||
                                             whole < disturber->log.plan->whole_task_seconds);
    const Limits *asked = &watch->request->limits;
    watch->limits.stop_after = waits ? INFINITY : asked->stop_after;
    watch->limits.stop_at_fraction = waits ? INFINITY : asked->stop_at_fraction;
}

static void keep_time(Watch *watch)
{
    Disturber *disturber = watch->request->disturber;
    double now = watch->observation->time.active, passed = now - disturber->looked_at;
    disturber->looked_at = now;
    if (watch->start->attached && disturber->attached_at == 0)
        disturber->attached_at = now;
    /* An app that was told to stand still is not stuck. */
    if (disturber->is_suspended)
        watch->progress.last_progress_at = fmin(now, watch->progress.last_progress_at + passed);
    else if (watch->progress.phase == PHASE_RUNNING)
        disturber->worked_seconds += passed;
}

/* The API, its graphics and SQLite map files that hold nothing of a checkpoint. */
static void look_for_mapped_file(const Watch *watch)
{
    SCOPED_ARENA(scratch);
    const Tracker *tracker = &watch->events.tracker;
    DisturbanceLog *log = &watch->request->disturber->log;
    FOR_EACH (pid, app_family(&scratch, &tracker->run, &tracker->app))
        FOR_EACH (line, text_split(&scratch, process_file(&scratch, *pid, 0, "maps"), "\n")) {
            const char *path = strchr(*line, '/');
            if (path && strstr(*line, " rw-s ") &&
                path_is_below(path, watch->request->slot->data_directory) &&
                !matches_any("boinc_*|*-shm|* (deleted)", path_name(path)))
                log->mapped_file = text_copy(log->arena, path_name(path));
        }
}

static void survey_first_checkpoint(const Watch *watch)
{
    Disturber *disturber = watch->request->disturber;
    const StatusReport *report = latest_report(watch);
    if (disturber->has_surveyed_maps || !report || !report->checkpointed)
        return;
    disturber->has_surveyed_maps = true;
    look_for_mapped_file(watch);
}

static bool is_due(const Watch *watch, const Disturbance *disturbance)
{
    const Disturber *disturber = watch->request->disturber;
    if (disturber->underway.made || disturber->underway.is_armed)
        return true;
    return watch->progress.phase == PHASE_RUNNING && disturber->attached_at > 0 &&
           watch->observation->work.fraction_done >= disturbance->moment.fraction &&
           disturber->worked_seconds >= disturbance->moment.seconds;
}

bool disturber_look(Watch *watch)
{
    Disturber *disturber = watch->request->disturber;
    Underway *underway = &disturber->underway;
    const Disturbance *disturbance = next_disturbance(disturber);
    double now = watch->observation->time.active, patience = disturber->log.plan->patience;
    keep_time(watch);
    postpone_stop_point(watch);
    follow_move(watch);
    if (disturber->log.plan->surveys)
        survey_first_checkpoint(watch);
    if (disturber->log.plan->digests_state)
        state_digests_look(&disturber->digests, &disturber->log);
    if (disturbance && !disturbance_stops_app(disturbance) && !underway->made)
        follow_cpu_use(watch);
    if (!disturbance || !is_due(watch, disturbance))
        return false;
    if (underway->due_at == 0)
        underway->due_at = now;
    StepResult result = steps[disturbance->kind](watch, disturbance);
    bool is_given_up = patience > 0 && !underway->made && now > underway->due_at + patience &&
                       !(disturber->tracer && file_tracer_reached(disturber->tracer).is_reached);
    if (result == STEP_DONE || is_given_up)
        go_to_next(disturber, now);
    return result == STEP_KILL;
}

/* The client ends a task whose app leaves in any other way, even if it was asked to. */
static bool would_be_restarted(const Slot *slot, const Observation *observation,
                               DisturbanceKind kind)
{
    SCOPED_ARENA(scratch);
    const AppStart *start = last_start(observation);
    int status = start->app_exit.status;
    if (!start->app_exit.known)
        return false;
    const ListedExit *listed = listed_exit_of(observation->protocol, start);
    if (observation->protocol->exits)
        return listed && (listed->kind == EXIT_QUIT || listed->kind == EXIT_RESTART ||
                          (listed->kind == EXIT_NO_CLIENT && kind == DISTURB_CLIENT_GONE));
    if (WIFSIGNALED(status))
        return WTERMSIG(status) == SIGHUP || WTERMSIG(status) == SIGINT ||
               WTERMSIG(status) == SIGQUIT || WTERMSIG(status) == SIGKILL ||
               WTERMSIG(status) == SIGTERM;
    return path_exists(slot_path(&scratch, slot, TEMPORARY_EXIT_FILE)) ||
           (status == 0 && !start->runtime_end.code);
}

const Disturbed *disturber_end_start(Disturber *disturber, const Slot *slot,
                                     const Observation *observation)
{
    Disturbed *made = disturber->underway.made;
    double now = observation->time.active;
    end_client(disturber);
    disturber->fraction_at_restart = observation->work.fraction_done;
    if (!made) {
        if (disturber->tracer)
            file_tracer_stop_at(disturber->tracer, NULL);
        disturber->underway = (Underway){0};
        return NULL;
    }
    bool was_killed = made->what->kind == DISTURB_KILL || made->was_ignored;
    made->was_cut_short = !disturbance_stops_app(made->what) ||
                          last_start(observation)->ending != ENDED_BY_ITSELF ||
                          last_start_has_finished(observation, slot) ||
                          !(was_killed || would_be_restarted(slot, observation, made->what->kind));
    if (disturbance_stops_app(made->what))
        made->stop_seconds = now - made->at;
    made->cpu_seconds = observation->use.user_seconds + observation->use.system_seconds;
    made->logged_crash = log_reports_crash(slot);
    go_to_next(disturber, now);
    return made->was_cut_short ? NULL : made;
}

void disturber_conclude(Disturber *disturber)
{
    end_client(disturber);
    if (!disturber->tracer)
        return;
    disturber->log.operations = file_tracer_operations(disturber->log.arena, disturber->tracer);
    file_tracer_end(disturber->tracer);
}
