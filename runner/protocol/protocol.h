/* A protocol is how an app talks to its client. Code outside this folder reads a row's fields and
 * calls its functions, and never asks which row it has. */
#pragma once

#include "protocol/channels.h"
#include "slot/slot.h"

/* This is what the app has told us since we last asked. A number that it did not give is NAN. */
typedef struct {
    bool is_attached; /* The app has read or written a message. */
    bool is_fresh;    /* A status message has come, which the fields below describe. */
    bool mentions_fraction;
    double fraction_done, checkpoint_cpu_time;
} AppStatus;

/* This is our side of the conversation with one start of the app. */
typedef struct {
    const struct Protocol *protocol;
    const Slot *slot;
    Channels channels;
    bool heartbeat_sent, upload_notice_due;
    bool is_client_gone; /* No more heartbeats are sent. */
} Connection;

struct Assessment;
struct Observation;

typedef struct Protocol {
    const char *name; /* It is the "mode" of report.json and run.json. */
    /* This row is used when no process of ours can play the client. It may be the same row. */
    const struct Protocol *without_client;

    /* Writes the files that the app reads as it starts. `client` is 0 if there is none. */
    bool (*fill_slot)(const Connection *connection, pid_t client, const Checkpoint *checkpoint,
                      Error *error);
    /* These patterns match files in the slot that change even while the app is stuck. */
    const char *own_files;
    const char *stdout_file; /* It is kept with the results. NULL discards standard output. */
    bool resolves_links;     /* The app is expected to follow BOINC's link files. */
    bool writes_stderr_file; /* The app always writes something to stderr.txt. */

    /* These six are NULL unless the app exchanges messages with us. Such an app has to attach,
     * and it reports its progress and its checkpoints. */
    bool (*open)(Connection *connection, Error *error);
    AppStatus (*exchange)(Connection *connection, pid_t app);
    void (*save_checkpoint)(const Connection *connection, const Checkpoint *checkpoint,
                            double fraction_done);
    /* These two give false if the request could not be sent. */
    bool (*ask_to_quit)(const Connection *connection);
    bool (*set_suspended)(const Connection *connection, bool is_suspended);
    bool (*has_unread_request)(const Connection *connection);

    /* This reads the progress of an app that exchanges no messages. It may be NULL. */
    AppStatus (*read_status)(const Slot *slot);

    /* `has_worked` says that the app has shown progress or was seen to be initialised before. */
    bool (*is_initialised)(const Slot *slot, bool attached, bool has_worked);

    /* The app proves that it finished by writing this file, and logs this line shortly before.
     * Where both are NULL, its exit status is the only evidence. */
    const char *finish_file, *finish_line;
    /* The app catches a fatal signal and exits with this status, or it is 0. */
    int crash_status;
    /* Says whether the client would start the app again after an exit with status 0. It may be
     * NULL. */
    bool (*wants_restart)(const Slot *slot);

    /* The rest is for an app of our own, such as the player. Each function may be NULL. */
    bool has_own_command;    /* The task's words begin with a command, which is not `run`. */
    bool checks_own_results; /* It needs no result file to show that it worked. */
    /* Adds what the app has found to the observation, once it has ended. */
    void (*read_findings)(Arena *arena, void *context, const Slot *slot,
                          struct Observation *observation);
    void *context;
    /* These are from judge/. The first follows all other checks, and the second the decision. */
    void (*check_findings)(struct Assessment *assessment);
    void (*reword_verdict)(struct Assessment *assessment);
} Protocol;

extern const Protocol boinc_protocol, standalone_protocol, plain_protocol;

/* Gives NULL if no row has that name. */
const Protocol *protocol_named(const char *name);
bool protocol_has_messages(const Protocol *protocol);
bool protocol_has_finished(const Protocol *protocol, const Slot *slot);

/* The connection carries no messages until it is opened, but it may be closed at any time. */
Connection connection_new(const Protocol *protocol, const Slot *slot);
bool connection_open(Connection *connection, Error *error);
/* This is one round of messages. A client makes one every second. */
AppStatus connection_exchange(Connection *connection, pid_t app);
/* These two accept NULL. The first gives false if the request could not be sent. */
bool connection_ask_to_quit(const Connection *connection);
void connection_close(Connection *connection);
