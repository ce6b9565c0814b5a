/* A session is what one process records of one API.
 *
 * One lock guards all its state. A call takes it before and after going to the driver, but never
 * holds it there, so the driver can call back into the app and the app into the driver. */
#pragma once

#include "base/arena.h"
#include "probe/sender.h"

#include <time.h>

typedef struct {
    const char *api;
    void (*forget_in_child)(void);
    bool outlasts_recording; /* Calls are then followed as they are before a window. */
} SessionRules;

void session_start(SessionRules given);

typedef struct {
    /* Until the window has begun, objects are only followed, and no command is sent. */
    bool is_in_window;
    /* The app has used something that is left out, so it may know and wait for more than we see. */
    bool is_incomplete;
    bool is_noted;
} Session;

extern Session session;

/* If this gives false, nothing more is recorded, and the call must only be passed on. */
bool session_lock(void);
void session_unlock(const bool *is_locked);
#define SCOPED_LOCK(name) CLEANUP(session_unlock) bool name = session_lock()

/* Gives up the lock until `session_wake` is called. It returns false at the deadline. */
bool session_sleep(const struct timespec *deadline);
void session_wake(void);
struct timespec deadline_after(long milliseconds);

/* These go around a call in which the probe waits for the driver while it holds the lock. */
void own_wait_begins(void);
void own_wait_ends(void);
bool is_in_own_wait(void);

/* Sends ENTRY_PROCESS, once. A process that only looks for devices gets none. */
void note_process(void);
/* Sends ENTRY_UNSUPPORTED, once for each text. */
void note_unsupported(const char *text);
/* Notes the outcome of a call. If it has no entry, it could not be put into one. If it failed, only
 * its name and its error are then sent, and otherwise the recording is incomplete. */
void note_status(EntryNumber entry, int status, const char *function);
