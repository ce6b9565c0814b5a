#include "watch/status.h"

#include "watch/disturbed.h"
#include "watch/payload_watch.h"

#include <math.h>

static void take_fraction(StatusReader *reader, const AppStatus *status, Observation *observation,
                          StatusChange *change)
{
    WorkDone *work = &observation->work;
    double fraction = status->fraction_done;
    bool is_valid = fraction >= 0 && fraction <= 1;
    /* The API leaves the fraction out of its message if it is negative or NaN. */
    work->circles.fraction_is_invalid =
        !is_valid && (reader->reports_fraction || status->mentions_fraction);
    reader->is_past_end = fraction >= 1;
    if (!is_valid)
        return;
    /* A resumed app first repeats how far it had got, perhaps after a 0 while it reads its state.
     */
    bool is_first = fraction > 0 && reader->fraction.highest == 0;
    bool repeats = is_first && reader->connection.slot->task->resume;
    change->is_starting_point |= repeats || (is_first && restart_count(observation));
    change->fraction = fraction_take(&reader->fraction, fraction);
    reader->reports_fraction = true;
    if (fraction == 0 && work->zero_fraction_at == 0)
        work->zero_fraction_at = observation->time.active;
    if (fraction > 0 && (work->lowest_fraction == 0 || fraction < work->lowest_fraction))
        work->lowest_fraction = fraction;
    if (work->first_fraction == 0) {
        work->first_fraction = fraction;
        work->first_fraction_at = observation->time.active;
    }
    if (fraction > work->fraction_done) {
        work->fraction_done = fraction;
        work->fraction_done_at = observation->time.active;
        work->advances += !repeats;
    }
}

static void take_checkpoint(const StatusReader *reader, double cpu_time, Observation *observation)
{
    const Connection *connection = &reader->connection;
    WorkDone *work = &observation->work;
    work->last_checkpoint.cpu_time = cpu_time;
    work->last_checkpoint.elapsed_time =
        slot_checkpoint(connection->slot).elapsed_time + observation->time.active;
    work->advances++;
    work->checkpoints++;
    if (connection->protocol->save_checkpoint)
        connection->protocol->save_checkpoint(connection, &work->last_checkpoint,
                                              reader->fraction.last);
}

StatusChange status_poll(StatusReader *reader, pid_t app, Observation *observation)
{
    checkpoint_watch_look(reader->checkpoints);
    AppStatus status = connection_exchange(&reader->connection, app);
    if (observation->payload)
        status = payload_status(observation->payload, status);
    last_start(observation)->attached |= status.is_attached;
    if (!status.is_fresh)
        return (StatusChange){0};
    StatusChange change = {.is_starting_point = !reader->has_status};
    reader->has_status = true;
    take_fraction(reader, &status, observation, &change);
    /* The app echoes the time that we gave it rounded to seven digits, which is no new checkpoint.
     */
    change.checkpointed =
        status.has_checkpointed ||
        status.checkpoint_cpu_time > observation->work.last_checkpoint.cpu_time * (1 + 1e-6) + 1e-6;
    checkpoint_watch_take_status(reader->checkpoints, &status, change.checkpointed);
    if (change.checkpointed)
        take_checkpoint(reader, status.checkpoint_cpu_time, observation);
    if (observation->disturbed)
        log_report(observation->disturbed,
                   (StatusReport){observation->time.active,
                                  status.fraction_done > 0 ? fmin(status.fraction_done, 1) : 0,
                                  restart_count(observation), .checkpointed = change.checkpointed});
    return change;
}
