/* This layer carries out --cuda-force. It never waits for a lock, since the BOINC API calls exit()
 * from a signal handler, and a call that blocks must not hold up another thread. */
#pragma once

#include "probe/cuda_driver/forcing/hook.h"
#include "probe/selection.h"

#define MICROSECOND ((uint64_t)1000)
#define MILLISECOND (1000 * MICROSECOND)

/* own_calls.c */
void begin_capture_pause(void);
void end_capture_pause(void);
bool is_capturing(void);
/* Calls of our own go between these. The first gives false during a capture, which they would spoil
 * even from another thread. */
bool begin_own_calls(void);
void end_own_calls(void);
/* A stream or a context is about to go. */
void note_destruction(void);
uint64_t destruction_count(void);
CUcontext current_context(void);
void pause_for(uint64_t nanoseconds);

/* This is an event, or else a stream. If `known_at` is set, it is one more than a
 * `destruction_count` at which the stream existed. */
typedef struct {
    CUevent event;
    CUstream stream;
    uint64_t known_at;
} Awaited;

typedef enum { AWAITED_ENDED, AWAITED_PENDING, AWAITED_FAILED, AWAITED_UNKNOWN } AwaitedState;

AwaitedState ask_about(Awaited awaited);
/* Asks until it is no longer pending, or the time is over. */
AwaitedState watch(Awaited awaited, uint64_t nanoseconds);
/* Gives false if it could not wait, or gave up since the work may be waiting for the app. */
bool wait_for(Awaited awaited);

/* late.c keeps one stream at a time busy with a host function that sleeps. That is a hold. */
void make_late(const Work *command);
/* Says whether the range of FORCE_LATE has an end. */
bool has_chosen_calls(void);
/* Gives the number of the hold that lasts now, or 0. */
uint64_t current_hold(void);
/* Give that number if the hold must end before a new command or a wait does, and otherwise 0. */
uint64_t hold_before_command(CUstream stream);
uint64_t hold_before_wait(const Work *wait);
/* The app waits for the hold, so it may end if it has nothing to show. */
void release_hold(void);
void note_new_stream(CUstream stream);
void note_event(CUevent event, CUstream stream);
void note_barrier(CUstream stream, CUevent event);
void forget_handles(void);

/* full_waits.c */
/* These go around each call that gives a stream work. */
void begin_submission(void);
void end_submission(void);
void note_busy_stream(CUstream stream);
/* `hold` has to end before the work does, or is 0. */
void begin_check(Work *work, uint64_t hold);
/* Each comes after a call that succeeded. */
void check_wait(const Work *wait);
void check_blocking_call(const Work *command);
void check_barrier(const Work *barrier);
void check_added_wait(const Work *command);

/* commands.c */
void before_command(Work *command);
void after_command(const Work *command, CUresult status);
void fill_new_buffer(const Work *buffer);
