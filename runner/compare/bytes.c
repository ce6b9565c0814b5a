/* Implements the exact method. It reads both files as streams, so results of any size need neither
 * memory nor a temporary file. */
#include "base/copy.h"
#include "base/lines.h"
#include "compare/methods.h"

#include <math.h>
#include <string.h>

typedef struct {
    char bytes[CHUNK_BYTES + 1];
    size_t size;
} Chunk;

static const char *text_around(Arena *arena, const Chunk *chunk, size_t offset)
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
    note_difference(comparer,
                    (Difference){where, text_around(&scratch, &chunks[0], at),
                                 text_around(&scratch, &chunks[1], at), .size = INFINITY});
}

static bool file_has_nan(const char *path)
{
    SCOPED_LINES(lines, path, 0);
    FOR_EACH_LINE (line, lines) {
        ValueReader reader = {.rest = strpbrk(line, "nN#") ? line : ""};
        for (Value value; (value = next_value(&reader)).text;)
            if (is_nan(value))
                return true;
    }
    return false;
}

/* This quick test saves most results from being read a second time, value by value. */
static bool chunk_may_have_nan(Chunk *chunk)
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
    bool is_text = true, may_have_nan = false;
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
        may_have_nan = is_text && (may_have_nan || chunk_may_have_nan(&chunks[0]));
        total += (int64_t)chunks[0].size;
        if (streams[0].gzip && streams[1].gzip && total > MOST_UNPACKED_BYTES)
            return unpacks_past_limit(streams[0].path, MOST_UNPACKED_BYTES, error);
    } while (chunks[0].size);
    comparer->result->compared += total > 0;
    if (may_have_nan && file_has_nan(streams[0].path))
        note_nan_in_both(comparer, "a value", "NaN");
    return true;
}

void compare_bytes(const Comparer *comparer, const char *expected, const char *actual)
{
    SCOPED_STREAM(expected_stream, expected);
    SCOPED_STREAM(actual_stream, actual);
    Error error;
    if (!stream_open_unpacked(&expected_stream, &error) ||
        !stream_open_unpacked(&actual_stream, &error) ||
        !compare_streams(comparer, (Stream[]){expected_stream, actual_stream}, &error))
        comparer->result->problem = text_copy(comparer->arena, error.text);
}
