/* Steers a player, which is a process that carries out a recording on one driver. A driver may
 * crash or hang at any call, so each function here can end with the player's failure.
 *
 * A steered player runs the commands one after another, in the recorded order. What it is asked in
 * between makes no launch, so the driver sees the launches exactly as it did from the app. Only the
 * checksums of large CUDA buffers come from a kernel, unless the driver has a launcher. */
#pragma once

#include "driver/choice.h"
#include "recording/state.h"
#include "values/difference.h"
#include "values/pages.h"

typedef struct {
    const char *name;           /* Reports call the driver this. */
    const OpenclChoice *opencl; /* If this is NULL, the loader finds the installed drivers. */
    Words variables;            /* Each is NAME=VALUE. */
    /* If set, this command runs the player, as Oclgrind does. Its first word is a path. */
    Words launcher;
    const char *build_options; /* If set, these are added to all builds. */
} PlayerDriver;

/* These are the build options of a CUDA player. With them, each module that has PTX is compiled
 * from that, and the others run as they are. */
#define FROM_PTX "ptx"
#define FROM_PTX_UNOPTIMISED "ptx -O0"

typedef struct {
    /* If set, new buffers hold this byte, and not what the recording says was left in them. */
    bool fills;
    unsigned char fill;
    /* If not 0, each buffer lies between two zones of at least this size, full of `guard_fill`. */
    size_t guard_bytes;
    unsigned char guard_fill;
    /* CUDA's buffers are allocated one by one, as a checker of bounds needs them, and not at their
     * recorded addresses. Guard zones imply this. Pointers are translated on the way to the device
     * and back, so all that the player gives still has the recorded addresses. */
    bool moves_buffers;
    /* Each bit stands for 8 bytes of a launch's parameters. Where one buffer ends and the next
     * begins, such a pointer moves with the first, and any other with the second. */
    uint64_t end_pointers;
    /* If not 0, this byte counts as 0 in CUDA's checksums, those of read-backs too. Two plays with
     * different fills then agree until a kernel computes with its fill. */
    unsigned char masked_byte;
    const char *more_build_options; /* It may be NULL. */
    /* The player waits for each command, so that a crash, an error, a hang or a changed guard zone
     * is laid to exactly the right one. */
    bool waits_for_each;
    /* The player compares read-backs value by value for `player_outcome`, and lists none. */
    bool compares_values;
    /* One call or command that takes longer counts as a hang. A build may take ten times as long,
     * and 0 sets no limit. A processor's driver compiles a kernel during its first launch. */
    double stall_seconds;
    bool has_launcher; /* `player_start` sets this. */
} PlayerOptions;

typedef enum {
    PLAY_OK,
    PLAY_CANNOT,       /* The driver or the recording allows no play, through nobody's fault. */
    PLAY_INTERRUPTED,  /* The user pressed Ctrl-C. */
    PLAY_BUILD_FAILED, /* A program that the app had built does not build. */
    PLAY_CALL_FAILED,  /* A call or command fails that the app got through. */
    PLAY_CRASHED,      /* The player's process did, or a CUDA kernel had a fault. */
    PLAY_HUNG,
    PLAY_LEFT_BUFFER /* A command changed a guard zone. */
} PlayEnding;

/* After any ending but PLAY_OK, the player is of no more use. */
typedef struct {
    PlayEnding ending;
    /* It stopped in this entry. Without `waits_for_each`, an earlier command may be the cause. */
    EntryNumber entry;
    int32_t status;   /* This is the API's error, or the signal of a crash. */
    const char *text; /* This reads like "clFinish failed with CL_OUT_OF_RESOURCES (-5)". */
    const char *log;  /* This is the build log, or "". */
    /* If the call asks for more than the device says it has, this says so, and is otherwise NULL.
     * The ending is then PLAY_CANNOT. */
    const char *limit;
    /* For PLAY_LEFT_BUFFER, this byte was written. It is negative before the buffer's start. */
    ObjectId buffer;
    int64_t offset;
} PlayStop;

