#include "bisect/part_search.h"

#include "bisect/part_items.h"

#include <string.h>

static Words words_after(const PartSearch *search, Removal removal)
{
    Arena *arena = search->trials->arena;
    SplitCommand rest = split_command_copy(arena, &search->command);
    rest.parts.items[removal.index] = removal.part;
    return split_command_words(arena, &rest);
}

static Removal removal_of_part(const PartSearch *search, size_t index)
{
    Removal removal = {index, search->command.parts.items[index]};
    removal.part.dropped = true;
    return removal;
}

static Removal removal_of_item(const PartSearch *search, const bool *items, size_t count,
                               size_t item)
{
    Arena *arena = search->trials->arena;
    bool *rest = arena_copy(arena, items, count);
    rest[item] = false;
    return (Removal){(size_t)(search->list - search->command.parts.items),
                     part_with_items(arena, search->list, rest)};
}

Outcome try_without_part(const PartSearch *search, size_t index)
{
    return trials_try(search->trials, words_after(search, removal_of_part(search, index)));
}

void blame_whole_part(PartSearch *search, size_t index)
{
    Arena *arena = search->trials->arena;
    Removal removal = removal_of_part(search, index);
    if (!search->blamed.count)
        search->from_whole = removal;
    *LIST_ADD(arena, &search->from_smallest) = removal;
    words_add(arena, &search->blamed, part_text(arena, &removal.part));
}

static Outcome try_items(void *context, const bool *chosen)
{
    PartSearch *search = context;
    Removal removal = {(size_t)(search->list - search->command.parts.items),
                       part_with_items(search->trials->arena, search->list, chosen)};
    return trials_try(search->trials, words_after(search, removal));
}

/* If the app cannot do without the option, the last item left cannot be taken away. It is then
 * taken from the whole list, which must stay in the failing command for the comparison. */
static void blame_within_whole_list(PartSearch *search, Reduction *items, const bool *all,
                                    size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!items->kept[i] ||
            trials_try(search->trials,
                       words_after(search, removal_of_item(search, all, count, i))) != OUTCOME_GOOD)
            continue;
        items->to_blame[i] = true;
        memcpy(items->kept, all, count);
        return;
    }
}

/* Reduces a part whose value is a list. Returns false if no single item is to blame. */
static bool blame_items(PartSearch *search, size_t index, bool part_is_to_blame)
{
    Arena *arena = search->trials->arena;
    CommandPart *part = search->list = &search->command.parts.items[index];
    size_t count = part_items(arena, part).count, removals = search->from_smallest.count;
    if (count < 2)
        return false;
    const bool *all = memset(arena_alloc(arena, count), true, count);
    Reduction items = reduce(arena, count, try_items, search);
    if (!part_is_to_blame && !memchr(items.to_blame, true, count))
        blame_within_whole_list(search, &items, all, count);
    for (size_t i = 0; i < count; i++) {
        if (!items.to_blame[i])
            continue;
        *LIST_ADD(arena, &search->from_smallest) = removal_of_item(search, items.kept, count, i);
        search->from_whole = removal_of_item(search, all, count, i);
    }
    if (search->from_smallest.count == removals)
        return false;
    CommandPart blamed = part_with_items(arena, part, items.to_blame);
    words_add(arena, &search->blamed, part_text(arena, &blamed));
    *part = part_with_items(arena, part, items.kept);
    return true;
}

static void choose_parts(PartSearch *search, const bool *chosen)
{
    FOR_EACH (part, search->command.parts)
        if (!part->is_pinned)
            part->dropped = !*chosen++;
}

static Outcome try_parts(void *context, const bool *chosen)
{
    PartSearch *search = context;
    choose_parts(search, chosen);
    return trials_try_split(search->trials, &search->command);
}

void reduce_parts(PartSearch *search)
{
    size_t count = 0;
    FOR_EACH (part, search->command.parts)
        count += !part->is_pinned;
    Reduction reduction = reduce(search->trials->arena, count, try_parts, search);
    choose_parts(search, reduction.kept);
    const bool *to_blame = reduction.to_blame;
    for (size_t i = 0; i < search->command.parts.count; i++) {
        const CommandPart *part = &search->command.parts.items[i];
        if (part->is_pinned)
            continue;
        bool is_to_blame = *to_blame++;
        if (!part->dropped && !blame_items(search, i, is_to_blame) && is_to_blame)
            blame_whole_part(search, i);
    }
}

Claim claim_of_parts(const PartSearch *search)
{
    Arena *arena = search->trials->arena;
    Claim claim = {.failing = split_command_words(arena, &search->command)};
    FOR_EACH (removal, search->from_smallest)
        *LIST_ADD(arena, &claim.working) = words_after(search, *removal);
    return claim;
}
