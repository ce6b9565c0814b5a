#include "tool/command.h"

#include "base/path.h"

#include <string.h>

/* These commands only start another, so a known tool may follow them. */
static const char launchers[] = "env|nice|ionice|chrt|taskset|numactl|setarch|stdbuf|timeout|time";

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && !strchr("0123456789", word[1]);
}

static bool starts_tail(const char *word)
{
    return text_equal(word, APP_PLACEHOLDER) || text_equal(word, "--") ||
           text_equal(word, "--args") || text_equal(word, "-args");
}

/* Gives the number of words that it took. */
static size_t parse_head(Arena *arena, Words words, ToolCommand *command)
{
    size_t searched = matches_any(launchers, path_name(words.items[0])) ? words.count : 1;
    for (size_t i = 0; i < searched && !command->known; i++) {
        command->known = known_tool_for(words.items[i], words.items[i + 1]);
        command->program_index = command->known ? i : 0;
    }
    size_t taken = 0;
    while (taken <= command->program_index)
        words_add(arena, &command->head, words.items[taken++]);

    const char *subcommand = command->known ? command->known->subcommand : NULL;
    if (subcommand) {
        words_add(arena, &command->head, subcommand);
        taken += text_equal(words.items[taken], subcommand);
    }
    while (!command->known && taken < words.count && !is_flag(words.items[taken]) &&
           !starts_tail(words.items[taken]) && !strchr(words.items[taken], '='))
        words_add(arena, &command->head, words.items[taken++]);
    return taken;
}

/* Gives true for a word such as "-ofile". It must be split, or we could not find the output flag in
 * it. */
static bool has_attached_value(Arena *arena, const KnownTool *known, const char *word)
{
    if (!known || known->batch_flags || strlen(word) < 3 || word[1] == '-' || word[2] == '=')
        return false;
    const char *flag = text_slice(arena, word, 2);
    FOR_EACH_ROW (output, known->outputs)
        if (matches_any(output->flags, flag))
            return true;
    return false;
}

/* The app is never among these words, so a word after a flag can only be its value. */
static size_t parse_option(Arena *arena, const KnownTool *known, const char *const *words,
                           ToolOption *option)
{
    const char *word = words[0], *next = words[1], *equals = strchr(word, '=');
    *option = (ToolOption){.flag = word};
    if (!is_flag(word))
        return 1;
    if (has_attached_value(arena, known, word))
        *option = (ToolOption){text_slice(arena, word, 2), word + 2, false};
    else if (equals)
        *option = (ToolOption){text_slice(arena, word, (size_t)(equals - word)), equals + 1, true};
    else if (next && !is_flag(next) && !starts_tail(next))
        option->value = next;
    return option->value && option->value == next ? 2 : 1;
}

ToolCommand tool_command_parse(Arena *arena, Words words)
{
    ToolCommand command = {0};
    size_t at = parse_head(arena, words, &command);
    while (at < words.count && !starts_tail(words.items[at]))
        at +=
            parse_option(arena, command.known, words.items + at, LIST_ADD(arena, &command.options));
    while (at < words.count)
        words_add(arena, &command.tail, words.items[at++]);
    return command;
}

ToolOptions options_of_words(Arena *arena, Words words)
{
    ToolOptions options = {0};
    for (size_t at = 0; at < words.count;)
        at += parse_option(arena, NULL, words.items + at, LIST_ADD(arena, &options));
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
