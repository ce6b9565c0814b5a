#include "watch/file_progress.h"

#include "base/file.h"

#include <ctype.h>
#include <search.h>
#include <string.h>

enum { LOOK_BYTES = 4096 };

typedef struct {
    const char *path;
    FileStamp stamp;
} Seen;

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const Seen *)a)->path, ((const Seen *)b)->path);
}

static Seen *seen_file(FileProgress *progress, const char *path)
{
    Seen **found = tfind(&(Seen){.path = path}, &progress->files, compare_paths);
    if (found)
        return *found;
    Seen *seen = arena_alloc(progress->arena, sizeof *seen);
    seen->path = text_copy(progress->arena, path);
    tsearch(seen, &progress->files, compare_paths);
    return seen;
}

static uint64_t hash_more(uint64_t hash, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001B3U + 1;
    return hash;
}

/* A time of day never makes a line new. */
static uint64_t line_hash(const char *line, bool ignore_numbers)
{
    uint64_t hash = 0;
    while (*line) {
        size_t length = isdigit((unsigned char)*line) ? strspn(line, "0123456789:.") : 0;
        bool skipped = length && (ignore_numbers || memchr(line, ':', length - 1));
        length += !length;
        if (!skipped)
            hash = hash_more(hash, line, length);
        line += length;
    }
    return hash;
}

static bool is_new(FileProgress *progress, uint64_t hash)
{
    FOR_EACH_ROW (known, progress->recent)
        if (*known == hash)
            return false;
    progress->recent[progress->remembered++ % COUNT_OF(progress->recent)] = hash;
    return true;
}

static bool look_at_addition(FileProgress *progress, const char *path, int64_t from, int64_t to)
{
    SCOPED_ARENA(scratch);
    int64_t start = to - from > LOOK_BYTES ? to - LOOK_BYTES : from;
    /* One byte more tells whether the first line is whole. */
    Buffer added =
        file_part(&scratch, path, start - (start > 0), (size_t)(to - start + (start > 0)));
    if (strlen(added.items) < added.count)
        return true; /* data, not a log */
    progress->saw_finish_line |= strstr(added.items, "called boinc_finish") != NULL;
    char *first = start > 0 ? strchr(added.items, '\n') : added.items;
    char *last = strrchr(added.items, '\n');
    if (!first || !last || (start > 0 && first == last))
        return true; /* no whole line to compare, as with a row of dots */
    *last = '\0';
    Words lines = text_split(&scratch, first, "\n");
    bool any_new = false;
    FOR_EACH (line, lines)
        any_new |= is_new(progress, line_hash(*line, progress->ignore_numbers));
    return any_new;
}

static bool look_at_rewrite(FileProgress *progress, const char *path, int64_t size)
{
    if (size > LOOK_BYTES)
        return true;
    SCOPED_ARENA(scratch);
    Buffer content = file_part(&scratch, path, 0, LOOK_BYTES);
    return is_new(progress, hash_more(0, content.items, content.count));
}

bool file_progress_look(FileProgress *progress, const char *path, bool is_output)
{
    FileStamp now = file_stamp(path);
    if (!now.size)
        return false;
    Seen *seen = seen_file(progress, path);
    FileStamp before = seen->stamp;
    seen->stamp = now;
    if (same_stamp(before, now))
        return false;
    if (is_output && now.size > before.size)
        return true;
    bool appended = now.size > before.size && (now.inode == before.inode || !before.inode);
    return appended ? look_at_addition(progress, path, before.size, now.size)
                    : look_at_rewrite(progress, path, now.size);
}

void file_progress_release(FileProgress *progress)
{
    tdestroy(progress->files, leave_to_arena);
    progress->files = NULL;
}
