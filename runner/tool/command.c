#include "tool/command.h"

#include "base/path.h"

#include <string.h>

/* These commands only start another, so a known tool may follow them. */
static const char launchers[] = "env|nice|ionice|chrt|taskset|numactl|setarch|stdbuf|timeout|time";

static const ToolSyntax unknown_syntax;

/* Gives the number of words that it took. */
static size_t parse_head(Arena *arena, Words words, ToolCommand *command)
{
    size_t searched = matches_any(launchers, path_name(words.items[0])) ? words.count : 1;
    for (size_t i = 0; i < searched && !command->known; i++) {
        command->known = known_tool_for(words.items + i);
        command->program_index = command->known ? i : 0;
    }
    const KnownTool *known = command->known;
    size_t taken = 0;
    while (taken <= command->program_index ||
           (known && taken < words.count && matches_any(known->leading_flags, words.items[taken])))
        words_add(arena, &command->head, words.items[taken++]);
    if (known && known->subcommand) {
        words_add(arena, &command->head, known->subcommand);
        taken += text_equal(words.items[taken], known->subcommand);
    }
    while (!known && taken < words.count && !is_flag(words.items[taken]) &&
           !ends_options(&unknown_syntax, words.items[taken]) && !strchr(words.items[taken], '='))
        words_add(arena, &command->head, words.items[taken++]);
    return taken;
}

ToolCommand tool_command_parse(Arena *arena, Words words)
{
    ToolCommand command = {0};
    size_t at = parse_head(arena, words, &command);
    const ToolSyntax *syntax = command.known ? &command.known->syntax : &unknown_syntax;
    /* The options after a launcher, as in "strace -f nice -n 5", are the launcher's own. */
    while (at < words.count && !ends_options(syntax, words.items[at]) &&
           !(command.known && matches_any(launchers, words.items[at])))
        at += parse_option(arena, syntax, words.items + at, &command.options);
    while (at < words.count)
        words_add(arena, &command.tail, words.items[at++]);
    return command;
}

ToolOptions options_of_words(Arena *arena, Words words)
{
    ToolOptions options = {0};
    for (size_t at = 0; at < words.count;)
        at += parse_option(arena, &unknown_syntax, words.items + at, &options);
    return options;
}

Words tool_option_words(Arena *arena, const ToolOption *option)
{
    Words words = {0};
    if (option->joined)
        words_format(arena, &words, "%s=%s", option->flag, option->value);
    else
        words_add(arena, &words, option->flag);
    if (option->value && !option->joined)
        words_add(arena, &words, option->value);
    return words;
}

Words tool_command_words(Arena *arena, const ToolCommand *command)
{
    Words words = words_copy(arena, command->head);
    FOR_EACH (option, command->options)
        words_extend(arena, &words, tool_option_words(arena, option));
    words_extend(arena, &words, command->tail);
    return words;
}

ToolOption *tool_option_find(const ToolCommand *command, const char *flags)
{
    ToolOption *found = NULL;
    FOR_EACH (option, command->options)
        if (option->value && matches_any(flags, option->flag))
            found = option;
    return found;
}

bool tool_command_has(const ToolCommand *command, const char *patterns)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (option, command->options)
        if (matches_any(patterns, option->value
                                      ? text_format(&scratch, "%s %s", option->flag, option->value)
                                      : option->flag))
            return true;
    return false;
}

bool tool_command_meets(const ToolCommand *command, const char *when, const char *unless)
{
    return (!when || tool_command_has(command, when)) && !tool_command_has(command, unless);
}

const char *first_flag(Arena *arena, const char *flags)
{
    return text_slice(arena, flags, strcspn(flags, "|"));
}
