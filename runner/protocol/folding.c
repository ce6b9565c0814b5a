#include "protocol/folding.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/write.h"
#include "task/folding_files.h"
#include "task/folding_progress.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The client learns nothing of checkpoints. A core on OpenMM logs this line after each, and one on
 * GROMACS renames this file into place. */
#define CHECKPOINT_LINE "Checkpoint completed"
#define CHECKPOINT_FILE UNIT_STATE_FOLDER "/state.cpt"

enum { MOST_LOG_BYTES_A_ROUND = 1 << 20 };

/* The client reads once a second. Our looks are as far apart at most, and may come a little early.
 */
static const double round_seconds = 0.95;

/* The client keeps each earlier start's log under the time of the next start. */
static bool set_log_aside(Arena *arena, const Slot *slot, Error *error)
{
    char name[64];
    time_t now = time(NULL);
    const char *kept;
    do {
        strftime(name, sizeof name, "logfile_01-%Y%m%d-%H%M%S.txt", gmtime(&now));
        kept = slot_path(arena, slot, name);
        now++;
    } while (path_exists(kept));
    return !path_exists(slot->log_path) || move_path(slot->log_path, kept, MOVE_TO_NEW_NAME, error);
}

bool folding_clear_unit(const Connection *connection, pid_t client, const Checkpoint *checkpoint,
                        Error *error)
{
    (void)client, (void)checkpoint;
    SCOPED_ARENA(scratch);
    const char *result = slot_path(&scratch, connection->slot, UNIT_RESULT_FILE);
    remove_file(result);
    return (!path_exists(result) || FAIL(error, CAUSE_CANNOT_START, "cannot remove %s", result)) &&
           set_log_aside(&scratch, connection->slot, error);
}

bool folding_open(Connection *connection, Error *error)
{
    (void)error;
    SCOPED_ARENA(scratch);
    const Slot *slot = connection->slot;
    connection->progress_at_start = file_stamp(slot_path(&scratch, slot, UNIT_PROGRESS_FILE));
    connection->checkpoint_file = file_stamp(slot_path(&scratch, slot, CHECKPOINT_FILE));
    return true;
}

static bool is_new(FileStamp now, FileStamp before)
{
    return now.inode && (now.inode != before.inode || now.modified_ns != before.modified_ns);
}

/* Gives NAN where the client would ignore the file. One that an earlier start left is ignored too,
 * since it would show progress that a core which starts over has lost. */
static double read_fraction(Arena *arena, const Connection *connection)
{
    const char *path = slot_path(arena, connection->slot, UNIT_PROGRESS_FILE);
    if (!is_new(file_stamp(path), connection->progress_at_start))
        return NAN;
    return unit_fraction(path, connection->slot->task->version.version_num);
}

static bool has_logged_checkpoint(Arena *arena, Connection *connection)
{
    const char *path = connection->slot->log_path;
    /* A tool's next pass begins a new log. */
    if (file_stamp(path).size < connection->log_read)
        connection->log_read = 0;
    Buffer text = file_part(arena, path, connection->log_read, MOST_LOG_BYTES_A_ROUND);
    const char *last_end = text.count ? memrchr(text.items, '\n', text.count) : NULL;
    size_t length = last_end                               ? (size_t)(last_end - text.items) + 1
                    : text.count == MOST_LOG_BYTES_A_ROUND ? text.count
                                                           : 0;
    connection->log_read += (off_t)length;
    return length && memmem(text.items, length, CHECKPOINT_LINE, strlen(CHECKPOINT_LINE));
}

static bool has_checkpointed(Arena *arena, Connection *connection)
{
    FileStamp now = file_stamp(slot_path(arena, connection->slot, CHECKPOINT_FILE));
    bool was_replaced = is_new(now, connection->checkpoint_file);
    connection->checkpoint_file = now.inode ? now : connection->checkpoint_file;
    return has_logged_checkpoint(arena, connection) || was_replaced;
}

AppStatus folding_exchange(Connection *connection, pid_t app)
{
    SCOPED_ARENA(scratch);
    connection->app = app;
    double now = running_seconds();
    bool has_ended = !process_is_running(app, 0);
    if (now < connection->read_at + round_seconds && !has_ended)
        return (AppStatus){0};
    double fraction = read_fraction(&scratch, connection);
    if (isnan(fraction))
        return (AppStatus){0};
    connection->read_at = fmax(connection->read_at + 1, now - (1 - round_seconds));
    /* One last reading shows how far the core got. */
    if (has_ended)
        connection->progress_at_start =
            file_stamp(slot_path(&scratch, connection->slot, UNIT_PROGRESS_FILE));
    return (AppStatus){.is_attached = true,
                       .is_fresh = true,
                       .mentions_fraction = true,
                       .has_checkpointed = has_checkpointed(&scratch, connection) && fraction < 1,
                       .fraction_done = fraction};
}

/* The client signals the core's group. Under a tool, that may be the tool's too. */
bool folding_ask_to_quit(const Connection *connection)
{
    pid_t app = connection->app;
    uint64_t started = process_start_time(app);
    if (!process_is_running(app, started))
        return false;
    if (connection->interrupt)
        return connection->interrupt(connection->runtime, app);
    (getpgid(app) == app ? signal_group : signal_process)(app, started, SIGINT);
    return true;
}
