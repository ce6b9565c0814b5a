/* Searches among the parts of a command: the tool, its options, variables and extra arguments. */
#include "bisect/finding.h"

#include <string.h>

/* Putting `part` at `index` of a command takes one blamed part, or one item of it, away. */
typedef struct {
    size_t index;
    CommandPart part;
} Removal;

typedef struct {
    Trials *trials;
    SplitCommand command;
    size_t first;      /* The parts before this one are always kept. */
    CommandPart *list; /* The search is reducing the items of this part. */
    Words blamed;
    Removal from_whole; /* This turns the user's whole command into the fullest working one. */
    LIST(Removal) from_smallest; /* Each makes the smallest failing command work. */
} Search;

static Outcome try_command(Trials *trials, const SplitCommand *command)
{
    return trials_try(trials, split_command_words(trials->arena, command));
}

static void choose_parts(Search *search, const bool *chosen)
{
    for (size_t i = search->first; i < search->command.parts.count; i++)
        search->command.parts.items[i].dropped = !chosen[i - search->first];
}

static Outcome try_parts(void *context, const bool *chosen)
{
    Search *search = context;
    choose_parts(search, chosen);
    return try_command(search->trials, &search->command);
}

static Outcome try_items(void *context, const bool *chosen)
{
    Search *search = context;
    CommandPart whole = *search->list;
    *search->list = part_with_items(search->trials->arena, &whole, chosen);
    Outcome outcome = try_command(search->trials, &search->command);
    *search->list = whole;
    return outcome;
}

/* Reduces a part whose value is a list to the items that the failure needs. */
static void reduce_items(Search *search, size_t index, size_t count)
{
    Arena *arena = search->trials->arena;
    CommandPart *part = search->list = &search->command.parts.items[index];
    Reduction items = reduce(arena, count, try_items, search);
    for (size_t i = 0; i < count; i++) {
        if (!items.to_blame[i])
            continue;
        bool *kept = arena_copy(arena, items.kept, count);
        bool *all = memset(arena_alloc(arena, count), true, count);
        kept[i] = all[i] = false;
        *LIST_ADD(arena, &search->from_smallest) =
            (Removal){index, part_with_items(arena, part, kept)};
        search->from_whole = (Removal){index, part_with_items(arena, part, all)};
    }
    *part = part_with_items(arena, part, items.kept);
}

static void blame(Search *search, size_t index)
{
    Arena *arena = search->trials->arena;
    const CommandPart *part = &search->command.parts.items[index];
    size_t count = part_items(arena, part).count, removals = search->from_smallest.count;
    Removal whole_part = {index, *part};
    whole_part.part.dropped = true;
    if (count > 1)
        reduce_items(search, index, count);
    /* If no single item is to blame, the part as a whole is. */
    if (search->from_smallest.count == removals)
        *LIST_ADD(arena, &search->from_smallest) = search->from_whole = whole_part;
    words_add(arena, &search->blamed, part_text(arena, part));
}

/* Leaves in `search->command` only what the failure needs. */
static void reduce_parts(Search *search)
{
    size_t count = search->command.parts.count - search->first;
    Reduction reduction = reduce(search->trials->arena, count, try_parts, search);
    choose_parts(search, reduction.kept);
    for (size_t i = 0; i < count; i++)
        if (reduction.to_blame[i])
            blame(search, search->first + i);
}

static Claim claim_of(const Search *search)
{
    Arena *arena = search->trials->arena;
    Claim claim = {.failing = split_command_words(arena, &search->command)};
    FOR_EACH (removal, search->from_smallest) {
        SplitCommand rest = split_command_copy(arena, &search->command);
        rest.parts.items[removal->index] = removal->part;
        *LIST_ADD(arena, &claim.working) = split_command_words(arena, &rest);
    }
    if (!claim.working.count && search->command.has_tool) {
        SplitCommand no_tool = split_command_without(arena, &search->command, PART_TOOL_OPTION);
        *LIST_ADD(arena, &claim.working) = split_command_words(arena, &no_tool);
    }
    return claim;
}

