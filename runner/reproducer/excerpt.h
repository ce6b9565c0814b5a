/* An excerpt is one call of a recording, with all that is needed to make it again by itself. */
#pragma once

#include "player/player.h"

typedef struct {
    ObjectId id;
    uint64_t flags;
    Bytes before;   /* Its `start` is NULL if the content is left to the player's fill. */
    Bytes expected; /* This is what it should hold afterwards. Its size is 0 if that is unknown. */
} ExcerptBuffer;

typedef struct {
    ArgumentState state;     /* Its value is a copy. */
    const char *type, *name; /* Each is NULL if the driver does not tell. */
} ExcerptArgument;

typedef struct {
    /* This is usually a launch. It may be any other call that can go wrong, such as a build. */
    EntryFields call;
    Bytes data;
    EntryNumber entry;
    uint64_t launch; /* This is the number of the launch, or 0 for another call. */
    const char *kernel;
    /* This is a copy, in which a binary has been replaced by its origin if it has one. For a call
     * that makes or builds a program, it is the program as that call leaves it. */
    const ProgramState *program;
    const RecordingFacts *facts;
    LIST(ExcerptArgument) arguments;
    LIST(ExcerptBuffer) buffers; /* A buffer that is passed twice is here once. */
    /* If set, another kernel first leaves this byte all over local and private memory. */
    bool has_leftovers;
    unsigned char leftover;
} Excerpt;

/* `state` and `player` have both come as far as the entry before `entry`, and are left there.
 * `player` may be NULL for a call that needs no buffer's content. No `expected` is set. */
bool excerpt_take(Arena *arena, const Recording *recording, const RecordingState *state,
                  const Entry *entry, Player *player, Excerpt *excerpt, Error *error);

/* Gives the position in `buffers`, or their count if the buffer is not among them. */
size_t excerpt_buffer_index(const Excerpt *excerpt, ObjectId id);
/* Gives false if the buffer is known to be the same after the call. */
bool buffer_may_change(const ExcerptBuffer *buffer);
/* Content that is left to the player counts as zeros too. */
bool is_all_zeros(Bytes bytes);
/* Gives a copy whose lists can be changed. The contents of the buffers are shared. */
Excerpt excerpt_copy(Arena *arena, const Excerpt *excerpt);

typedef LIST(Bytes) Contents;

typedef struct {
    PlayStop stop; /* Its `entry` is the excerpt's, or 0 if it stopped before the call. */
    /* Each round has the content of each of the excerpt's buffers after the call. A round that gave
     * the same as the first shares its memory. */
    LIST(Contents) rounds;
    const char *output;            /* This is what the player's process printed, up to 1 MB. */
    const char *platform, *device; /* Each is NULL if the player did not get that far. */
    uint64_t calls;                /* It got through the call this many times. */
} ExcerptRun;

/* Makes the call `rounds` times in one new player, each time from the same inputs. Here a call that
 * fails is always a failure of the play, and `waits_for_each` is always set. */
ExcerptRun excerpt_run(Arena *arena, const Excerpt *excerpt, const PlayerDriver *driver,
                       const PlayerOptions *options, unsigned rounds, const char *folder);

typedef struct {
    /* This many launches come first whose outputs are not looked at, which makes them cheap. Before
     * each, a copy on the device restores the buffers that `expected` does not show to stay. */
    uint64_t unchecked;
    unsigned rounds;
    double seconds; /* If not 0, it ends early after this time, not counting the first call. */
    /* If set, the only round that is kept is the first for which this gives true, and it is the
     * last that is made. */
    bool (*is_sought)(const void *context, Contents contents);
    const void *context;
} Repetition;

/* This is `excerpt_run` for many rounds. With unchecked launches it does not wait for each. */
ExcerptRun excerpt_repeat(Arena *arena, const Excerpt *excerpt, const PlayerDriver *driver,
                          const PlayerOptions *options, const Repetition *repetition,
                          const char *folder);
