#include "watch/checkpoint_watch.h"

#include "base/clock.h"
#include "base/signals.h"
#include "watch/checkpoint_events.h"
#include "watch/checkpoint_files.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

/* A user has few inotify instances. Unless a checkpoint is expected sooner, a run takes one only
 * when it has lasted this many seconds. */
static const double latest_beginning = 10;
/* An app that writes all the time may wake the thread this often, after a first few times. */
static const double wake_interval = 0.005, free_wakes = 50;

enum { KEPT_FRACTIONS = 16 };

typedef enum { NOT_BEGUN, WATCHING, STOPPED, UNAVAILABLE, UNWANTED } WatchState;

struct CheckpointWatch {
    Arena *arena;
    const Channels *channels; /* It is NULL for an app that has no mailbox. */
    Observation *observation;
    WatchState state;
    double fractions[KEPT_FRACTIONS]; /* They are those of the latest statuses, by number. */
    unsigned first_whole_status;      /* The writes before earlier ones may have gone unseen. */
    Index names;                      /* These are in `arena`, so that the log can keep them. */
    double clock_offset; /* It turns the time of a write into the wall time of the run. */
    pthread_t thread;
    int stop_request;

    pthread_mutex_t lock; /* It guards the rest. */
    FileEvents events;
    unsigned statuses_sent, statuses_read;
    bool status_is_waiting;
};

static void read_events(CheckpointWatch *watch)
{
    pthread_mutex_lock(&watch->lock);
    bool is_waiting = watch->channels && channel_is_full(watch->channels, FROM_APP_STATUS);
    watch->statuses_sent += is_waiting && !watch->status_is_waiting;
    watch->status_is_waiting = is_waiting;
    file_events_read(&watch->events, (WriteMoment){running_seconds(), watch->statuses_sent + 1});
    pthread_mutex_unlock(&watch->lock);
}

static void *follow_events(void *argument)
{
    CheckpointWatch *watch = argument;
    struct pollfd watched[] = {{watch->stop_request, POLLIN, 0},
                               {watch->events.inotify, POLLIN, 0}};
    double next_wake = 0;
    while (poll(watched, COUNT_OF(watched), -1) < 0 || !watched[0].revents) {
        read_events(watch);
        double now = monotonic_seconds();
        next_wake = fmax(next_wake, now - free_wakes * wake_interval) + wake_interval;
        if (next_wake > now)
            sleep_seconds(next_wake - now);
    }
    return NULL;
}

static void begin(CheckpointWatch *watch, unsigned first_whole_status)
{
    watch->first_whole_status = first_whole_status;
    watch->stop_request = eventfd(0, EFD_CLOEXEC);
    bool works = watch->stop_request >= 0 && file_events_open(&watch->events) &&
                 thread_start_without_signals(&watch->thread, follow_events, watch) == 0;
    watch->state = works ? WATCHING : UNAVAILABLE;
}

CheckpointWatch *checkpoint_watch_new(Arena *arena, const Connection *connection,
                                      const ToolPlan *tool, bool watches_files,
                                      Observation *observation)
{
    if (!protocol_has_messages(connection->protocol))
        return NULL;
    const Slot *slot = connection->slot;
    bool shares_memory = connection->protocol->shares_memory;
    observation->checkpoints.period = shares_memory ? slot_checkpoint_period(slot) : NAN;
    CheckpointWatch *watch = arena_alloc(arena, sizeof *watch);
    *watch = (CheckpointWatch){.arena = arena,
                               .channels = shares_memory ? &connection->channels : NULL,
                               .observation = observation,
                               .clock_offset = -INFINITY,
                               .stop_request = -1,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .events = {.slot = slot, .tool = tool, .inotify = -1}};
    if (!watches_files)
        watch->state = UNWANTED;
    else if (slot->checkpoint_period > 0 || !shares_memory ||
             observation->checkpoints.period < latest_beginning + 5 ||
             observation->checkpoints.count || observation->time.active >= latest_beginning)
        begin(watch, 0);
    return watch;
}

