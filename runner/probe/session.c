#include "probe/session.h"

#include "probe/recorder.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MOST_UNSUPPORTED = 64, LONGEST_OWN_WAIT_SECONDS = 30 };

Session session;

static SessionRules rules;
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t wakeup = PTHREAD_COND_INITIALIZER;
static bool has_begun;
static _Atomic bool has_missed_a_call;
static _Atomic uint64_t own_wait_began;

struct timespec deadline_after(long milliseconds)
{
    uint64_t ns = now_ns() + (uint64_t)milliseconds * 1000000;
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

/* The driver may need the calling thread before it can end the probe's own wait, and a signal's
 * handler may have interrupted the lock's holder. The app then goes on, and the recording ends. */
static bool take_lock(void)
{
    int error = pthread_mutex_trylock(&lock);
    while (error == EBUSY || error == ETIMEDOUT) {
        uint64_t began = own_wait_began;
        if (has_missed_a_call ||
            (began && now_ns() - began > LONGEST_OWN_WAIT_SECONDS * 1000000000ULL))
            break;
        struct timespec deadline = deadline_after(1000);
        error = pthread_mutex_clocklock(&lock, CLOCK_MONOTONIC, &deadline);
    }
    if (error)
        has_missed_a_call = true;
    return !error;
}

bool session_lock(void)
{
    bool is_closed = sender_is_closed();
    if (has_missed_a_call || (is_closed && !rules.outlasts_recording) || !take_lock())
        return false;
    if (is_closed) {
        session.is_in_window = false;
    } else if (!has_begun) {
        has_begun = true;
        session.is_in_window = records_from_start();
    }
    return true;
}

void note_process(void)
{
    if (!session.is_noted)
        send_entry(&(Outgoing){.fields.type = ENTRY_PROCESS, .text = rules.api});
    session.is_noted = true;
}

void session_unlock(const bool *is_locked)
{
    if (!*is_locked)
        return;
    if (has_missed_a_call)
        note_unsupported("a call from a signal handler or callback that could not wait its turn");
    pthread_mutex_unlock(&lock);
}

bool session_sleep(const struct timespec *deadline)
{
    return pthread_cond_clockwait(&wakeup, &lock, CLOCK_MONOTONIC, deadline) == 0;
}

void session_wake(void)
{
    pthread_cond_broadcast(&wakeup);
}

void own_wait_begins(void)
{
    own_wait_began = now_ns();
}

void own_wait_ends(void)
{
    own_wait_began = 0;
}

bool is_in_own_wait(void)
{
    return own_wait_began;
}

void note_unsupported(const char *text)
{
    static uint64_t noted[MOST_UNSUPPORTED];
    session.is_incomplete = true;
    note_process();
    uint64_t hash = hash_of_bytes(0, text, strlen(text));
    FOR_EACH_ROW (place, noted) {
        if (*place == hash)
            return;
        if (!*place) {
            *place = hash;
            send_entry(&(Outgoing){.fields.type = ENTRY_UNSUPPORTED, .text = text});
            return;
        }
    }
}

void note_status(EntryNumber entry, int status, const char *function)
{
    if (entry && status)
        send_entry(&(Outgoing){.fields = {ENTRY_FAILED, .status = status, .refers_to = entry}});
    if (!entry && status && session.is_noted && session.is_in_window)
        send_entry(&(Outgoing){.fields = {ENTRY_FAILED, .status = status}, .text = function});
    if (entry || status || session.is_incomplete)
        return;
    char text[160];
    snprintf(text, sizeof text, "%s with an unknown object or an invalid argument", function);
    note_unsupported(text);
}

/* Another thread may have been in the middle of a change, so the child drops all that it knows. */
static void start_afresh_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    wakeup = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    has_begun = false;
    own_wait_began = 0;
    session = (Session){0};
    rules.forget_in_child();
}

void session_start(SessionRules given)
{
    rules = given;
    pthread_atfork(NULL, NULL, start_afresh_in_child);
}
