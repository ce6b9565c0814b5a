/* This is what a player found when it compared its read-backs with the recording's. It states facts
 * and judges nothing. */
#pragma once

#include "base/json.h"
#include "recording/recording.h"

/* A player that runs by itself keeps these two in its working directory. */
#define OUTCOME_FILE "play.json"
#define PROGRESS_FILE "play.progress"

/* They go from the most harmless to the least. */
typedef enum {
    MISMATCH_ORDER,
    MISMATCH_ROUNDING, /* It is on another driver, or follows atomic operations. */
    MISMATCH_ROUNDING_ON_SAME_DRIVER,
    MISMATCH_VALUES,
    MISMATCH_KINDS
} MismatchKind;

/* This counts the read-backs of one kind, and describes the first, or for rounding the worst. */
typedef struct {
    uint64_t count;
    uint64_t read;      /* Read-backs are counted from 1. */
    uint64_t launch;    /* This came before the read, or it is 0. */
    const char *kernel; /* It is "" if no launch of the recording came before. */
    const char *buffer; /* This reads like "argument 2 (out) of kernel fft", or it is "". */
    const char *text;   /* This is from `value_difference_text`. */
    Words values;       /* Each reads like "element 77 is 0x1f03, not 0x1f02". */
    bool follows_atomics;
} Mismatch;

typedef struct {
    bool reached_end;
    /* If it gave up, the first is why. The second is set if a call or a build failed, as against
     * something that the device or the recording lacks. No text here is NULL. */
    const char *stop_text, *build_log;
    bool has_failed;
    const char *platform, *device;
    bool is_recorded_device;
    uint64_t compared, uncompared;
    /* The last read of a kernel's buffer that was compared came after this launch, or it is 0. */
    uint64_t last_compared_launch;
    /* So many calls that failed for the app failed here too, and so many did not. */
    uint64_t failed_again, failed_only_for_app;
    /* This describes the first launch or wait among the former, or a build that no later one made
     * up for. It is "" if there is none. */
    const char *work_failed_again;
    Mismatch mismatches[MISMATCH_KINDS];
    Words remarks;
} PlayOutcome;

json_t *outcome_json(const PlayOutcome *outcome);
/* Gives NULL if the text is no outcome. */
const PlayOutcome *outcome_parse(Arena *arena, const char *text);
/* The player exits with this status once it has written the outcome. */
int outcome_exit_status(const PlayOutcome *outcome);

/* This is all that the verdict on a play rests on, beside what is observed of any run. */
typedef struct PlayFindings {
    const RecordingFacts *recording;
    bool is_exact;              /* No difference is tolerated. */
    const PlayOutcome *outcome; /* It is NULL if the player wrote none. */

    /* Only these launches were played, if the first is not 0. The outcome then compares with a
     * first play, which had no tool, and which was itself compared with the recording. */
    uint64_t first_launch, last_launch;
    const PlayOutcome *first_play;
    /* These say why the first play stopped in those launches, or after them. Each may be NULL. */
    const char *first_play_stop, *first_play_later_stop;
    /* If this is not 0, so many buffers were compared, each in any number of read-backs. */
    uint64_t window_buffers;
    /* The cache has the window in this folder, or it is NULL. If it came from there, this command
     * made no first play of its own. */
    const char *cached_window;
    bool is_from_cache;
    /* The window's values were wrong, and two more plays with no tool differed from each other. */
    bool window_varies;
    /* Those two agreed with each other and not with the first play, which the cache thus lost. */
    bool left_cache;

    /* If the player did not reach the end, this is where it was: "in launch 5 (kernel fft)". It is
     * NULL otherwise. The launch is 0 and the kernel NULL unless one launch is known. */
    const char *place, *kernel;
    uint64_t launch;
    const char *explain_command;

    /* With --checksums, they were written to this file, or else that is why not. */
    const char *checksums_path;
    const Error *checksums_error;
    size_t unsteady_buffers;
} PlayFindings;
