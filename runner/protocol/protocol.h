/* A protocol is how an app talks to its client. Code outside this folder reads a row's fields and
 * calls its functions, and never asks which row it has. */
#pragma once

#include "protocol/channels.h"
#include "protocol/sporadic.h"
#include "slot/slot.h"

/* This is what the app has told us since we last asked. A number that it did not give is NAN. */
typedef struct {
    bool is_attached; /* The app has read or written a message. */
    bool is_fresh;    /* A status message has come, which the fields below describe. */
    bool mentions_fraction;
    bool has_checkpointed; /* An app that gives no time for its checkpoints has made one. */
    double fraction_done, checkpoint_cpu_time;
} AppStatus;

struct RuntimeSetup;

/* This is our side of the conversation with one start of the app. */
typedef struct {
    const struct Protocol *protocol;
    const Slot *slot;
    Channels channels;
    bool heartbeat_sent, upload_notice_due;
    bool is_client_gone; /* No more heartbeats are sent. */
    SporadicExchange sporadic;

    /* The rest is for an app that reports through files, and is asked by signals. */
    pid_t app;
    /* If it is set, it sends what stands for SIGINT where the app runs. */
    bool (*interrupt)(const struct RuntimeSetup *runtime, pid_t app);
    const struct RuntimeSetup *runtime;
    FileStamp progress_at_start, checkpoint_file;
    off_t log_read;
    double read_at;
} Connection;

typedef enum {
    EXIT_FAILED,
    EXIT_FINISHED,
    EXIT_QUIT,     /* The app was asked to leave, and goes on at its next start. */
    EXIT_RESTART,  /* It asks to be started again. */
    EXIT_NO_CLIENT /* It left because its client had gone. */
} ExitKind;

typedef struct {
    int code;
    ExitKind kind;
    const char *name; /* The app's log and its client's have this. It is NULL in the last row. */
    const char *meaning;
    const char *next_step; /* It may be NULL. */
} ListedExit;

/* An app that logs `line` has met trouble, though it may go on and finish. */
typedef struct {
    const char *line; /* It is NULL in the last row. */
    const char *meaning;
} Setback;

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
    bool logs_show_no_progress; /* The app may go on writing its log when it is stuck. */
    const char *stdout_file;    /* It is kept with the results. NULL discards standard output. */
    bool joins_streams;      /* Standard error is not the app's log, and goes to that file too. */
    bool runs_idle;          /* The client gives even a GPU task the lowest priority. */
    bool ignores_hangups;    /* The app starts with SIGHUP and SIGPIPE ignored. */
    bool resolves_links;     /* The app is expected to follow BOINC's link files. */
    bool writes_stderr_file; /* The app always writes something to stderr.txt. */

    /* These three are NULL unless the app exchanges messages with us. Such an app reports its
     * progress and its checkpoints. */
    bool (*open)(Connection *connection, Error *error);
    AppStatus (*exchange)(Connection *connection, pid_t app);
    bool (*ask_to_quit)(const Connection *connection); /* False says that nothing was sent. */
    double earliest_quit; /* The client never asks an app that is younger than so many seconds. */
    double usual_silence; /* A sound app may report no progress for so many seconds. */

    /* The messages may go through shared memory. The app then has to attach, is told how often to
     * checkpoint, and has these three. */
    bool shares_memory;
    void (*save_checkpoint)(const Connection *connection, const Checkpoint *checkpoint,
                            double fraction_done);
    bool (*set_suspended)(const Connection *connection, bool is_suspended);
    bool (*has_unread_request)(const Connection *connection);

    /* This reads the progress of an app that exchanges no messages. It may be NULL. */
    AppStatus (*read_status)(const Slot *slot);

    /* `has_worked` says that the app has shown progress or was seen to be initialised before. */
    bool (*is_initialised)(const Slot *slot, bool attached, bool has_worked);

    /* The app proves that it finished by writing this file, and logs this line shortly before.
     * Where both are NULL, its exit status is the only evidence. */
    const char *finish_file, *finish_line;
    /* Without this table, an exit status of 0 is the only good one. With it, the app's log names
     * its status after `exit_line`, and has `start_line` where a start begins. */
    const ListedExit *exits;
    const char *exit_line, *start_line;
    /* The client gives a task up at this many exits of the kind EXIT_RESTART. It counts anew after
     * a start that lasts so many seconds. */
    unsigned fatal_restart;
    double restarts_forgiven_after;
    const Setback *setbacks; /* It may be NULL. */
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

extern const Protocol boinc_protocol, standalone_protocol, plain_protocol, folding_protocol;

/* Gives NULL if no row has that name. */
const Protocol *protocol_named(const char *name);
/* Gives the row that the task's layout demands, or else the one that the user chose. */
const Protocol *protocol_of_task(const Task *task, const Protocol *chosen);
/* These give NULL if the protocol lists no such exit. The second takes a status as wait() does. */
const ListedExit *listed_exit_named(const Protocol *protocol, const char *name);
const ListedExit *listed_exit(const Protocol *protocol, int status);
/* Gives true if the status is that of an app which has finished, or has quit as it was asked. */
bool is_good_exit(const Protocol *protocol, int status);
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
