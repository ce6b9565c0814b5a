#include "inspect/memory_activity.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* The API's timer and a driver's threads change about five pages of an app that is stuck. */
enum { LEAST_CHANGED_PAGES = 16, MOST_PAGES = 1 << 14, PAGES_AT_ONCE = 1 << 9 };
/* Drivers reserve far more addresses than they use, and looking through them all takes too long. */
enum { LARGEST_MAPPING_PAGES = 1 << 20, HASHED_BYTES = 4096 };

static int open_process_file(pid_t pid, const char *name)
{
    SCOPED_ARENA(scratch);
    return open(process_path(&scratch, pid, 0, name), O_RDONLY | O_CLOEXEC);
}

/* Once the list is full, every other page is dropped and only half as many are added. */
static void add_page(Arena *arena, MemoryActivity *activity, WatchedPage page, uint64_t *seen,
                     uint64_t *stride)
{
    if ((*seen)++ % *stride)
        return;
    *LIST_ADD(arena, &activity->pages) = page;
    if (activity->pages.count < MOST_PAGES)
        return;
    activity->pages.count /= 2;
    for (size_t i = 0; i < activity->pages.count; i++)
        activity->pages.items[i] = activity->pages.items[2 * i];
    *stride *= 2;
}

/* Only private pages that are in memory are chosen, so reading them brings nothing in from a disk
 * or from a GPU. */
static void choose_pages(Arena *arena, MemoryActivity *activity, pid_t pid, uint64_t *seen,
                         uint64_t *stride)
{
    SCOPED_ARENA(scratch);
    const uint64_t page_bytes = (uint64_t)getpagesize(), is_present = 1ULL << 63;
    AUTO_CLOSE int map = open_process_file(pid, "pagemap");
    FOR_EACH (line, text_split(&scratch, process_file(&scratch, pid, 0, "maps"), "\n")) {
        char *rest;
        uint64_t first = strtoull(*line, &rest, 16) / page_bytes;
        uint64_t end = strtoull(rest + 1, &rest, 16) / page_bytes, entries[PAGES_AT_ONCE];
        if (!matches_any(" rw?p *", rest) || strstr(rest, " /dev/"))
            continue;
        for (uint64_t page = first; page < end && page - first < LARGEST_MAPPING_PAGES; page++) {
            size_t index = (page - first) % PAGES_AT_ONCE;
            if (!index && pread(map, entries, sizeof entries, (off_t)(page * sizeof *entries)) <= 0)
                break;
            if (entries[index] & is_present)
                add_page(arena, activity, (WatchedPage){.pid = pid, .address = page * page_bytes},
                         seen, stride);
        }
    }
}

static size_t count_changed_pages(MemoryActivity *activity)
{
    AUTO_CLOSE int memory = -1;
    size_t changed = 0;
    FOR_EACH (page, activity->pages) {
        if (page == activity->pages.items || page->pid != page[-1].pid) {
            close_descriptor(&memory);
            memory = open_process_file(page->pid, "mem");
        }
        unsigned char bytes[HASHED_BYTES];
        if (pread(memory, bytes, sizeof bytes, (off_t)page->address) == sizeof bytes)
            page->hashes[0] = (uint32_t)crc32_z(0, bytes, sizeof bytes);
        changed += page->hashes[0] != page->hashes[1] && page->hashes[0] != page->hashes[2];
    }
    return changed;
}

bool memory_keeps_changing(Arena *arena, MemoryActivity *activity, Pids processes)
{
    uint64_t seen = 0, stride = 1;
    bool is_first = !activity->looks++;
    if (is_first)
        FOR_EACH (pid, processes)
            choose_pages(arena, activity, *pid, &seen, &stride);
    if (count_changed_pages(activity) < LEAST_CHANGED_PAGES)
        return false;
    FOR_EACH (page, activity->pages) {
        page->hashes[2] = page->hashes[1];
        page->hashes[1] = page->hashes[0];
    }
    activity->rounds += !is_first;
    return activity->rounds >= 2;
}
