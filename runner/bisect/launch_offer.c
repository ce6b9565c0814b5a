#include "bisect/launch_offer.h"

#include "base/escape.h"
#include "base/path.h"

#include <limits.h>
#include <string.h>

static bool read_count(const ToolOption *option, long placeholder, long *count)
{
    *count = text_equal(option->value, NUMBER_PLACEHOLDER) ? placeholder : -1;
    return (*count >= 0 || parse_integer(option->value, count)) && *count >= 0 && *count <= INT_MAX;
}

static bool has_one_placeholder(Arena *arena, const SplitCommand *command)
{
    const char *all = words_join(arena, split_command_words(arena, command), " ");
    const char *first = strstr(all, NUMBER_PLACEHOLDER);
    return first && !strstr(first + 1, NUMBER_PLACEHOLDER);
}

/* The tool skips some launches and profiles the next ones. Whichever of the two numbers has grown
 * by one, the launch that is new to it is the last that it profiles. Gives 0 if that is not known.
 */
static long blamed_launch(const ToolCommand *tool, long placeholder)
{
    const LaunchChoice *choice = &tool->known->launch_choice;
    FOR_EACH (option, tool->options)
        if (!matches_any(choice->count_flags, option->flag) &&
            !matches_any(choice->skip_flags, option->flag) &&
            tool_command_has(&(ToolCommand){.options = {option, 1, 1}}, choice->filters))
            return 0;
    const ToolOption *count_option = tool_option_find(tool, choice->count_flags);
    const ToolOption *skip_option = tool_option_find(tool, choice->skip_flags);
    long count = 0, skip = 0;
    if (!count_option || !read_count(count_option, placeholder, &count) || !count ||
        (skip_option && !read_count(skip_option, placeholder, &skip)))
        return 0;
    bool was_searched = text_equal(count_option->value, NUMBER_PLACEHOLDER) ||
                        (skip_option && text_equal(skip_option->value, NUMBER_PLACEHOLDER));
    return was_searched ? skip + count : 0;
}

static Words tool_for_one_launch(Arena *arena, ToolCommand tool)
{
    const LaunchChoice *choice = &tool.known->launch_choice;
    ToolOptions kept = {0};
    FOR_EACH (option, tool.options)
        if (!matches_any(choice->count_flags, option->flag) &&
            !matches_any(choice->skip_flags, option->flag) &&
            !matches_any(choice->ending_flags, option->flag))
            *LIST_ADD(arena, &kept) = *option;
    tool.options = kept;
    return tool_command_words(arena, &tool);
}

Words launch_offer(Arena *arena, const SplitCommand *command, Boundary boundary)
{
    if (!command->has_tool || !command->tool.known ||
        !command->tool.known->launch_choice.count_flags || boundary.bad - boundary.good != 1 ||
        !has_one_placeholder(arena, command))
        return (Words){0};
    ToolCommand tool = split_command_tool(arena, command);
    long launch = blamed_launch(&tool, boundary.bad);
    if (!launch)
        return (Words){0};
    const char *run = "recorded";
    for (int number = 2; path_exists(run); number++)
        run = text_format(arena, "recorded-%d", number);
    Words record = words_without_tool(arena, command);
    words_extend(arena, &record, WORDS(arena, "--record", "--out", run));
    Words play = WORDS(arena, "play", run, "--launch", text_format(arena, "%ld", launch));
    FOR_EACH (part, command->parts)
        if (part->kind == PART_VARIABLE)
            words_extend(arena, &play, WORDS(arena, "--env", part_text(arena, part)));
    words_add(arena, &play, "--");
    words_extend(arena, &play, tool_for_one_launch(arena, tool));
    return WORDS(arena,
                 text_format(arena, "That is launch %s. To profile it without the app:",
                             count_text(arena, (unsigned long)launch)),
                 text_format(arena, "  boinc-replay %s", shell_command(arena, record)),
                 text_format(arena, "  boinc-replay %s", shell_command(arena, play)));
}