void checkpoint_watch_look(CheckpointWatch *watch)
{
    if (!watch)
        return;
    const Observation *observation = watch->observation;
    /* The observation's clock was read a moment ago, or on a busy host long ago. */
    watch->clock_offset = fmax(watch->clock_offset, observation->time.wall - running_seconds());
    if (watch->state == NOT_BEGUN &&
        (observation->time.active >= latest_beginning || observation->checkpoints.count))
        begin(watch, watch->statuses_read + 3);
    if (watch->state == WATCHING)
        read_events(watch);
}

static const char *lasting_name(CheckpointWatch *watch, const char *name)
{
    const char *known = index_find(&watch->names, name);
    if (known)
        return known;
    known = text_copy(watch->arena, name);
    index_add(watch->arena, &watch->names, known, known);
    return known;
}

/* Gives NULL, or the reason why the files are not known. */
static const char *find_files(CheckpointWatch *watch, ReportedCheckpoint *checkpoint)
{
    FileEvents *events = &watch->events;
    unsigned status = watch->statuses_read;
    if (watch->state == UNWANTED)
        return "stress watches them only in its undisturbed run";
    if (watch->state == UNAVAILABLE)
        return "the system could not watch files, as happens when too many programs use inotify";
    if (watch->state == NOT_BEGUN || status < watch->first_whole_status)
        return "it came before the files were watched; with --checkpoint-period, they are watched "
               "from the start";
    if (events->misses_folders || status <= events->lost_until)
        return "the app has more files or folders than could be watched";
    if (!find_checkpoint_files(&events->writes, status, checkpoint))
        return "no file was seen to be written for it alone";
    const RunTimes *time = &watch->observation->time;
    checkpoint->began_at =
        fmax(0, checkpoint->began_at + watch->clock_offset - (time->wall - time->active));
    if (checkpoint->status_before && status - checkpoint->status_before < KEPT_FRACTIONS)
        checkpoint->fraction_before = watch->fractions[checkpoint->status_before % KEPT_FRACTIONS];
    for (size_t i = 0; i < checkpoint->file_count && i < MOST_CHECKPOINT_FILES; i++)
        checkpoint->files[i].name =
            lasting_name(watch, name_for_app(events, checkpoint->files[i].name));
    return NULL;
}

void checkpoint_watch_take_status(CheckpointWatch *watch, const AppStatus *status,
                                  bool has_checkpointed)
{
    if (!watch)
        return;
    double fraction = status->fraction_done;
    ReportedCheckpoint checkpoint = {.began_at = NAN,
                                     .reported_at = watch->observation->time.active,
                                     .seconds = NAN,
                                     .fraction_before = NAN,
                                     .fraction_done =
                                         fraction >= 0 && fraction <= 1 ? fraction : NAN,
                                     .bytes = NAN};
    pthread_mutex_lock(&watch->lock);
    watch->statuses_sent += watch->statuses_sent == watch->statuses_read;
    watch->statuses_read = watch->statuses_sent;
    watch->status_is_waiting = false;
    watch->fractions[watch->statuses_read % KEPT_FRACTIONS] = checkpoint.fraction_done;
    if (has_checkpointed)
        checkpoint.unknown_because = find_files(watch, &checkpoint);
    pthread_mutex_unlock(&watch->lock);
    if (has_checkpointed)
        checkpoint_log_add(watch->arena, &watch->observation->checkpoints, checkpoint);
}

void checkpoint_watch_stop(CheckpointWatch *watch)
{
    if (!watch || watch->state != WATCHING)
        return;
    eventfd_write(watch->stop_request, 1);
    pthread_join(watch->thread, NULL);
    close_descriptor(&watch->events.inotify);
    watch->state = STOPPED;
}

void checkpoint_watch_close(CheckpointWatch *watch)
{
    if (!watch)
        return;
    checkpoint_watch_stop(watch);
    close_descriptor(&watch->stop_request);
    file_events_release(&watch->events);
}
