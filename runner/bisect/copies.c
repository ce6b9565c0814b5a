#include "bisect/alternatives.h"

typedef struct {
    Trials *trials;
    const SplitCommand *command;
} CopySearch;

static void add_copy(Arena *arena, SplitCommand *command, const LinkedFile *file)
{
    split_command_add_run_option(arena, command, "--input",
                                 text_format(arena, "%s=%s,copy", file->name, file->path));
}

static Words with_chosen_copies(Arena *arena, const SplitCommand *command, const bool *chosen)
{
    SplitCommand changed = split_command_copy(arena, command);
    FOR_EACH (file, command->links)
        if (*chosen++)
            add_copy(arena, &changed, file);
    return split_command_words(arena, &changed);
}

static Words with_all_inputs_copied(Arena *arena, const SplitCommand *command, bool app_files_too)
{
    SplitCommand changed = split_command_copy(arena, command);
    split_command_add_run_option(arena, &changed, "--copy-inputs", NULL);
    FOR_EACH (file, command->links)
        if (app_files_too && !file->is_input)
            add_copy(arena, &changed, file);
    return split_command_words(arena, &changed);
}

/* The search is for the fewest copies that make it work, so here a good trial is the one sought. */
static Outcome try_copies(void *context, const bool *chosen)
{
    const CopySearch *search = context;
    Words words = with_chosen_copies(search->trials->arena, search->command, chosen);
    return trials_try(search->trials, words) == OUTCOME_GOOD ? OUTCOME_BAD : OUTCOME_GOOD;
}

static void blame_one_link(Arena *arena, const LinkedFile *file, Finding *finding)
{
    words_format(arena, &finding->culprit, "link %s", file->name);
    finding->reason = text_format(
        arena,
        "It fails when \"%s\" in the slot is a link, and works when it is a copy, so a program "
        "probably reads the link's text as data. --input %s=PATH,copy gives a copy here, and "
        "<copy_file/> in the task does so under the client.",
        file->name, file->name);
}

bool blame_links(Trials *trials, const SplitCommand *smallest, const SplitCommand *whole,
                 Finding *finding, Claim *claim)
{
    Arena *arena = trials->arena;
    Words all_copied = with_all_inputs_copied(arena, smallest, true);
    Outcome outcome = smallest->links.count ? trials_try(trials, all_copied) : OUTCOME_SKIP;
    if (outcome == OUTCOME_OTHER)
        words_format(arena, &finding->notes,
                     "With copies in place of the task's links, it fails in another way: %s",
                     trials->latest.summary);
    if (outcome != OUTCOME_GOOD)
        return false;
    CopySearch search = {trials, smallest};
    const bool *needed = reduce(arena, smallest->links.count, try_copies, &search).kept;
    const LinkedFile *file = NULL;
    size_t count = 0;
    for (size_t i = 0; i < smallest->links.count; i++) {
        file = needed[i] ? &smallest->links.items[i] : file;
        count += needed[i];
    }
    if (count == 1 && try_copies(&search, needed) == OUTCOME_BAD) {
        blame_one_link(arena, file, finding);
        *LIST_ADD(arena, &claim->working) = with_chosen_copies(arena, smallest, needed);
        /* No command that lasts can name a file in an archive, but --copy-inputs needs no name. */
        if (!file->is_temporary)
            claim->fullest = with_chosen_copies(arena, whole, needed);
        else if (file->is_input)
            claim->fullest = with_all_inputs_copied(arena, whole, false);
        return true;
    }
    words_add(arena, &finding->culprit, "links");
    finding->reason = "It fails when the task's files in the slot are links, and works when they "
                      "are copies, so a program probably reads a link's text as data. "
                      "<copy_file/> in the task gives copies under the client.";
    bool needs_app_files =
        trials_try(trials, with_all_inputs_copied(arena, smallest, false)) != OUTCOME_GOOD;
    *LIST_ADD(arena, &claim->working) = with_all_inputs_copied(arena, smallest, needs_app_files);
    if (!needs_app_files || !smallest->links.items->is_temporary)
        claim->fullest = with_all_inputs_copied(arena, whole, needs_app_files);
    return true;
}
