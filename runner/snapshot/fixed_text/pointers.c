#include "snapshot/fixed_text/declarations.h"

/* ---- Translating pointers ---- */

/* A pointer may lie this far outside what it belongs to, as when an array counts from 1. */
enum { BUFFER_REACH = 64 << 10, VARIABLE_REACH = 256, ELEMENT_BYTES = 64 };

typedef struct {
    uint64_t from, size, to, reach;
} Move;

/* Both are sorted by `from`. The first lead from the app's addresses to this program's. */
static Move *moves, *moves_back;
static size_t move_count;

static int compare_moves(const void *a, const void *b)
{
    uint64_t first = ((const Move *)a)->from, second = ((const Move *)b)->from;
    return (first > second) - (first < second);
}

/* A buffer that has not moved is listed too, since it may begin just where a moved one ends. */
void note_places(void)
{
    size_t count = 0;
    while (buffers[count].name)
        count++;
    moves = allocate(count * sizeof *moves);
    moves_back = allocate(count * sizeof *moves);
    for (size_t i = 0; i < count; i++) {
        uint64_t reach = buffers[i].module ? VARIABLE_REACH : settings.is_apart ? BUFFER_REACH : 0;
        moves[i] = (Move){buffers[i].address, buffers[i].size, buffers[i].place, reach};
        moves_back[i] = (Move){buffers[i].place, buffers[i].size, buffers[i].address, reach};
        if (buffers[i].place != buffers[i].address)
            move_count = count;
    }
    qsort(moves, count, sizeof *moves, compare_moves);
    qsort(moves_back, count, sizeof *moves, compare_moves);
}

static uint64_t distance(const Move *move, uint64_t word)
{
    if (word < move->from)
        return move->from - word;
    return word - move->from < move->size ? 0 : word - move->from - move->size;
}

/* A word moves with the nearest buffer, or with one whose element 0 it may point to. */
static uint64_t moved(const Move *table, uint64_t word)
{
    size_t low = 0, high = move_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (table[middle].from <= word)
            low = middle;
        else
            high = middle;
    }
    const Move *move = &table[low];
    uint64_t beyond = distance(move, word);
    uint64_t ahead =
        high < move_count && word >= move->from ? distance(&table[high], word) : UINT64_MAX;
    if (beyond && (ahead <= ELEMENT_BYTES || ahead <= beyond))
        move = &table[high];
    return distance(move, word) <= move->reach ? word - move->from + move->to : word;
}

/* Nothing says which words are pointers, so each that looks like one is taken for one. */
void translate_pointers(unsigned char *bytes, size_t size)
{
    if (!move_count)
        return;
    const Move *last = &moves[move_count - 1];
    uint64_t lowest = moves[0].from - BUFFER_REACH;
    uint64_t extent = last->from + last->size + BUFFER_REACH - lowest;
    uint64_t *word = (void *)bytes;
    for (const uint64_t *end = word + size / sizeof *word; word < end; word++)
        if (*word - lowest <= extent)
            *word = moved(moves, *word);
}

/* A word that is as expected is left alone, whatever it looks like. */
void translate_back(unsigned char *bytes, const unsigned char *expected, size_t size)
{
    uint64_t *words = (void *)bytes;
    for (size_t i = 0; move_count && i < size / sizeof *words; i++)
        if (memcmp(&words[i], expected + i * sizeof *words, sizeof *words) != 0)
            words[i] = moved(moves_back, words[i]);
}
