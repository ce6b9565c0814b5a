/* Plays a recording twice side by side at full speed, to learn whether the app would read back the
 * same, and about where the two plays part. */
#pragma once

#include "inquiry/explanation.h"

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
    /* This is each side's first read whose values are not the recorded ones, or 0. The order of
     * the values does not count in a recording that uses atomics. */
    EntryNumber not_as_recorded[SIDE_COUNT];
    size_t compared, differing; /* These count the read-backs that both sides came to. */
} FreePlay;

/* It fails only if it is interrupted, or the recording cannot be read. */
bool play_freely(Inquiry *inquiry, Side tested, Side trusted, FreePlay *play, Error *error);

/* Gives the first read in which the sides differ, or 0. The order of the values does not count in a
 * recording that uses atomics. */
EntryNumber first_differing_read(Inquiry *inquiry, const FreePlay *play);

Side suspect_side(const Inquiry *inquiry);
bool start_player(Arena *arena, const Inquiry *inquiry, const Side *side, Player *player);
bool check_not_interrupted(const PlayStop *stop, Error *error);
void show_launch(const Inquiry *inquiry, const char *activity, uint64_t launch);
