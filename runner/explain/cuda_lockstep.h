/* Plays a CUDA recording on two sides one launch at a time. Wherever their outputs differ, the
 * tested side is given the trusted side's, so that each launch has the same inputs on both. Buffers
 * are compared by checksums, and only pages that change or differ are fetched. */
#pragma once

#include "cuda_examine/cuda_examine.h"
#include "explain/free_play.h"
#include "recording/walk.h"

typedef struct {
    EntryFields fields;
    EntryNumber number;
    DataRef data;
} Transfer;

typedef LIST(Transfer) Transfers;

/* One side's call gave other bytes than CUDA defines for it. */
typedef struct {
    EntryNumber entry; /* This is 0 if there is none. */
    int side;
} WrongTransfer;

typedef struct {
    Inquiry *inquiry;
    const FreePlay *play;
    const Side *sides;
    Arena player_arena, step_arena, transfer_arena;
    Player players[SIDE_COUNT];
    Walk walk;
    EntryNumber after, last;
    double deadline; /* It ends at this time, and the inquiry then says how far it got. */
    /* This has the present launch's inputs. It is NULL if the sides mask their fills. */
    struct OwnedMemory *memory;
    uint64_t memory_checksum;
    /* These are the pages that the launch changed on each side. If the sides mask their fills, they
     * are the pages that differ, as they would be with the trusted side's fill. */
    Patches changes[SIDE_COUNT];
    bool has_difference;
    bool is_partial;     /* Too many pages differ to fetch them all, so it cannot go on. */
    Transfers transfers; /* These were made since the sides were last compared. */
    WrongTransfer wrong_transfer;
    uint64_t launches, stray_changes;
} CudaLockstep;

/* Both sides play freely up to and including the entry `after`. It ends before the entry in which
 * a side of the free play stopped. */
void cuda_lockstep_begin(CudaLockstep *lockstep, Inquiry *inquiry, const FreePlay *play,
                         EntryNumber after);
/* Gives the deadline for a search that begins now, and that need not get to the end. */
double end_of_patience(const Inquiry *inquiry);
void cuda_lockstep_end(CudaLockstep *lockstep);
#define SCOPED_CUDA_LOCKSTEP(name) CLEANUP(cuda_lockstep_end) CudaLockstep name = {0}

/* Goes on to the next launch whose outputs differ, which is then the walk's entry, or to a wrong
 * transfer. It gives false at the end of the recording, and when a player has stopped. */
bool cuda_lockstep_next(CudaLockstep *lockstep);
bool cuda_lockstep_check(const CudaLockstep *lockstep, Error *error);
/* Says why it ended early, or gives NULL. */
const char *cuda_lockstep_stop(const CudaLockstep *lockstep);
/* Ends the players if their buffers are large, to leave the device's memory to other experiments.
 * They are started again when it goes on. */
void cuda_lockstep_make_room(CudaLockstep *lockstep);

/* Gives the present launch, which expects the trusted side's outputs. It is valid until the next
 * step, and `cuda_lockstep_keep` makes a copy that lasts as long as the inquiry. */
Snapshot cuda_lockstep_snapshot(CudaLockstep *lockstep);
ExaminedLaunch *cuda_lockstep_keep(CudaLockstep *lockstep, const ExaminedLaunch *launch);

/* This is in cuda_follow.c. It tells whether the present difference changes what the app reads
 * back, or stops the play. That is UNKNOWN if plays differ by themselves. */
Answer cuda_difference_reaches_app(const CudaLockstep *lockstep, const DeviceMemory *before);
bool write_patches(Player *player, Patches patches);

/* These are in cuda_pages.c. The first gives the pages that differ although the fills are masked,
 * and makes them equal. */
bool mend_masked_pages(CudaLockstep *lockstep, ObjectIds buffers);
/* `memory` is the trusted side's after the transfers, and `differing` the tested side's pages. */
WrongTransfer find_wrong_transfer(const Recording *recording, Transfers transfers,
                                  const DeviceMemory *memory, Patches differing);
