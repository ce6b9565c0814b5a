#include "bisect/command_parts.h"

#include "task/arguments.h"

#include <string.h>

void split_command_add_variables(Arena *arena, SplitCommand *command, Words variables)
{
    FOR_EACH (variable, variables) {
        size_t length = strcspn(*variable, "=");
        *LIST_ADD(arena, &command->parts) = (CommandPart){
            .kind = PART_VARIABLE,
            .option = {text_slice(arena, *variable, length), *variable + length + 1, true}};
    }
}

static void add_options(Arena *arena, SplitCommand *command, PartKind kind, ToolOptions options)
{
    FOR_EACH (option, options)
        *LIST_ADD(arena, &command->parts) = (CommandPart){.kind = kind, .option = *option};
}

SplitCommand split_command(Arena *arena, Words fixed, Words variables, Words extra_args, Words tool)
{
    SplitCommand command = {.fixed = fixed, .has_tool = tool.count};
    if (tool.count) {
        command.tool = tool_command_parse(arena, tool);
        add_options(arena, &command, PART_TOOL_OPTION, command.tool.options);
    }
    split_command_add_variables(arena, &command, variables);
    add_options(arena, &command, PART_ARGUMENT, options_of_words(arena, extra_args));
    return command;
}

SplitCommand split_command_without(Arena *arena, const SplitCommand *command, PartKind kind)
{
    SplitCommand rest = {.fixed = command->fixed,
                         .has_tool = command->has_tool && kind != PART_TOOL_OPTION,
                         .tool = command->tool};
    FOR_EACH (part, command->parts)
        if (part->kind != kind)
            *LIST_ADD(arena, &rest.parts) = *part;
    return rest;
}

SplitCommand split_command_copy(Arena *arena, const SplitCommand *command)
{
    return split_command_without(arena, command, PART_NONE);
}

void split_command_add_defaults(Arena *arena, SplitCommand *command)
{
    if (!command->has_tool || !command->tool.known)
        return;
    FOR_EACH_ROW (implied, command->tool.known->defaults) {
        bool given = !implied->flags;
        FOR_EACH (part, command->parts) {
            if (part->kind == PART_TOOL_OPTION && matches_any(implied->flags, part->option.flag)) {
                part->off = implied->off;
                given = true;
            }
        }
        if (!given)
            *LIST_ADD(arena, &command->parts) =
                (CommandPart){.kind = PART_TOOL_OPTION,
                              .option = {first_flag(arena, implied->flags), implied->value, true},
                              .off = implied->off};
    }
}

Words split_command_words(Arena *arena, const SplitCommand *command)
{
    Words words = words_copy(arena, command->fixed), arguments = {0};
    ToolCommand tool = command->tool;
    tool.options = (ToolOptions){0};
    FOR_EACH (part, command->parts) {
        ToolOption option = part->option;
        if (part->dropped && !(option.value = part->off))
            continue;
        Words option_words = tool_option_words(arena, &option);
        if (part->kind == PART_TOOL_OPTION) {
            *LIST_ADD(arena, &tool.options) = option;
        } else if (part->kind == PART_VARIABLE) {
            words_add(arena, &words, "--env");
            words_extend(arena, &words, option_words);
        } else {
            FOR_EACH (word, option_words)
                words_add(arena, &arguments, quote_argument(arena, *word));
        }
    }
    if (arguments.count)
        words_extend(arena, &words,
                     WORDS(arena, "--extra-args", words_join(arena, arguments, " ")));
    if (command->has_tool) {
        words_add(arena, &words, "--");
        words_extend(arena, &words, tool_command_words(arena, &tool));
    }
    return words;
}

const char *part_text(Arena *arena, const CommandPart *part)
{
    return words_join(arena, tool_option_words(arena, &part->option), " ");
}

static bool is_library_list(const CommandPart *part)
{
    return part->kind == PART_VARIABLE && text_equal(part->option.flag, "LD_PRELOAD");
}

/* Returns where the first item begins. In "trace=read,write" the name belongs to the whole list,
 * but in "a=1,b=2" it belongs to the first item. */
static size_t list_start(const char *value)
{
    const char *equals = strchr(value, '=');
    return equals && equals == strrchr(value, '=') && equals < value + strcspn(value, ",")
               ? (size_t)(equals + 1 - value)
               : 0;
}

Words part_items(Arena *arena, const CommandPart *part)
{
    const char *value = part->option.value ? part->option.value : "";
    return is_library_list(part) ? text_split(arena, value, ": ")
                                 : text_split(arena, value + list_start(value), ",");
}

CommandPart part_with_items(Arena *arena, const CommandPart *part, const bool *chosen)
{
    Words items = part_items(arena, part), kept = {0};
    for (size_t i = 0; i < items.count; i++)
        if (chosen[i])
            words_add(arena, &kept, items.items[i]);
    CommandPart result = *part;
    const char *value = part->option.value;
    bool libraries = is_library_list(part);
    result.dropped = !kept.count;
    result.option.value = text_format(arena, "%.*s%s", libraries ? 0 : (int)list_start(value),
                                      value, words_join(arena, kept, libraries ? ":" : ","));
    return result;
}
