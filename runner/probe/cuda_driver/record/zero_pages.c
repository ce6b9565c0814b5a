/* Finds the pages that are not all zeros. A card delivers them faster than one processor can read
 * them, so a few threads share the work on a large buffer. */
#include "probe/cuda_driver/record/memory.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_HELPERS = 3, SLICE_BYTES = 256 << 10, BUSY_ROUNDS = 2000, PAUSE_NS = 100000 };

static struct {
    const char *bytes;
    size_t size;
    bool *is_used;
    /* The rest of a scan is set before these, and stays until the second has fallen to 0. */
    _Atomic size_t unclaimed, unfinished;
} scan;

static pthread_t helpers[MOST_HELPERS];
static size_t helper_count;
static _Atomic bool is_helped;

static bool scan_one_slice(void)
{
    static const char zeros[SCANNED_PAGE_BYTES];
    size_t left = scan.unclaimed;
    while (left && !atomic_compare_exchange_weak(&scan.unclaimed, &left, left - 1))
        continue;
    if (!left)
        return false;
    size_t end = MIN(left * SLICE_BYTES, scan.size);
    for (size_t at = (left - 1) * SLICE_BYTES; at < end; at += sizeof zeros)
        scan.is_used[at / sizeof zeros] =
            memcmp(scan.bytes + at, zeros, MIN(sizeof zeros, end - at)) != 0;
    scan.unfinished--;
    return true;
}

static void *help(void *unused)
{
    for (unsigned idle_rounds = 0; is_helped;) {
        if (scan_one_slice())
            idle_rounds = 0;
        else if (++idle_rounds < BUSY_ROUNDS)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    return unused;
}

/* The helpers must not receive the BOINC API's timer signal, and leave a processor to the storer.
 */
void begin_helped_scans(void)
{
    cpu_set_t processors;
    int spare =
        sched_getaffinity(0, sizeof processors, &processors) ? 0 : CPU_COUNT(&processors) - 2;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    is_helped = true;
    for (int i = 0; i < MIN(spare, MOST_HELPERS); i++)
        helper_count += pthread_create(&helpers[helper_count], NULL, help, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void end_helped_scans(void)
{
    is_helped = false;
    while (helper_count)
        pthread_join(helpers[--helper_count], NULL);
}

void find_used_pages(const char *bytes, size_t size, bool *is_used)
{
    scan.bytes = bytes;
    scan.size = size;
    scan.is_used = is_used;
    scan.unfinished = howmany(size, SLICE_BYTES);
    scan.unclaimed = howmany(size, SLICE_BYTES);
    while (scan.unfinished)
        if (!scan_one_slice())
            sched_yield();
}