/* Drops the tool and all --env options, or else only the tool, if it still fails without them. */
static SplitCommand drop_unneeded_groups(Trials *trials, const SplitCommand *command)
{
    SplitCommand no_tool = split_command_without(trials->arena, command, PART_TOOL_OPTION);
    SplitCommand app_alone = split_command_without(trials->arena, &no_tool, PART_VARIABLE);
    if (try_command(trials, &app_alone) == OUTCOME_BAD)
        return app_alone;
    return try_command(trials, &no_tool) == OUTCOME_BAD
               ? no_tool
               : split_command_copy(trials->arena, command);
}

/* Finds out whether the variables that the tool set cause the failure without the tool. */
static void reduce_injections(Trials *trials, const SplitCommand *smallest, Finding *finding,
                              Claim *claim)
{
    if (try_command(trials, smallest) != OUTCOME_BAD || !trials->latest.injected.count)
        return;
    Search search = {.trials = trials,
                     .command = split_command_without(trials->arena, smallest, PART_TOOL_OPTION)};
    search.first = search.command.parts.count;
    split_command_add_variables(trials->arena, &search.command, trials->latest.injected);
    if (try_command(trials, &search.command) != OUTCOME_BAD)
        return;
    reduce_parts(&search);
    finding->injected = search.blamed;
    *claim = claim_of(&search);
    finding->failing_without_tool = claim->failing;
}

static void name_culprit(Arena *arena, const Search *search, Finding *finding)
{
    bool has_tool = search->command.has_tool;
    finding->failing = split_command_words(arena, &search->command);
    finding->culprit = search->blamed.count ? search->blamed : finding->injected;
    if (search->blamed.count) {
        finding->reason = search->blamed.count > 1 ? "It fails only with all of these together."
                                                   : "It fails with this and not without it.";
    } else if (finding->injected.count) {
        finding->reason =
            "No option is to blame, but what the tool puts into the app's environment.";
    } else {
        words_add(arena, &finding->culprit, has_tool ? "tool" : "app");
        finding->reason =
            has_tool ? "It fails under this tool whatever its options, and not without it."
                     : "The app fails by itself, with no tool, variable or extra argument.";
    }
}

/* `whole` may have groups that `searched` lacks, so the blamed part is found by its text. */
static Words fullest_command(Arena *arena, const SplitCommand *whole, const SplitCommand *searched,
                             const Search *search)
{
    SplitCommand fullest = search->blamed.count
                               ? split_command_copy(arena, whole)
                               : split_command_without(arena, whole, PART_TOOL_OPTION);
    if (search->blamed.count) {
        const CommandPart *blamed = &searched->parts.items[search->from_whole.index];
        FOR_EACH (part, fullest.parts)
            if (part->kind == blamed->kind &&
                text_equal(part_text(arena, part), part_text(arena, blamed)))
                *part = search->from_whole.part;
    }
    return split_command_words(arena, &fullest);
}

static void search_parts(Trials *trials, const void *context, Finding *finding, Claim *claim)
{
    const SplitCommand *command = context;
    Arena *arena = trials->arena;
    if (!confirm_failure(trials, split_command_words(arena, command), "The command", finding))
        return;
    SplitCommand searched = drop_unneeded_groups(trials, command);
    split_command_add_defaults(arena, &searched);
    const SplitCommand *whole = searched.has_tool ? &searched : command;

    Search search = {.trials = trials, .command = split_command_copy(arena, &searched)};
    reduce_parts(&search);
    if (search.command.has_tool)
        reduce_injections(trials, &search.command, finding, claim);
    name_culprit(arena, &search, finding);
    bool blames_injections = !search.blamed.count && finding->injected.count;
    if (!blames_injections)
        *claim = claim_of(&search);
    if (search.blamed.count || search.command.has_tool)
        claim->fullest = fullest_command(arena, whole, &searched, &search);
}

Finding bisect_parts(Trials *trials, const SplitCommand *command)
{
    return find_verified_culprit(trials, search_parts, command);
}
