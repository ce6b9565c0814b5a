#include "snapshot/end_pointers.h"

#include <string.h>

/* Each choice among the parameters costs a player. With more of them, all stay in doubt. */
enum { MOST_TRIED_POINTERS = 4, WORD_BYTES = sizeof(uint64_t), CHOOSABLE_WORDS = 64 };

typedef struct {
    const BufferState *first, *second;
    size_t word; /* A parameter's pointer is this word of all the parameters. */
} Border;

typedef LIST(Border) Borders;

typedef struct {
    size_t word;
    uint64_t value;
} ParameterWord;

typedef LIST(ParameterWord) ParameterWords;

static bool is_inside(const BufferState *buffer, uint64_t address)
{
    return address - buffer->address < buffer->size;
}

static int compare_starts(const void *a, const void *b)
{
    uint64_t first = ((const Border *)a)->second->address,
             second = ((const Border *)b)->second->address;
    return (first > second) - (first < second);
}

static Borders all_borders(Arena *arena, const Snapshot *snapshot)
{
    Borders starts = {0}, borders = {0};
    FOR_EACH (buffer, snapshot->buffers)
        if (!buffer->module)
            *LIST_ADD(arena, &starts) = (Border){.second = buffer};
    LIST_SORT(starts, compare_starts);
    for (size_t i = 1; i < starts.count; i++) {
        Border border = {.first = starts.items[i - 1].second, .second = starts.items[i].second};
        if (border.first->address + border.first->size == border.second->address)
            *LIST_ADD(arena, &borders) = border;
    }
    return borders;
}

static const Border *border_at(Borders borders, uint64_t address)
{
    if (!borders.count || address < borders.items[0].second->address ||
        address > borders.items[borders.count - 1].second->address)
        return NULL;
    return bsearch(&(Border){.second = &(BufferState){.address = address}}, borders.items,
                   borders.count, sizeof(Border), compare_starts);
}

static uint64_t word_at(Bytes bytes, size_t at)
{
    uint64_t word = 0;
    if (at < bytes.size && bytes.size - at >= sizeof word)
        memcpy(&word, bytes.start + at, sizeof word);
    return word;
}

static void add_once(Arena *arena, ObjectIds *ids, ObjectId id)
{
    FOR_EACH (known, *ids)
        if (*known == id)
            return;
    *LIST_ADD(arena, ids) = id;
}

static void doubt(Arena *arena, const Border *border, SnapshotRun *run)
{
    add_once(arena, &run->doubtful_buffers, border->first->id);
    add_once(arena, &run->doubtful_buffers, border->second->id);
}

/* Pointers in memory are too many to try. But one to an end mostly lies beside one to the start. */
static void doubt_pairs_in_memory(Arena *arena, const Snapshot *snapshot, Borders borders,
                                  SnapshotRun *run)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (patch, memory_used(&scratch, snapshot->before))
        for (size_t at = 0; at < patch->bytes.size; at += WORD_BYTES) {
            const Border *border = border_at(borders, word_at(patch->bytes, at));
            if (border &&
                ((at && is_inside(border->first, word_at(patch->bytes, at - WORD_BYTES))) ||
                 is_inside(border->first, word_at(patch->bytes, at + WORD_BYTES))))
                doubt(arena, border, run);
        }
}

static ParameterWords parameter_words(Arena *arena, const Snapshot *snapshot)
{
    ParameterWords words = {0};
    FOR_EACH (argument, snapshot->kernel.arguments)
        for (size_t at = -argument->offset % WORD_BYTES; at < argument->value.size;
             at += WORD_BYTES)
            *LIST_ADD(arena, &words) =
                (ParameterWord){(argument->offset + at) / WORD_BYTES, word_at(argument->value, at)};
    return words;
}

/* A launch that changes the second buffer needs a pointer to it. This spares all tries after the
 * commonest overrun, from one argument's buffer into the next one's. */
