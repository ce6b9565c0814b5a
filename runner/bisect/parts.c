/* Searches among the parts of a command, and draws the conclusion. */
#include "base/escape.h"
#include "bisect/alternatives.h"
#include "bisect/part_search.h"
#include "bisect/service_parts.h"

/* Drops the tool and all --env options, or else only the tool, if it still fails without them. */
static SplitCommand drop_unneeded_groups(Trials *trials, const SplitCommand *command)
{
    SplitCommand no_tool = split_command_without(trials->arena, command, PART_TOOL_OPTION);
    SplitCommand app_alone = split_command_without(trials->arena, &no_tool, PART_VARIABLE);
    if (trials_try_split(trials, &app_alone) == OUTCOME_BAD)
        return app_alone;
    return trials_try_split(trials, &no_tool) == OUTCOME_BAD
               ? no_tool
               : split_command_copy(trials->arena, command);
}

static SplitCommand drop_unneeded_service(Trials *trials, SplitCommand command)
{
    SplitCommand outside = split_command_without_service(trials->arena, &command);
    return command.service.unit && trials_try_split(trials, &outside) == OUTCOME_BAD ? outside
                                                                                     : command;
}

/* If a clean start fails too, the checkpoint stays in the search's command all the same, because
 * it makes the trials that verify the answer shorter. */
static void try_clean_start(PartSearch *search, Finding *finding)
{
    Arena *arena = search->trials->arena;
    SplitCommand smallest = split_command_copy(arena, &search->command);
    for (size_t i = 0; i < smallest.parts.count; i++) {
        if (!part_is_run_option(&smallest.parts.items[i], RESUME_OPTION))
            continue;
        Outcome outcome = try_without_part(search, i);
        smallest.parts.items[i].dropped = outcome == OUTCOME_BAD;
        search->command.parts.items[i].is_pinned = outcome == OUTCOME_BAD;
        if (outcome == OUTCOME_GOOD)
            blame_whole_part(search, i);
        if (outcome == OUTCOME_BAD)
            words_add(arena, &finding->notes,
                      "It also fails from a clean start, so the checkpoint is not to blame.");
    }
    finding->failing = split_command_words(arena, &smallest);
}

/* Finds out whether the variables that the tool set cause the failure without the tool. */
static void reduce_injections(Trials *trials, const SplitCommand *smallest, Finding *finding,
                              Claim *claim)
{
    if (trials_try_split(trials, smallest) != OUTCOME_BAD || !trials->latest.injected.count)
        return;
    PartSearch search = {.trials = trials,
                         .command =
                             split_command_without(trials->arena, smallest, PART_TOOL_OPTION)};
    FOR_EACH (part, search.command.parts)
        part->is_pinned = true;
    split_command_add_variables(trials->arena, &search.command, trials->latest.injected);
    if (trials_try_split(trials, &search.command) != OUTCOME_BAD)
        return;
    reduce_parts(&search);
    if (!search.blamed.count)
        return;
    finding->injected = search.blamed;
    *claim = claim_of_parts(&search);
    finding->failing_without_tool = claim->failing;
}

static const char *why_part(const CommandPart *part)
{
    if (part_is_run_option(part, RESUME_OPTION))
        return "It fails when it resumes from this checkpoint, and works from a clean start.";
    if (part_is_run_option(part, DRIVER_OPTION))
        return "It fails with this driver, and works when no driver is chosen.";
    if (part->kind == PART_UNIT_LINE)
        return "It fails with this line of the service's unit, and not without it.";
    return "It fails with this and not without it.";
}

/* `whole` may have groups that `searched` lacks, so the blamed part is found by its text. */
static void blame_parts(const PartSearch *search, const SplitCommand *searched,
                        const SplitCommand *whole, Finding *finding, Claim *claim)
{
    Arena *arena = search->trials->arena;
    const CommandPart *blamed = &searched->parts.items[search->from_whole.index];
    finding->culprit = search->blamed;
    finding->reason =
        search->blamed.count > 1 ? "It fails only with all of these together." : why_part(blamed);
    SplitCommand fullest = split_command_copy(arena, whole);
    FOR_EACH (part, fullest.parts)
        if (part->kind == blamed->kind &&
            text_equal(part_text(arena, part), part_text(arena, blamed)))
            *part = search->from_whole.part;
    *claim = claim_of_parts(search);
    claim->fullest = split_command_words(arena, &fullest);
}

