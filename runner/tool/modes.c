#include "tool/modes.h"

bool tool_option_is_mode(const KnownTool *known, const ToolOption *option)
{
    return known && matches_any(known->mode_flags, option->flag);
}

static bool is_only_mode(const ToolCommand *command, const char *flags, const char *value,
                         bool is_default)
{
    size_t count = 0, same = 0;
    FOR_EACH (option, command->options) {
        count += tool_option_is_mode(command->known, option);
        same += matches_any(flags, option->flag) && (!value || text_equal(option->value, value));
    }
    return count ? same == count : is_default;
}

static ToolCommand with_mode(Arena *arena, const ToolCommand *command, const ToolOption *mode)
{
    ToolCommand changed = *command;
    changed.options = (ToolOptions){0};
    *LIST_ADD(arena, &changed.options) = *mode;
    FOR_EACH (option, command->options)
        if (!tool_option_is_mode(command->known, option))
            *LIST_ADD(arena, &changed.options) = *option;
    return changed;
}

static ToolCommand with_subcommand(Arena *arena, const ToolCommand *command, const char *subcommand)
{
    Words words = words_copy(arena, command->head);
    words.items[words.count - 1] = subcommand;
    words_extend(arena, &words, command->tail);
    return tool_command_parse(arena, words);
}

ToolModes tool_other_modes(Arena *arena, const ToolCommand *command)
{
    ToolModes modes = {0};
    const KnownTool *known = command->known;
    if (!known)
        return modes;
    FOR_EACH_ROW (name, known->modes) {
        if (!*name)
            break;
        if (**name != '-') {
            *LIST_ADD(arena, &modes) = (ToolMode){*name, with_subcommand(arena, command, *name)};
            continue;
        }
        ToolOption mode = *options_of_words(arena, text_split(arena, *name, " ")).items;
        if (is_only_mode(command, mode.flag, mode.value,
                         known->has_default_mode && name == known->modes))
            continue;
        mode.flag = first_flag(arena, mode.flag);
        *LIST_ADD(arena, &modes) =
            (ToolMode){words_join(arena, tool_option_words(arena, &mode), " "),
                       with_mode(arena, command, &mode)};
    }
    return modes;
}
