/* Finds out whose fault one CUDA launch or call is, by experiments on it. */
#pragma once

#include "cuda_examine/ruling.h"
#include "inquiry/cuda_code.h"
#include "snapshot/snapshot.h"

/* This is a launch, with what its examination has learnt for later steps. */
typedef struct ExaminedLaunch {
    Snapshot snapshot;
    bool was_examined;
    Basis basis;
    bool writes_outside;
    bool needs_guard_zones; /* It goes wrong in a way that shows only with them. */
    bool goes_wrong_alone;
} ExaminedLaunch;

enum { GUARD_ZONE_BYTES = 1 << 16, FILL_PATTERN = 0xa5 };

/* In a play, the launch changed the pages `actual` on the suspect. The snapshot expects what it did
 * on the reference, or in a second play. Each of these may change what the snapshot expects. */
Conclusion examine_cuda_difference(Inquiry *inquiry, ExaminedLaunch *launch, Patches actual);

typedef struct {
    ObjectId buffer; /* After the launch, this did not have a good host's checksum. */
    bool recurs;     /* A second play, which gave `actual`, had the same wrong one. */
    bool inputs_may_differ, is_same_driver;
} WrongChecksum;

Conclusion examine_wrong_checksum(Inquiry *inquiry, ExaminedLaunch *launch, Patches actual,
                                  WrongChecksum wrong);
/* The two plays differed only in what their guard zones held. */
Conclusion examine_guard_fills(Inquiry *inquiry, ExaminedLaunch *launch);
/* On the suspect, the launch faulted, hung, was refused or changed a guard zone. */
Conclusion examine_cuda_stop(Inquiry *inquiry, ExaminedLaunch *launch, const PlayStop *stop);
/* This is the same for any other call, which is the stop's entry. */
Conclusion examine_cuda_call(Inquiry *inquiry, const PlayStop *stop, bool has_failed_again);
/* Plays up to the stop's entry, and tells whether the driver ends there in the same way. */
RunEnd play_to_stop(Inquiry *inquiry, const PlayerDriver *driver, const PlayStop *stop);

/* Gives true if the suspect and the reference owe the same bits for a kernel with such code. */
bool sides_run_same_code(const Inquiry *inquiry, KernelCode code);
Patches patches_kept(Arena *arena, Patches patches);
/* Gives the worst kind. The difference that has it comes first. */
ValueDifferenceKind describe_differences(Arena *arena, const Snapshot *snapshot, Patches expected,
                                         Patches actual, BufferDifferences *described);

/* Tries the launch on both sides, and writes its reproducer into the new folder `folder`. */
bool hand_over_launch(Inquiry *inquiry, const ExaminedLaunch *launch, Conclusion *conclusion,
                      const char *folder, Error *error);
