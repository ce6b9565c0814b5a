#include "snapshot/fixed_text/declarations.h"

/* ---- Translating pointers ---- */

typedef struct {
    uint64_t from, size, to;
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
        moves[i] = (Move){buffers[i].address, buffers[i].size, buffers[i].place};
        moves_back[i] = (Move){buffers[i].place, buffers[i].size, buffers[i].address};
        if (buffers[i].place != buffers[i].address)
            move_count = count;
    }
    qsort(moves, count, sizeof *moves, compare_moves);
    qsort(moves_back, count, sizeof *moves, compare_moves);
}

/* A pointer may lead to the end of a buffer. */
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
    uint64_t offset = word - table[low].from;
    return offset <= table[low].size ? table[low].to + offset : word;
}

/* Nothing says which words are pointers, so each that looks like one is taken for one. */
void translate_pointers(unsigned char *bytes, size_t size)
{
    if (!move_count)
        return;
    const Move *last = &moves[move_count - 1];
    uint64_t lowest = moves[0].from, extent = last->from + last->size - lowest;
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
