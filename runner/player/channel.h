/* This is what passes between boinc-replay and the player program.
 *
 * A steered player has a socket as its standard input. Each request on it gets one reply, except
 * the first, which brings the files in memory that both sides share. */
#pragma once

#include "player/player.h"

#define PLAYER_PROGRAM "replay-player"
#define STEERED_FLAG "--steered"

/* The player keeps this up to date in shared memory, so it is known after a crash or in a hang. */
typedef struct {
    uint64_t steps; /* This grows whenever a call returns or a command is seen to end. */
    uint64_t phase; /* This is a PlayPhase. */
    EntryNumber entry, ended_entry; /* All commands up to the second are known to have ended. */
    EntryNumber awaited_entry;      /* The player waits for this command, or it is 0. */
    EntryNumber entries;            /* The recording has so many. */
    uint64_t launch, ended_launch;
    int is_incomplete;  /* The recording lacks something that the app used. */
    int ends_by_itself; /* A tool runs it, which gives its summary only after a normal end. */
    int wait_status;    /* The reaper of a steered player sets this. */
} PlayProgress;

typedef enum {
    PHASE_OPENING, /* It reads the recording, and has not touched the driver. */
    PHASE_LOADING, /* It loads the driver, or makes a context. */
    PHASE_BUILDING,
    PHASE_PLAYING,
    PHASE_DESCRIBING, /* It asks for a kernel's argument types, which the app did not. */
    PHASE_DONE
} PlayPhase;

typedef enum { SHARED_PROGRESS, SHARED_CONTENTS, SHARED_NOTICES, SHARED_COUNT } SharedFile;

typedef enum {
    /* The body is PlayerOptions, and after it the text of `more_build_options`. `number` is the
     * player's descriptor for all further messages, which is 0 unless it has started afresh. */
    REQUEST_START = 1,
    /* `number` is the last entry, and the body holds ObjectIds. The reply has their checksums. */
    REQUEST_PLAY,
    /* `number` is a buffer, whose content is in SHARED_CONTENTS. The reply's `number` is its size.
     * The body of a write is that size. */
    REQUEST_READ,
    REQUEST_WRITE,
    /* `number` is a kernel. The reply has a line for each argument: its type, a tab, its name. */
    REQUEST_ARGUMENTS,
    REQUEST_OUTCOME, /* The reply is JSON. */
    /* These are like the read and the write, and their bodies hold ByteRanges. */
    REQUEST_READ_RANGES,
    REQUEST_WRITE_RANGES,
    REQUEST_PAGE_CHECKSUMS, /* This is like a read, and gives them in place of the content. */
    REQUEST_ADDRESS,        /* `number` is a buffer, and the reply's is its address. */

    REPLY_DONE,
    REPLY_STOPPED, /* The body is StopFields, the text, a NUL and the log. */

    /* These are appended to SHARED_NOTICES, which never blocks and is there after a crash. */
    NOTICE_DEVICE,          /* Its lines are the platform, the device and perhaps the driver. */
    NOTICE_REMARK,          /* The body is a sentence. */
    NOTICE_READ_BACK,       /* `number` is the read, and the body its Checksums. */
    NOTICE_NOT_AS_RECORDED, /* `number` is an earlier read. */
    NOTICE_REPEATED_CALL,   /* `number` is the call. The body is two statuses and the log. */
    NOTICE_DOUBTFUL_BUFFER  /* `number` is the buffer. */
} MessageType;

typedef struct {
    uint64_t type, number, size; /* The body follows, and has `size` bytes. */
} MessageHeader;

typedef struct {
    int64_t ending, status, offset;
    uint64_t entry, buffer, exceeds_limit;
} StopFields;

#define BYTES_OF(value) ((Bytes){(const unsigned char *)&(value), sizeof(value)})
Bytes bytes_of_text(const char *text);

/* The body is `first` and then `second`. */
bool message_send(int descriptor, MessageType type, uint64_t number, Bytes first, Bytes second);
/* Takes the next whole message from the front of `received`, if it has one. */
bool message_take(Bytes *received, MessageHeader *header, Bytes *body);
/* Copies `size` bytes from the front of `body`, if it has so many. */
bool body_take(Bytes *body, void *target, size_t size);

bool files_send(int socket, const int files[SHARED_COUNT]);
bool files_receive(int socket, int files[SHARED_COUNT]);

/* This is one side's view of a shared file, which either side may make longer. */
typedef struct {
    int descriptor;
    unsigned char *start;
    size_t size;
} SharedView;

/* Makes the file and the view at least `size` bytes long. The view may move. */
bool view_reserve(SharedView *view, size_t size);
void view_close(SharedView *view);