static void blame_injections(Arena *arena, const SplitCommand *whole, Finding *finding,
                             Claim *claim)
{
    finding->culprit = finding->injected;
    finding->reason = "No option is to blame, but what the tool puts into the app's environment.";
    claim->fullest = words_without_tool(arena, whole);
}

/* Tells what happens without the tool or the first part that the smallest command still has.
 * Returns false if it has none. */
static bool explain_remainder(const PartSearch *search, const SplitCommand *given, Finding *finding)
{
    Trials *trials = search->trials;
    Arena *arena = trials->arena;
    if (search->command.has_tool) {
        Words command = words_without_tool(arena, given);
        Outcome outcome = trials_try(trials, words_without_tool(arena, &search->command));
        words_format(arena, &finding->notes, "Without the tool: %s", trials->latest.summary);
        if (outcome == OUTCOME_OTHER)
            finding->next_step =
                text_format(arena, "boinc-replay bisect %s", shell_command(arena, command));
        return true;
    }
    if (search->command.service.unit) {
        SplitCommand outside = split_command_without_service(arena, &search->command);
        trials_try_split(trials, &outside);
        words_format(arena, &finding->notes, "Outside the service: %s", trials->latest.summary);
        return true;
    }
    FOR_EACH (part, search->command.parts) {
        if (part->dropped || part->is_pinned)
            continue;
        try_without_part(search, (size_t)(part - search->command.parts.items));
        const TrialResult *result = &trials->latest;
        words_format(arena, &finding->notes, "Without %s: %s", part_text(arena, part),
                     result->summary);
        if (result->signature.cause == CAUSE_NO_EVIDENCE && !result->next_options)
            finding->next_step = result->next_step;
        return true;
    }
    return false;
}

/* A part without which it merely fails in another way may be one that the app needs, such as the
 * name of its input. So neither that part nor the app can be blamed. */
static void conclude_without_working_run(const PartSearch *search, const SplitCommand *given,
                                         Finding *finding)
{
    Trials *trials = search->trials;
    Arena *arena = trials->arena;
    if (explain_remainder(search, given, finding)) {
        finding->reason = "No change that was tried made it work.";
    } else {
        words_add(arena, &finding->culprit, "app");
        finding->reason = "The app fails by itself, with no tool, variable or extra argument.";
    }
    if (trials_try(trials, finding->failing) != OUTCOME_BAD)
        return;
    finding->own_reason = trials->latest.summary;
    if (!finding->next_step)
        finding->next_step = advice_of_trial(arena, &trials->latest, finding->failing);
}

static void search_parts(Trials *trials, const void *context, Finding *finding, Claim *claim)
{
    const SplitCommand *command = context;
    Arena *arena = trials->arena;
    if (!confirm_failure(trials, split_command_words(arena, command), "The command", finding))
        return;
    SplitCommand searched = drop_unneeded_service(trials, drop_unneeded_groups(trials, command));
    split_command_add_defaults(arena, &searched);
    const SplitCommand *whole = searched.has_tool ? &searched : command;

    PartSearch search = {.trials = trials, .command = split_command_copy(arena, &searched)};
    reduce_parts(&search);
    try_clean_start(&search, finding);
    *claim = claim_of_parts(&search);
    if (search.command.has_tool)
        reduce_injections(trials, &search.command, finding, claim);
    if (search.blamed.count)
        blame_parts(&search, &searched, whole, finding, claim);
    else if (finding->injected.count)
        blame_injections(arena, whole, finding, claim);
    else if (search.command.has_tool &&
             trials_try(trials, words_without_tool(arena, &search.command)) == OUTCOME_GOOD)
        blame_mode_or_tool(trials, &search.command, whole, finding, claim);
    else if (!blame_service(trials, &search.command, whole, finding, claim) &&
             !blame_links(trials, &search.command, whole, finding, claim))
        conclude_without_working_run(&search, command, finding);
}

Finding bisect_parts(Trials *trials, const SplitCommand *command)
{
    return find_verified_culprit(trials, search_parts, command);
}