typedef struct {
    EntryNumber entry; /* This is the read or the map. */
    Checksums checksums;
    /* The recording has the same bytes, or has none for this read. This can turn false later, when
     * the play passes the read's ENTRY_READ_BACK. */
    bool is_as_recorded;
} ReadBack;

/* A call that failed for the app is made again, and the play goes on whatever comes of it. */
typedef struct {
    EntryNumber entry;
    int32_t recorded, status;
    const char *log; /* This is the build log, or "". */
} RepeatedCall;

typedef struct {
    PlayStop stop;
    const char *platform, *device; /* These are known once a context has been made. */
    const char *driver_version;    /* Only a CUDA player gives more than "" for this. */
    bool is_recorded_device;       /* The device and its driver are as in the recording. */
    LIST(ReadBack) read_backs;     /* These lists grow as it plays. */
    LIST(RepeatedCall) repeated_calls;
    /* In a play that moves buffers, some pointer into each of these may have been meant for its
     * neighbour, so an access outside it proves nothing. */
    ObjectIds doubtful_buffers;
    Words
        remarks; /* These say where the play departs from the recording, as by a dropped option. */
    const char *output_path; /* This file gets all that the process prints. */
    struct PlayerProcess *process;
} Player;

bool player_program(Arena *arena, const char **path, Error *error);

/* `folder` is a temporary one, which several players may share. The arena must outlive the player.
 * Like all the following, this gives false once `player->stop` holds a failure. */
bool player_start(Arena *arena, const char *recording, const PlayerDriver *driver,
                  const PlayerOptions *options, const char *folder, Player *player);
/* The launcher of a CUDA player gets some seconds to end by itself, as it does after a stop. */
void player_end(Player *player);
/* These give copies that outlive the player. The second ends it, and gives what it has printed. */
PlayStop play_stop_copy(Arena *arena, const PlayStop *stop);
const char *player_end_for_output(Arena *arena, Player *player);
/* Gives the stop of a play that this error kept from starting. */
PlayStop play_stop_of_error(Arena *arena, const Error *error);
#define SCOPED_PLAYER(name) CLEANUP(player_end) Player name = {0}

#define LAST_ENTRY UINT64_MAX

/* Asks it to play on up to and including the entry `last`, to wait for all commands, and to take
 * the exact checksum of each of `buffers`. It returns at once, so two players can work together. */
bool player_ask(Player *player, EntryNumber last, ObjectIds buffers);
/* Waits for that. `checksums` has room for one for each buffer. */
bool player_answer(Player *player, uint64_t *checksums);
/* Does both, with no buffers. */
bool player_play(Player *player, EntryNumber last);

/* The content is valid until the next call for this player. */
bool player_read(Player *player, ObjectId buffer, Bytes *content);
bool player_write(Player *player, ObjectId buffer, Bytes content);
/* These three are for CUDA, whose buffers may be huge and mostly unused. The first gives a checksum
 * for each page of values/pages.h. It and the content are valid until the next call. */
bool player_page_checksums(Player *player, ObjectId buffer, const uint64_t **checksums);
/* The content is that of the ranges, one after another. */
bool player_read_ranges(Player *player, ObjectId buffer, ByteRanges ranges, Bytes *content);
bool player_write_ranges(Player *player, ObjectId buffer, ByteRanges ranges, Bytes content);
/* Gives the address at which the player has a CUDA buffer. */
bool player_buffer_address(Player *player, ObjectId buffer, uint64_t *address);
/* Gives the type, such as "uint*", and the name of each of a kernel's arguments. Both lists are
 * empty where the driver does not tell. Asking never changes how the kernel itself is built. */
bool player_argument_types(Player *player, ObjectId kernel, Words *types, Words *names);
/* Gives the outcome so far, as a text for `outcome_parse` of player/outcome.h. */
bool player_outcome(Player *player, const char **outcome);
