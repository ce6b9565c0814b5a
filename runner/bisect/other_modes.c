#include "bisect/alternatives.h"

#include "tool/modes.h"

static Words words_in_mode(Arena *arena, const SplitCommand *command, const ToolMode *mode)
{
    SplitCommand changed = split_command_with_tool(arena, command, mode->command);
    return split_command_words(arena, &changed);
}

static const char *mode_options_text(Arena *arena, const ToolCommand *tool)
{
    Words words = {0};
    FOR_EACH (option, tool->options)
        if (tool_option_is_mode(tool->known, option))
            words_extend(arena, &words, tool_option_words(arena, option));
    return words_join(arena, words, " ");
}

/* Returns "" if the command is in no mode that has a name. */
static const char *present_mode(Arena *arena, const ToolCommand *tool, const ToolMode *other)
{
    if (other->command.known != tool->known)
        return tool->known->subcommand;
    const char *given = mode_options_text(arena, tool);
    return !*given && tool->known->has_default_mode ? tool->known->modes[0] : given;
}

/* The user's other options may not suit the new mode, so they are kept only if they work. */
static Words fullest_in_mode(Trials *trials, const SplitCommand *whole, const char *name,
                             Words smallest)
{
    Arena *arena = trials->arena;
    ToolCommand tool = split_command_tool(arena, whole);
    FOR_EACH (mode, tool_other_modes(arena, &tool)) {
        Words words = words_in_mode(arena, whole, mode);
        if (text_equal(mode->name, name) && trials_try(trials, words) == OUTCOME_GOOD)
            return words;
    }
    return smallest;
}

/* It says no more than the trials showed, since a tool may have modes that we do not know. */
static const char *why_tool(Arena *arena, const SplitCommand *smallest, Words failed_modes)
{
    Words needed = {0};
    FOR_EACH (part, smallest->parts)
        if (part->kind == PART_TOOL_OPTION && !part->dropped)
            words_add(arena, &needed, part_text(arena, part));
    const char *modes =
        failed_modes.count
            ? text_format(arena, " These other modes were tried, and did not work: %s.",
                          words_join(arena, failed_modes, ", "))
        : needed.count ? " No other mode of the tool was tried."
                       : "";
    if (!needed.count)
        return text_format(
            arena, "It fails under this tool even with no options, and not without it.%s", modes);
    return text_format(arena,
                       "It fails under this tool with %s, and not without the tool. With fewer "
                       "options the tool does not run, or fails in another way.%s",
                       words_join(arena, needed, " "), modes);
}

void blame_mode_or_tool(Trials *trials, const SplitCommand *smallest, const SplitCommand *whole,
                        Finding *finding, Claim *claim)
{
    Arena *arena = trials->arena;
    ToolCommand tool = split_command_tool(arena, smallest);
    Words failed_modes = {0};
    FOR_EACH (mode, tool_other_modes(arena, &tool)) {
        const char *present = present_mode(arena, &tool, mode);
        Words words = words_in_mode(arena, smallest, mode);
        if (trials_try(trials, words) != OUTCOME_GOOD) {
            words_add(arena, &failed_modes, mode->name);
            continue;
        }
        words_add(arena, &finding->culprit, *present ? present : "tool");
        finding->reason =
            text_format(arena, "It fails %s, and works in the tool's mode %s.",
                        *present ? "in this mode" : "if the tool is given no mode", mode->name);
        *LIST_ADD(arena, &claim->working) = words;
        claim->fullest = fullest_in_mode(trials, whole, mode->name, words);
        return;
    }
    words_add(arena, &finding->culprit, "tool");
    finding->reason = why_tool(arena, smallest, failed_modes);
    *LIST_ADD(arena, &claim->working) = words_without_tool(arena, smallest);
    claim->fullest = words_without_tool(arena, whole);
}
