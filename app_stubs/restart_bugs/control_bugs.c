/* These cases have a bug in how they take the client's requests. */
#include "job.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void finish_on_quit(Job *job, const BoincStatus *status)
{
    if (status->quit_request) {
        append_result(job);
        exit(boinc_finish(0));
    }
    obey_all(job, status);
}

static void fail_without_client(Job *job, const BoincStatus *status)
{
    if (status->no_heartbeat) {
        fputs("Lost contact with the client.\n", stderr);
        exit(boinc_finish(1));
    }
    obey_all(job, status);
}

static void overlook_suspension(Job *job, const BoincStatus *status)
{
    BoincStatus noticed = *status;
    noticed.suspended = false;
    obey_all(job, &noticed);
}

static void overlook_quit(Job *job, const BoincStatus *status)
{
    BoincStatus noticed = *status;
    noticed.quit_request = false;
    obey_all(job, &noticed);
}

static void overlook_lost_client(Job *job, const BoincStatus *status)
{
    BoincStatus noticed = *status;
    noticed.no_heartbeat = false;
    obey_all(job, &noticed);
}

/* It takes a new buffer after each suspension and frees none, and there is room for only three. */
static void leak_at_suspension(Job *job, const BoincStatus *status)
{
    static int buffers = 1;
    obey_all(job, status);
    if (status->suspended && ++buffers > 3) {
        fputs("Out of device memory.\n", stderr);
        abort();
    }
}

static atomic_bool is_waiting;
static atomic_int ticks_waited;

/* It counts its own ticks and not the clock's, so a busy machine slows both threads alike. */
static void *watch_for_time_out(void *unused)
{
    for (; !is_waiting || ++ticks_waited < 2 * STEPS_PER_SECOND; sleep_one_step())
        continue;
    fputs("The device did not answer within 2 s.\n", stderr);
    _exit(1);
    return unused;
}

static void start_watchdog(Job *job)
{
    (void)job;
    start_thread(watch_for_time_out, NULL);
}

/* The timer's signal, in which the API suspends this thread, is let in only here. So the bug shows
 * at each suspension, and not just at nearly each. */
static void sleep_open_to_suspension(void)
{
    block_timer_signal(false);
    sleep_one_step();
    block_timer_signal(true);
}

static void wait_for_device(Job *job)
{
    (void)job;
    ticks_waited = 0;
    is_waiting = true;
    sleep_open_to_suspension();
    is_waiting = false;
}

static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER, next_in_line = PTHREAD_MUTEX_INITIALIZER;

/* The second mutex makes the two threads take turns. */
static void lock_queue(void)
{
    pthread_mutex_lock(&next_in_line);
    pthread_mutex_lock(&queue);
    pthread_mutex_unlock(&next_in_line);
}

/* The API calls this on the thread that would read <resume/>. */
static void gather_statistics(void)
{
    lock_queue();
    pthread_mutex_unlock(&queue);
}

static void register_statistics(Job *job)
{
    (void)job;
    boinc_register_timer_callback(gather_statistics);
}

static void work_under_lock(Job *job)
{
    (void)job;
    lock_queue();
    sleep_open_to_suspension();
    pthread_mutex_unlock(&queue);
}

const Case control_bugs[] = {
    {.name = "finish-on-quit", .obey = finish_on_quit},
    {.name = "quit-ignored", .obey = overlook_quit},
    {.name = "suspension-ignored",
     .start = cut_output_back,
     .after_step = append_line,
     .obey = overlook_suspension},
    {.name = "suspension-times-out", .start = start_watchdog, .work = wait_for_device},
    {.name = "lock-held-while-suspended", .start = register_statistics, .work = work_under_lock},
    {.name = "leak-at-each-suspension", .obey = leak_at_suspension},
    {.name = "fails-without-client", .obey = fail_without_client},
    {.name = "outlives-client", .obey = overlook_lost_client},
    {0},
};
