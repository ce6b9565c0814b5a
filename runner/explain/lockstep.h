/* Plays a recording on two sides one command at a time. Wherever their outputs differ, the tested
 * side is given the trusted side's, so that each command has the same inputs on both.
 *
 * The players are never wound back, since a driver's fault may depend on all that came before. */
#pragma once

#include "explain/free_play.h"
#include "recording/walk.h"

/* This is a buffer that the present command uses. */
typedef struct {
    ObjectId id;
    Bytes before;
    /* These are what it holds afterwards on each side. They are empty unless it differs. */
    Bytes after[SIDE_COUNT];
} SteppedBuffer;

typedef LIST(SteppedBuffer) SteppedBuffers;

typedef struct {
    Inquiry *inquiry;
    const Side *sides;
    Arena memory;      /* This lasts as long as the players. */
    Arena step_memory; /* This lasts until the next command. */
    Player players[SIDE_COUNT];
    Walk walk;
    Index copies; /* This holds what each buffer was last seen to hold. */
    SteppedBuffers buffers;
    bool read_is_wrong; /* The present command is a read that only the tested side gets wrong. */
    EntryNumber last;
    uint64_t commands;
    /* This many times a buffer had changed on one side between the commands that use it. */
    uint64_t stray_changes;
} Lockstep;

/* Both sides play freely up to and including the entry `after`. It ends before the entry in which
 * a side of the free play stopped. */
void lockstep_begin(Lockstep *lockstep, Inquiry *inquiry, const FreePlay *play, EntryNumber after);
void lockstep_end(Lockstep *lockstep);
#define SCOPED_LOCKSTEP(name) CLEANUP(lockstep_end) Lockstep name = {0}

/* Goes on to the next command whose outputs differ, which is then the walk's entry. It gives false
 * at the end of the recording, and when a player has stopped. */
bool lockstep_next_difference(Lockstep *lockstep);
/* Fails if it ended for a reason that says nothing about the app or a driver. */
bool lockstep_check(const Lockstep *lockstep, Error *error);

/* Gives the present command, with the trusted side's outputs as the expected ones, and with the
 * tested side's in `actual`. */
bool lockstep_excerpt(Arena *arena, Lockstep *lockstep, Excerpt *excerpt, Contents *actual,
                      Error *error);
/* Gives true if a differing buffer never reads back on the tested side what was just written. */
bool lockstep_transfers_go_wrong(Lockstep *lockstep);
/* Lets the trusted side go on from the tested side's outputs. It gives true if the app then reads
 * back anything else than `expected`. The lockstep cannot go on afterwards. */
bool lockstep_reaches_app(Lockstep *lockstep, ReadBacks expected, bool order_is_free);
