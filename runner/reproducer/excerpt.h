/* An excerpt is one call of a recording, with all that is needed to make it again by itself. */
#pragma once

#include "player/player.h"

typedef struct {
    ObjectId id;
    uint64_t flags;
    Bytes before;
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
    const ProgramState *program;
    LIST(ExcerptArgument) arguments;
    LIST(ExcerptBuffer) buffers; /* A buffer that is passed twice is here once. */
} Excerpt;

/* `state` and `player` have both come as far as the entry before `entry`, and are left there.
 * `player` may be NULL for a call that needs no buffer's content. No `expected` is set. */
bool excerpt_take(Arena *arena, const Recording *recording, const RecordingState *state,
                  const Entry *entry, Player *player, Excerpt *excerpt, Error *error);

typedef LIST(Bytes) Contents;

typedef struct {
    PlayStop stop;
    /* Each round has the content of each of the excerpt's buffers after the call. A round that gave
     * the same as the first shares its memory. */
    LIST(Contents) rounds;
    const char *output; /* This is what the player's process printed, up to 1 MB. */
} ExcerptRun;

/* Makes the call `rounds` times in one new player, each time from the same inputs. Here a call that
 * fails is always a failure of the play, and `waits_for_each` is always set. */
ExcerptRun excerpt_run(Arena *arena, const Excerpt *excerpt, const PlayerDriver *driver,
                       const PlayerOptions *options, unsigned rounds, const char *folder);
