/* This folder records the app's OpenCL calls as the entries of probe/entry.h.
 *
 * One lock guards all its state. A call takes it before and after going to the driver, but never
 * holds it there, so the driver can call back into the app and the app into the driver. */
#pragma once

#include "probe/opencl/probe.h"
#include "probe/sender.h"

#include <time.h>

/* The app's calls go on to `onward`. The probe's own go to `direct`, so that they are not traced,
 * and see the real device. */
extern cl_icd_dispatch onward, direct;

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

/* An event's callback may run on the one thread that the driver has, so it must not wait. */
void set_in_callback(bool is_inside);
bool is_in_callback(void);

/* Sends ENTRY_PROCESS, once. A process that only looks for devices gets none. */
void note_process(void);
/* Sends ENTRY_UNSUPPORTED, once for each text. */
void note_unsupported(const char *text);
/* Notes the outcome of a call. If it has no entry, it could not be put into one. If it failed, only
 * its name and its error are then sent, and otherwise the recording is incomplete. */
void note_status(EntryNumber entry, cl_int status, const char *function);

/* Most wrappers need the status even where the app does not ask for it. */
#define NEEDS_STATUS(status)                                                                       \
    cl_int own_status = CL_SUCCESS;                                                                \
    status = status ? status : &own_status

/* Nearly every enqueueing function ends with these parameters. */
#define EVENTS cl_uint count, Events earlier, cl_event *event

/* Each of these replaces some functions in `table`. */
void record_references(cl_icd_dispatch *table);
void record_contexts(cl_icd_dispatch *table);
void record_programs(cl_icd_dispatch *table);
void record_builds(cl_icd_dispatch *table);
void record_kernels(cl_icd_dispatch *table);
void record_buffers(cl_icd_dispatch *table);
void record_launches(cl_icd_dispatch *table);
void record_transfers(cl_icd_dispatch *table);
void record_rectangles(cl_icd_dispatch *table);
void record_waits(cl_icd_dispatch *table);
void record_unsupported(cl_icd_dispatch *table);
