#include "watch/file_progress.h"

#include "base/file.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { LOOK_BYTES = 4096, LARGEST_HASHED_BYTES = 1 << 20, MOST_HASHES = 4096, MOST_REGROWTHS = 1 };

typedef struct {
    const char *path;
    FileStamp stamp;
    int64_t largest;
    size_t head_length; /* It is 0 if the file has not been read. */
    uint64_t head_hash;
    bool has_shrunk;
    unsigned regrowths; /* They count from when the file was at its largest. */
} KnownFile;

static KnownFile *known_file(FileProgress *progress, const char *path)
{
    KnownFile *seen = (KnownFile *)index_find(&progress->files, path);
    if (seen)
        return seen;
    seen = arena_alloc(&progress->arena, sizeof *seen);
    seen->path = text_copy(&progress->arena, path);
    index_add(&progress->arena, &progress->files, seen->path, seen);
    return seen;
}

static uint64_t hash_more(uint64_t hash, const char *bytes, size_t length)
{
    return crc32_z(hash, (const Bytef *)bytes, length);
}

/* Times of day are left out, since a stuck app may log the same line with a new time. */
static uint64_t content_hash(const char *line)
{
    uint64_t hash = 0;
    while (*line) {
        size_t length = isdigit((unsigned char)*line) ? strspn(line, "0123456789:.") : 1;
        if (!memchr(line, ':', length - 1))
            hash = hash_more(hash, line, length);
        line += length;
    }
    return hash;
}

/* Any word with a digit in it is left out, since it may be a number in hexadecimal. */
static uint64_t wording_hash(const char *line)
{
    uint64_t hash = 0;
    while (*line) {
        size_t length = 0;
        bool has_digit = false;
        for (; isalnum((unsigned char)line[length]) || line[length] & 0x80; length++)
            has_digit |= isdigit((unsigned char)line[length]) != 0;
        if (!has_digit)
            hash = hash_more(hash, line, length);
        line += length + !length;
    }
    return hash;
}

/* A set that is full starts afresh, so that a long log cannot use up our memory. */
static bool is_new(SeenHashes *set, uint64_t hash)
{
    char name[sizeof "0123456789abcdef"];
    snprintf(name, sizeof name, "%" PRIx64, hash);
    if (set->index.count == MOST_HASHES) {
        arena_release(&set->arena);
        *set = (SeenHashes){0};
    }
    return !index_find(&set->index, name) &&
           index_add(&set->arena, &set->index, text_copy(&set->arena, name), set);
}

static FileChange look_at_addition(FileProgress *progress, const char *path, int64_t from,
                                   int64_t to)
{
    SCOPED_ARENA(scratch);
    int64_t start = to - from > LOOK_BYTES ? to - LOOK_BYTES : from;
    /* We read one byte before the start, since it tells whether the first line is whole. */
    Buffer added =
        file_part(&scratch, path, start - (start > 0), (size_t)(to - start + (start > 0)));
    if (strlen(added.items) < added.count)
        return FILE_NEW_CONTENT; /* A NUL byte shows that this is data and not a log. */
    progress->saw_finish_line |=
        progress->finish_line && strstr(added.items, progress->finish_line);
    char *first = start > 0 ? strchr(added.items, '\n') : added.items;
    char *last = strrchr(added.items, '\n');
    if (!first || !last || (start > 0 && first == last))
        return FILE_NEW_CONTENT; /* There is no whole line to compare, as with a row of dots. */
    *last = '\0';
    Words lines = text_split(&scratch, first, "\n");
    FileChange change = FILE_UNCHANGED;
    FOR_EACH (line, lines) {
        if (!is_new(&progress->contents, content_hash(*line)))
            continue;
        change |=
            is_new(&progress->wordings, wording_hash(*line)) ? FILE_NEW_WORK : FILE_NEW_NUMBERS;
    }
    return change;
}

static FileChange look_at_rewrite(FileProgress *progress, const KnownFile *seen)
{
    if (seen->stamp.size > LARGEST_HASHED_BYTES)
        return FILE_NEW_CONTENT;
    SCOPED_ARENA(scratch);
    Buffer content = file_part(&scratch, seen->path, 0, LARGEST_HASHED_BYTES);
    uint64_t hash =
        hash_more(hash_more(0, seen->path, strlen(seen->path)), content.items, content.count);
    return is_new(&progress->contents, hash) ? FILE_NEW_CONTENT : FILE_OLD_CONTENT;
}

/* A file that was rewritten may be longer too, like one that was appended to. However, it seldom
 * begins with the same bytes as before. */
static bool begins_as_before(KnownFile *seen)
{
    SCOPED_ARENA(scratch);
    Buffer head = file_part(&scratch, seen->path, 0, LOOK_BYTES);
    bool same = head.count >= seen->head_length &&
                hash_more(0, head.items, seen->head_length) == seen->head_hash;
    seen->head_length = head.count;
    seen->head_hash = hash_more(0, head.items, head.count);
    return same;
}

static FileChange look_at_output(FileProgress *progress, KnownFile *seen, int64_t size_before,
                                 bool was_appended)
{
    int64_t size = seen->stamp.size;
    if (size > seen->largest) {
        seen->largest = size;
        seen->regrowths = seen->has_shrunk = false;
        return FILE_NEW_WORK;
    }
    seen->regrowths += was_appended && seen->has_shrunk;
    seen->has_shrunk = size < size_before || (seen->has_shrunk && !was_appended);
    return seen->regrowths > MOST_REGROWTHS ? FILE_REGROWN : look_at_rewrite(progress, seen);
}

void file_progress_note(FileProgress *progress, const char *path)
{
    FileStamp now = file_stamp(path);
    if (now.size)
        known_file(progress, path)->stamp = now;
}

FileChange file_progress_look(FileProgress *progress, const char *path, bool is_output)
{
    FileStamp now = file_stamp(path);
    if (!now.size)
        return FILE_UNCHANGED;
    KnownFile *seen = known_file(progress, path);
    FileStamp before = seen->stamp;
    seen->stamp = now;
    if (same_stamp(before, now))
        return FILE_UNCHANGED;
    bool has_grown = begins_as_before(seen) && now.size > before.size;
    if (is_output)
        return look_at_output(progress, seen, before.size, has_grown);
    return has_grown && (now.inode == before.inode || !before.inode)
               ? look_at_addition(progress, path, before.size, now.size)
               : look_at_rewrite(progress, seen);
}

void file_progress_release(FileProgress *progress)
{
    arena_release(&progress->arena);
    arena_release(&progress->contents.arena);
    arena_release(&progress->wordings.arena);
    *progress = (FileProgress){.finish_line = progress->finish_line};
}
