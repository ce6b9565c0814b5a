#include "protocol/protocol.h"

#include "base/path.h"
#include "protocol/boinc.h"
#include "protocol/folding.h"
#include "task/folding_files.h"
#include "task/slot_files.h"

#include <sys/wait.h>

static bool slot_has(const Slot *slot, const char *name)
{
    SCOPED_ARENA(scratch);
    return name && path_exists(slot_path(&scratch, slot, name));
}

static bool once_attached(const Slot *slot, bool attached, bool has_worked)
{
    (void)slot, (void)has_worked;
    return attached;
}

static bool once_slot_is_locked(const Slot *slot, bool attached, bool has_worked)
{
    (void)attached;
    return has_worked || slot_has(slot, LOCK_FILE);
}

static bool from_the_start(const Slot *slot, bool attached, bool has_worked)
{
    (void)slot, (void)attached, (void)has_worked;
    return true;
}

static bool gave_no_reason_to_exit(const Slot *slot)
{
    return !slot_has(slot, FINISH_FILE) && !slot_has(slot, TEMPORARY_EXIT_FILE);
}

#define BOINC_SLOT .fill_slot = init_data_write, .own_files = "boinc_*|" INIT_DATA_FILE
#define BOINC_API                                                                                  \
    BOINC_SLOT, .without_client = &standalone_protocol, .resolves_links = true,                    \
                .writes_stderr_file = true, .finish_file = FINISH_FILE,                            \
                .finish_line = "called boinc_finish", .crash_status = 193,                         \
                .wants_restart = gave_no_reason_to_exit

const Protocol boinc_protocol = {.name = "client",
                                 BOINC_API,
                                 .open = client_side_open,
                                 .exchange = client_side_exchange,
                                 .shares_memory = true,
                                 .save_checkpoint = client_side_save_checkpoint,
                                 .ask_to_quit = client_side_ask_to_quit,
                                 .set_suspended = client_side_set_suspended,
                                 .has_unread_request = client_side_has_unread_request,
                                 .is_initialised = once_attached};

const Protocol standalone_protocol = {
    .name = "standalone", BOINC_API, .is_initialised = once_slot_is_locked};

const Protocol plain_protocol = {.name = "plain",
                                 BOINC_SLOT,
                                 .without_client = &plain_protocol,
                                 .stdout_file = "stdout.txt",
                                 .is_initialised = from_the_start};

const Protocol folding_protocol = {.name = "folding",
                                   .without_client = &folding_protocol,
                                   .fill_slot = folding_clear_unit,
                                   .own_files = UNIT_STATELESS_FILES,
                                   .logs_show_no_progress = true,
                                   .stdout_file = "stdout.txt",
                                   .joins_streams = true,
                                   .runs_idle = true,
                                   .ignores_hangups = true,
                                   .open = folding_open,
                                   .exchange = folding_exchange,
                                   .ask_to_quit = folding_ask_to_quit,
                                   .earliest_quit = 5,
                                   .usual_silence = 300,
                                   .is_initialised = from_the_start,
                                   .exits = core_exits,
                                   .exit_line = CORE_SHUTDOWN_LINE,
                                   .start_line = CORE_START_LINE,
                                   .fatal_restart = 10,
                                   .restarts_forgiven_after = 120,
                                   .setbacks = core_setbacks};

const Protocol *protocol_named(const char *name)
{
    static const Protocol *const protocols[] = {&boinc_protocol, &standalone_protocol,
                                                &plain_protocol, &folding_protocol};
    FOR_EACH_ROW (protocol, protocols)
        if (text_equal((*protocol)->name, name))
            return *protocol;
    return NULL;
}

const Protocol *protocol_of_task(const Task *task, const Protocol *chosen)
{
    return task->layout->protocol ? protocol_named(task->layout->protocol) : chosen;
}

const ListedExit *listed_exit_named(const Protocol *protocol, const char *name)
{
    for (const ListedExit *row = protocol->exits; row && row->name; row++)
        if (text_equal(row->name, name))
            return row;
    return NULL;
}

const ListedExit *listed_exit(const Protocol *protocol, int status)
{
    for (const ListedExit *row = protocol->exits; row && row->name; row++)
        if (WIFEXITED(status) && row->code == WEXITSTATUS(status))
            return row;
    return NULL;
}

bool is_good_exit(const Protocol *protocol, int status)
{
    const ListedExit *row = listed_exit(protocol, status);
    return protocol->exits ? row && (row->kind == EXIT_FINISHED || row->kind == EXIT_QUIT)
                           : !status;
}

bool protocol_has_messages(const Protocol *protocol)
{
    return protocol->exchange;
}

bool protocol_has_finished(const Protocol *protocol, const Slot *slot)
{
    return slot_has(slot, protocol->finish_file);
}

Connection connection_new(const Protocol *protocol, const Slot *slot)
{
    return (Connection){.protocol = protocol, .slot = slot, .channels = NO_CHANNELS};
}

bool connection_open(Connection *connection, Error *error)
{
    return !connection->protocol->open || connection->protocol->open(connection, error);
}

AppStatus connection_exchange(Connection *connection, pid_t app)
{
    const Protocol *protocol = connection->protocol;
    if (protocol->exchange)
        return protocol->exchange(connection, app);
    return protocol->read_status ? protocol->read_status(connection->slot) : (AppStatus){0};
}

bool connection_ask_to_quit(const Connection *connection)
{
    const Protocol *protocol = connection ? connection->protocol : NULL;
    return protocol && protocol->ask_to_quit && protocol->ask_to_quit(connection);
}

void connection_close(Connection *connection)
{
    if (connection)
        channels_close(&connection->channels);
}
