#include "stress/loss.h"

#include "archive/archive.h"
#include "base/copy.h"
#include "base/file.h"
#include "base/index.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_TEXT_BYTES = 16 << 20 };

typedef struct {
    size_t count, first_number;
    const char *first;
} LineSet;

static void add_line(LineSet *set, const char *line, size_t number)
{
    if (!set->count++)
        *set = (LineSet){1, number, line};
}

Buffer result_beginning(Arena *arena, const char *path, size_t limit)
{
    SCOPED_STREAM(stream, path);
    Buffer text = {0};
    char *chunk = arena_alloc(arena, CHUNK_BYTES);
    size_t length;
    buffer_add(arena, &text, "", 0);
    if (!stream_open_unpacked(&stream, IGNORED_ERROR))
        return text;
    while (text.count < limit && stream_read(&stream, chunk, &length, IGNORED_ERROR) && length)
        buffer_add(arena, &text, chunk, length < limit - text.count ? length : limit - text.count);
    return text;
}

/* Gives no lines for a file that is not text. */
static Words lines_of(Arena *arena, const char *path)
{
    Buffer text = result_beginning(arena, path, LARGEST_TEXT_BYTES);
    Words lines = {0};
    if (!text.count || text.count == LARGEST_TEXT_BYTES || memchr(text.items, 0, text.count))
        return lines;
    for (char *rest = text.items; rest && *rest;)
        words_add(arena, &lines, strsep(&rest, "\n"));
    return lines;
}

typedef struct {
    LineSet lost, repeated, new;
} LineChanges;

static LineChanges line_changes(Arena *arena, Words expected, Words actual)
{
    LineChanges changes = {0};
    Index index = {0};
    long *unseen = arena_alloc(arena, (expected.count + 1) * sizeof *unseen);
    for (size_t i = 0; i < expected.count; i++) {
        index_add(arena, &index, expected.items[i], &unseen[i]);
        unseen[(const long *)index_find(&index, expected.items[i]) - unseen]++;
    }
    for (size_t i = 0; i < actual.count; i++) {
        const long *count = index_find(&index, actual.items[i]);
        if (!count || unseen[count - unseen]-- <= 0)
            add_line(count ? &changes.repeated : &changes.new, actual.items[i], i + 1);
    }
    for (size_t i = 0; i < expected.count; i++)
        if (unseen[(const long *)index_find(&index, expected.items[i]) - unseen]-- > 0)
            add_line(&changes.lost, expected.items[i], i + 1);
    return changes;
}

static void add_phrase(Arena *arena, Words *phrases, const char *verb, const LineSet *set)
{
    if (set->count)
        words_format(arena, phrases, "%s %zu line%s, from line %zu (\"%.60s\")", verb, set->count,
                     plural(set->count), set->first_number, set->first);
}

/* Where lines have changed, nothing tells a lost one from a changed one, so the rule speaks. */
const char *loss_sentence(Arena *arena, const Comparison *comparison, const char *expected,
                          const char *actual)
{
    SCOPED_ARENA(scratch);
    Words before = lines_of(&scratch, expected), after = lines_of(&scratch, actual), phrases = {0};
    LineChanges changes = line_changes(&scratch, before, after);
    int64_t wanted = file_stamp(expected).size, size = file_stamp(actual).size;
    if (!changes.new.count && (after.count || !size)) {
        add_phrase(arena, &phrases, "has lost", &changes.lost);
        add_phrase(arena, &phrases, "repeats", &changes.repeated);
    }
    if (phrases.count)
        return text_format(arena, "The result %s %s.", comparison->name,
                           words_join(arena, phrases, ", and "));
    const char *length = "";
    if (before.count && after.count && before.count != after.count)
        length = text_format(arena, " It has %zu lines instead of %zu.", after.count, before.count);
    else if (!before.count && wanted != size && !packing_of(expected))
        length =
            text_format(arena, " It has %" PRId64 " bytes instead of %" PRId64 ".", size, wanted);
    return text_format(arena, "The result is not the undisturbed one: %s.%s",
                       comparison_sentence(arena, comparison), length);
}
