#include "bisect/command_parts.h"

#include "bisect/part_items.h"
#include "task/arguments.h"

#include <string.h>

void split_command_add_variables(Arena *arena, SplitCommand *command, Words variables)
{
    FOR_EACH (variable, variables) {
        size_t length = strcspn(*variable, "=");
        *LIST_ADD(arena, &command->parts) =
            (CommandPart){.kind = PART_VARIABLE,
                          .option = {.flag = text_slice(arena, *variable, length),
                                     .value = *variable + length + 1,
                                     .joined = true}};
    }
}

CommandPart *split_command_add_run_option(Arena *arena, SplitCommand *command, const char *name,
                                          const char *value)
{
    CommandPart *part = LIST_ADD(arena, &command->parts);
    *part = (CommandPart){.kind = PART_RUN_OPTION, .option = {.flag = name, .value = value}};
    return part;
}

static void add_options(Arena *arena, SplitCommand *command, PartKind kind, ToolOptions options)
{
    FOR_EACH (option, attach_build_flags(arena, options))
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
                         .tool = command->tool,
                         .links = command->links,
                         .service = command->service};
    FOR_EACH (part, command->parts)
        if (part->kind != kind)
            *LIST_ADD(arena, &rest.parts) = *part;
    return rest;
}

SplitCommand split_command_copy(Arena *arena, const SplitCommand *command)
{
    return split_command_without(arena, command, PART_NONE);
}

SplitCommand split_command_with_tool(Arena *arena, const SplitCommand *command, ToolCommand tool)
{
    SplitCommand changed = split_command_without(arena, command, PART_TOOL_OPTION);
    changed.has_tool = true;
    changed.tool = tool;
    add_options(arena, &changed, PART_TOOL_OPTION, tool.options);
    return changed;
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
                              .option = {.flag = first_flag(arena, implied->flags),
                                         .value = implied->value,
                                         .joined = true},
                              .off = implied->off};
    }
}

static ToolOptions options_of_kind(Arena *arena, const SplitCommand *command, PartKind kind)
{
    ToolOptions options = {0};
    FOR_EACH (part, command->parts) {
        ToolOption option = part->option;
        if (part->kind == kind && (!part->dropped || (option.value = part->off)))
            *LIST_ADD(arena, &options) = option;
    }
    return options;
}

ToolCommand split_command_tool(Arena *arena, const SplitCommand *command)
{
    ToolCommand tool = command->tool;
    tool.options = options_of_kind(arena, command, PART_TOOL_OPTION);
    return tool;
}

static const char *argument_line(Arena *arena, const SplitCommand *command, PartKind kind)
{
    Words quoted = {0};
    FOR_EACH (option, options_of_kind(arena, command, kind))
        FOR_EACH (word, tool_option_words(arena, option))
            words_add(arena, &quoted, quote_argument(arena, *word));
    return words_join(arena, quoted, " ");
}

static bool has_part_of_kind(const SplitCommand *command, PartKind kind)
{
    FOR_EACH (part, command->parts)
        if (part->kind == kind)
            return true;
    return false;
}

static void add_service_words(Arena *arena, const SplitCommand *command, Words *words)
{
    if (command->service.unit)
        words_extend(arena, words, WORDS(arena, SERVICE_OPTION, command->service.unit));
    FOR_EACH (line, command->service.added)
        words_extend(arena, words, WORDS(arena, "--service-add", *line));
    FOR_EACH (name, command->service.omitted)
        words_extend(arena, words, WORDS(arena, "--service-omit", *name));
    FOR_EACH (part, command->parts)
        if (part->kind == PART_UNIT_LINE && part->dropped)
            words_extend(arena, words, WORDS(arena, "--service-omit", part->option.flag));
}

Words split_command_words(Arena *arena, const SplitCommand *command)
{
    Words words = words_copy(arena, command->fixed);
    if (has_part_of_kind(command, PART_TASK_ARGUMENT))
        words_extend(arena, &words,
                     WORDS(arena, "--cmdline", argument_line(arena, command, PART_TASK_ARGUMENT)));
    FOR_EACH (option, options_of_kind(arena, command, PART_RUN_OPTION))
        words_extend(arena, &words, tool_option_words(arena, option));
    add_service_words(arena, command, &words);
    FOR_EACH (variable, options_of_kind(arena, command, PART_VARIABLE)) {
        words_add(arena, &words, "--env");
        words_extend(arena, &words, tool_option_words(arena, variable));
    }
    const char *arguments = argument_line(arena, command, PART_ARGUMENT);
    if (*arguments)
        words_extend(arena, &words, WORDS(arena, "--extra-args", arguments));
    if (command->has_tool) {
        ToolCommand tool = split_command_tool(arena, command);
        words_add(arena, &words, "--");
        words_extend(arena, &words, tool_command_words(arena, &tool));
    }
    return words;
}

Words words_without_tool(Arena *arena, const SplitCommand *command)
{
    SplitCommand no_tool = split_command_without(arena, command, PART_TOOL_OPTION);
    return split_command_words(arena, &no_tool);
}

const char *part_text(Arena *arena, const CommandPart *part)
{
    if (part->kind == PART_UNIT_LINE)
        return part->option.value;
    return words_join(arena, tool_option_words(arena, &part->option), " ");
}

bool part_is_run_option(const CommandPart *part, const char *name)
{
    return part->kind == PART_RUN_OPTION && text_equal(part->option.flag, name);
}
