#include "tool/modes.h"

bool tool_option_is_mode(const KnownTool *known, const ToolOption *option)
{
    return known && matches_any(known->mode_flags, option->flag);
}

static bool is_only_mode(const ToolCommand *command, const ToolOption *mode, bool is_default)
{
    size_t count = 0, same = 0;
    FOR_EACH (option, command->options) {
        count += tool_option_is_mode(command->known, option);
        same += text_equal(option->flag, mode->flag) &&
                (!mode->value || text_equal(option->value, mode->value));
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
    words.items[command->program_index + 1] = subcommand;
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
        const ToolOption *mode = options_of_words(arena, text_split(arena, *name, " ")).items;
        if (!is_only_mode(command, mode, known->has_default_mode && name == known->modes))
            *LIST_ADD(arena, &modes) = (ToolMode){*name, with_mode(arena, command, mode)};
    }
    return modes;
}
