/* The exact method. It streams, so results of any size need neither memory nor a temporary file. */
#include "base/copy.h"
#include "base/lines.h"
#include "compare/methods.h"

#include <math.h>
#include <string.h>

typedef struct {
    char bytes[CHUNK_BYTES + 1];
    size_t size;
} Chunk;

static const char *around(Arena *arena, const Chunk *chunk, size_t offset)
{
    size_t start = offset, end = offset;
    if (offset >= chunk->size)
        return "the end of the file";
    while (start && offset - start < 40 && chunk->bytes[start - 1] != '\n')
        start--;
    while (end < chunk->size && end - offset < 40 && chunk->bytes[end] != '\n')
        end++;
    if (start == end || memchr(chunk->bytes + start, '\0', end - start))
        return text_format(arena, "0x%02x", (unsigned char)chunk->bytes[offset]);
    return text_format(arena, "\"%.*s\"", (int)(end - start), chunk->bytes + start);
}

static void note_first_difference(const Comparer *comparer, int64_t before, const Chunk chunks[2])
{
    SCOPED_ARENA(scratch);
    size_t at = 0;
    while (at < chunks[0].size && at < chunks[1].size && chunks[0].bytes[at] == chunks[1].bytes[at])
        at++;
    const char *where = text_format(&scratch, "the first difference, at byte %lld,",
                                    (long long)before + (long long)at + 1);
    note_difference(comparer, (Difference){where, around(&scratch, &chunks[0], at),
                                           around(&scratch, &chunks[1], at), .size = INFINITY});
}

static void look_for_nan(void *found, const char *line)
{
    ValueReader reader = {.rest = line};
    if (!strpbrk(line, "nN#"))
        return;
    for (Value value; !*(bool *)found && (value = next_value(&reader)).text;)
        *(bool *)found = is_nan(value);
}

static bool may_hold_nan(Chunk *chunk)
{
    chunk->bytes[chunk->size] = '\0';
    if (strcasestr(chunk->bytes, "nan") || strstr(chunk->bytes, ".#"))
        return true;
    /* The word may go on in the next chunk. */
    const char *end = chunk->bytes + chunk->size;
    return chunk->size == CHUNK_BYTES &&
           (strchr("nN#", end[-1]) || strchr("nN", end[-2]) || end[-1] == '.');
}

static bool compare_streams(const Comparer *comparer, Stream streams[2], Error *error)
{
    Chunk chunks[2];
    bool is_text = true, is_suspect = false, has_nan = false;
    int64_t total = 0;
    do {
        for (int side = 0; side < 2; side++)
            if (!stream_read(&streams[side], chunks[side].bytes, &chunks[side].size, error))
                return false;
        if (chunks[0].size != chunks[1].size ||
            memcmp(chunks[0].bytes, chunks[1].bytes, chunks[0].size) != 0) {
            note_first_difference(comparer, total, chunks);
            return true;
        }
        is_text = is_text && !memchr(chunks[0].bytes, '\0', chunks[0].size);
        is_suspect = is_text && (is_suspect || may_hold_nan(&chunks[0]));
        total += (int64_t)chunks[0].size;
        if (streams[0].gzip && streams[1].gzip && total > MOST_UNPACKED_BYTES)
            return unpacks_past_limit(streams[0].path, MOST_UNPACKED_BYTES, error);
    } while (chunks[0].size);
    comparer->result->compared += total > 0;
    if (is_suspect)
        for_each_line(streams[0].path, 0, look_for_nan, &has_nan);
    if (has_nan)
        note_nan_in_both(comparer, "a value", "NaN");
    return true;
}

void compare_bytes(const Comparer *comparer, const char *expected, const char *actual)
{
    SCOPED_STREAM(ours, expected);
    SCOPED_STREAM(theirs, actual);
    Error error;
    if (!stream_open_unpacked(&ours, &error) || !stream_open_unpacked(&theirs, &error) ||
        !compare_streams(comparer, (Stream[]){ours, theirs}, &error))
        comparer->result->problem = text_copy(comparer->arena, error.text);
}
