/* Plays a recording twice side by side at full speed, to learn whether the app would read back the
 * same, and about where the two plays part. */
#pragma once

#include "explain/explanation.h"

/* A side is one way to play the recording. */
typedef struct {
    const char *name;
    const PlayerDriver *driver;
    PlayerOptions options;
} Side;

/* The tested side is compared with the trusted one. */
enum { TESTED, TRUSTED, SIDE_COUNT };

typedef LIST(ReadBack) ReadBacks;

typedef struct {
    Side sides[SIDE_COUNT];
    PlayStop stops[SIDE_COUNT];
    ReadBacks read_backs[SIDE_COUNT];
    /* Up to this entry, both sides were seen to hold the same in all buffers. */
    EntryNumber same_until;
    bool buffers_differ;
    size_t compared, differing; /* These count the read-backs that both sides came to. */
} FreePlay;

/* It fails only if it is interrupted, or the recording cannot be read. */
bool play_freely(Inquiry *inquiry, Side tested, Side trusted, FreePlay *play, Error *error);
/* Gives the first read-back of that side which is not as recorded, or NULL. */
const ReadBack *first_not_as_recorded(const FreePlay *play, int side);

Side suspect_side(const Inquiry *inquiry);
bool start_player(Arena *arena, const Inquiry *inquiry, const Side *side, Player *player);
bool check_not_interrupted(const PlayStop *stop, Error *error);
void show_launch(const Inquiry *inquiry, const char *activity, uint64_t launch);
