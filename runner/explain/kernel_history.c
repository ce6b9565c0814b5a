#include "explain/kernel_history.h"

#include <math.h>

/* Examining a launch takes seconds, and some kernels differ harmlessly in each launch. After this
 * many, a kernel is examined again only for a difference that is several times larger. */
enum { EXAMINED_AT_LEAST = 2, EXAMINED_AT_MOST = 6, SEVERAL_TIMES = 4 };

KernelHistory *history_of(Arena *arena, Index *histories, const Walk *walk)
{
    const char *kernel = walk_kernel(walk) ? walk_kernel(walk) : "";
    KernelHistory *history = (KernelHistory *)index_find(histories, kernel);
    if (!history) {
        history = arena_alloc(arena, sizeof *history);
        index_add(arena, histories, text_copy(arena, kernel), history);
    }
    return history;
}

bool is_worth_examining(KernelHistory *history, const ValueDifference *difference)
{
    bool is_larger = (double)difference->differing > SEVERAL_TIMES * history->most_differing ||
                     difference->most_relative > SEVERAL_TIMES * history->most_relative;
    if (history->examined >= (is_larger ? EXAMINED_AT_MOST : EXAMINED_AT_LEAST))
        return false;
    history->examined++;
    history->most_differing = fmax(history->most_differing, (double)difference->differing);
    history->most_relative = fmax(history->most_relative, difference->most_relative);
    return true;
}

LastLaunches last_launches_before_read(Inquiry *inquiry, const FreePlay *play)
{
    SCOPED_ARENA(scratch);
    Arena *arena = inquiry->arena;
    LastLaunches last = {.read = first_differing_read(inquiry, play)};
    Walk walk = walk_begin(&scratch, inquiry->recording);
    while (walk_next(&walk) && walk.entry->number < last.read) {
        const char *kernel = walk_kernel(&walk);
        EntryNumber *entry = kernel ? (EntryNumber *)index_find(&last.entries, kernel) : NULL;
        if (kernel && !entry) {
            entry = arena_alloc(arena, sizeof *entry);
            index_add(arena, &last.entries, text_copy(arena, kernel), entry);
        }
        if (entry)
            *entry = walk.entry->number;
    }
    return last;
}

bool is_last_before_read(const LastLaunches *last, const Walk *walk)
{
    const EntryNumber *entry = index_find(&last->entries, walk_kernel(walk));
    return entry && *entry == walk->entry->number;
}

Conclusion conclusion_at(Arena *arena, const Walk *walk, FaultKind kind)
{
    const char *kernel = walk_kernel_title(walk);
    return (Conclusion){.kind = kind,
                        .launch = kernel ? walk->entry->launch : 0,
                        .kernel = kernel ? text_copy(arena, kernel) : NULL};
}