static Borders possible_ends(Arena *arena, Borders borders, ParameterWords words, Patches changes)
{
    Borders found = {0};
    FOR_EACH (word, words) {
        const Border *border = border_at(borders, word->value);
        if (!border)
            continue;
        size_t pointers = 0;
        FOR_EACH (other, words)
            pointers += is_inside(border->second, other->value);
        if (pointers > 1 || !patches_of_buffer(changes, border->second->id).count)
            *LIST_ADD(arena, &found) = (Border){border->first, border->second, word->word};
    }
    return found;
}

static bool gets_through(const SnapshotRun *run)
{
    return run->stop.ending == PLAY_OK && run->rounds.count;
}

static bool gives(const SnapshotRun *run, Patches outcome)
{
    return gets_through(run) && patches_equal(run->rounds.items[0], outcome);
}

/* `outcome` is NULL if the launch varies by itself, so that getting through must be enough. A try
 * that could not be made rules nothing out. */
static bool may_be_right_with(const MovedLaunch *launch, Borders ends, unsigned choice,
                              const Patches *outcome)
{
    SCOPED_ARENA(scratch);
    PlayerOptions options = *launch->options;
    for (size_t i = 0; i < ends.count; i++)
        if (choice >> i & 1)
            options.end_pointers |= (uint64_t)1 << ends.items[i].word;
    SnapshotRun run =
        snapshot_run(&scratch, launch->snapshot, launch->driver, &options, 1, 0, launch->folder);
    return run.stop.ending == PLAY_CANNOT || run.stop.ending == PLAY_INTERRUPTED ||
           (outcome ? gives(&run, *outcome) : gets_through(&run));
}

/* Gives a bit for each pointer that may be an end. */
static unsigned choose_ends(const MovedLaunch *launch, Borders ends, const Patches *outcome)
{
    for (unsigned choice = 1; choice < 1U << ends.count; choice++)
        if (may_be_right_with(launch, ends, choice, outcome))
            return choice;
    return 0;
}

/* A real overrun stays one however the pointers are read. A correct kernel gives, with the right
 * reading, just what it gives where the app had its buffers. */
static void try_parameters(Arena *arena, const MovedLaunch *launch, Borders borders,
                           SnapshotRun *run)
{
    SCOPED_ARENA(scratch);
    const Snapshot *snapshot = launch->snapshot;
    ParameterWords words = parameter_words(&scratch, snapshot);
    if (!possible_ends(&scratch, borders, words, snapshot->expected).count)
        return;
    PlayerDriver plain = *launch->driver;
    plain.launcher = (Words){0};
    PlayerOptions options = *launch->options;
    options.moves_buffers = false;
    options.guard_bytes = 0;
    SnapshotRun in_place = snapshot_run(&scratch, snapshot, &plain, &options, 2, 0, launch->folder);
    if (!gets_through(&in_place))
        return;
    const Patches *outcome = in_place.rounds.items;
    bool is_steady = patches_equal(*outcome, in_place.rounds.items[in_place.rounds.count - 1]);
    if (is_steady ? gives(run, *outcome) : gets_through(run))
        return;
    Borders ends = possible_ends(&scratch, borders, words, *outcome);
    bool can_try = ends.count <= MOST_TRIED_POINTERS &&
                   (!ends.count || ends.items[ends.count - 1].word < CHOOSABLE_WORDS);
    unsigned choice = can_try ? choose_ends(launch, ends, is_steady ? outcome : NULL) : 0;
    for (size_t i = 0; i < ends.count; i++)
        if (!can_try || choice >> i & 1)
            doubt(arena, &ends.items[i], run);
}

void doubt_end_pointers(Arena *arena, const MovedLaunch *launch, SnapshotRun *run)
{
    SCOPED_ARENA(scratch);
    const Snapshot *snapshot = launch->snapshot;
    PlayEnding ending = run->stop.ending;
    if (ending == PLAY_CANNOT || ending == PLAY_INTERRUPTED || (ending && !run->stop.entry) ||
        (snapshot->has_expected && gives(run, snapshot->expected)))
        return;
    Borders borders = all_borders(&scratch, snapshot);
    if (!borders.count)
        return;
    doubt_pairs_in_memory(arena, snapshot, borders, run);
    try_parameters(arena, launch, borders, run);
}
