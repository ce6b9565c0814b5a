#include "base/cache.h"

#include "base/destination.h"
#include "base/file.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

/* The XDG rules say that a relative path in the variable is to be ignored. */
const char *cache_folder(Arena *arena, const char *name)
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME"), *folder;
    if (!base || *base != '/')
        base = home && *home == '/' && is_directory(home) ? path_join(arena, home, ".cache") : NULL;
    return base && destination_folder(arena, "the cache",
                                      text_format(arena, "%s/boinc-replay/%s", base, name), &folder,
                                      IGNORED_ERROR)
               ? folder
               : NULL;
}

uint64_t tree_bytes(const char *folder)
{
    SCOPED_ARENA(scratch);
    uint64_t bytes = 0;
    struct stat status;
    FOR_EACH (name, tree_names(&scratch, folder))
        if (lstat(path_join(&scratch, folder, *name), &status) == 0)
            bytes += (uint64_t)status.st_size;
    return bytes;
}

/* The folder may have been replaced while the lock was taken, so it is compared afterwards. Another
 * user's folder could hold any program, and is never taken for ours. */
static int lock_entry(const Cache *cache, const char *folder, int kind)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat held, named;
    if (lock >= 0 && !(flock(lock, kind | LOCK_NB) == 0 && fstat(lock, &held) == 0 &&
                       lstat(folder, &named) == 0 && held.st_ino == named.st_ino &&
                       held.st_uid == geteuid() && directory_has_mark(folder, cache->kind)))
        close_descriptor(&lock);
    return lock;
}

static void release_lock(void *lock)
{
    close_descriptor(lock);
}

const char *cache_use(Arena *arena, const Cache *cache, const char *name, int **lock)
{
    const char *folder = path_join(arena, cache->folder, name);
    int descriptor = lock_entry(cache, folder, LOCK_SH);
    struct timespec now;
    if (descriptor < 0)
        return NULL;
    *lock = ARENA_COPY(arena, descriptor);
    arena_on_release(arena, release_lock, *lock);
    clock_gettime(CLOCK_REALTIME, &now);
    file_set_time(path_join(arena, folder, MARK_FILE), now);
    return folder;
}

/* It is first moved away, so that no half of it is ever left under its name. */
bool cache_remove(const Cache *cache, const char *name)
{
    SCOPED_ARENA(scratch);
    AUTO_REMOVE const char *temporary = NULL;
    const char *folder = path_join(&scratch, cache->folder, name);
    if (!make_temporary_directory(&scratch, cache->folder, &temporary, IGNORED_ERROR))
        return false;
    AUTO_CLOSE int lock = lock_entry(cache, folder, LOCK_EX);
    return lock >= 0 &&
           move_path(folder, path_join(&scratch, temporary, name), MOVE_TO_NEW_NAME, IGNORED_ERROR);
}

typedef struct {
    const char *name;
    int64_t used_ns;
    uint64_t bytes;
} CacheEntry;

static int compare_last_use(const void *a, const void *b)
{
    int64_t first = ((const CacheEntry *)a)->used_ns, second = ((const CacheEntry *)b)->used_ns;
    return (first > second) - (first < second);
}

static bool make_room(const Cache *cache, uint64_t size)
{
    SCOPED_ARENA(scratch);
    LIST(CacheEntry) entries = {0};
    uint64_t total = size;
    FOR_EACH (name, directory_names(&scratch, cache->folder)) {
        const char *folder = path_join(&scratch, cache->folder, *name);
        if (!directory_has_mark(folder, cache->kind))
            continue;
        CacheEntry entry = {*name, file_stamp(path_join(&scratch, folder, MARK_FILE)).modified_ns,
                            tree_bytes(folder)};
        *LIST_ADD(&scratch, &entries) = entry;
        total += entry.bytes;
    }
    LIST_SORT(entries, compare_last_use);
    FOR_EACH (entry, entries)
        if (total > cache->most_bytes && cache_remove(cache, entry->name))
            total -= entry->bytes;
    struct statvfs disk;
    return total <= cache->most_bytes && statvfs(cache->folder, &disk) == 0 &&
           size <= (uint64_t)disk.f_bavail * disk.f_frsize / 2;
}

const char *cache_add(Arena *arena, const Cache *cache, const char *name, uint64_t size,
                      bool (*fill)(const void *context, const char *folder), const void *context)
{
    SCOPED_ARENA(scratch);
    AUTO_REMOVE const char *temporary = NULL;
    AUTO_CLOSE int claim = -1;
    const char *folder = path_join(arena, cache->folder, name);
    if (size > cache->most_bytes || path_exists(folder) ||
        !(is_directory(cache->folder) || make_directories(cache->folder, 0700, IGNORED_ERROR)) ||
        !make_room(cache, size) ||
        !make_temporary_directory(&scratch, cache->folder, &temporary, IGNORED_ERROR))
        return NULL;
    const char *whole = path_join(&scratch, temporary, name);
    return make_new_directory(whole, 0700, IGNORED_ERROR) &&
                   directory_claim(whole, cache->kind, &claim, IGNORED_ERROR) &&
                   fill(context, whole) && move_path(whole, folder, MOVE_TO_NEW_NAME, IGNORED_ERROR)
               ? folder
               : NULL;
}
