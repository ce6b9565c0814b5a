#include "task/arguments.h"

#include <string.h>

static const char whitespace[] = " \t\n\v\f\r";

Words split_arguments(Arena *arena, const char *line)
{
    Words words = {0};
    for (line += strspn(line, whitespace); *line; line += strspn(line, whitespace)) {
        size_t length = strcspn(line, whitespace);
        if (*line == '"' || *line == '\'') {
            const char quote[] = {*line++, '\0'};
            /* The client never examines the byte after an opening quote, so "" does not close. */
            length = *line ? 1 + strcspn(line + 1, quote) : 0;
        }
        words_add(arena, &words, text_slice(arena, line, length));
        line += length + (line[length] != '\0');
    }
    return words;
}

/* By Microsoft's rules only double quotes group words, and a backslash is special only before
 * one. */
static const char *take_windows_argument(Arena *arena, const char *line, Buffer *word)
{
    for (bool quoted = false; *line && (quoted || !strchr(" \t", *line)); line++) {
        size_t slashes = strspn(line, "\\");
        bool before_quote = line[slashes] == '"';
        buffer_add(arena, word, line, before_quote ? slashes / 2 : slashes ? slashes : 1);
        line += before_quote ? slashes : slashes ? slashes - 1 : 0;
        if (before_quote && (slashes % 2 || (quoted && line[1] == '"' && line++)))
            buffer_add(arena, word, "\"", 1);
        else if (before_quote)
            quoted = !quoted;
    }
    return line;
}

Words split_windows_arguments(Arena *arena, const char *line)
{
    Words words = {0};
    while (*(line += strspn(line, " \t"))) {
        Buffer word = {0};
        line = take_windows_argument(arena, line, &word);
        words_add(arena, &words, buffer_text(&word));
    }
    return words;
}

const char *quote_argument(Arena *arena, const char *word)
{
    if (!word[strcspn(word, whitespace)] && *word != '"' && *word != '\'')
        return word;
    /* The byte after an opening quote never closes it, so only the later bytes decide which quote
     * is safe. */
    char quote = strchr(word + 1, '"') ? '\'' : '"';
    return text_format(arena, "%c%s%c", quote, word, quote);
}

const char *path_from_slot(Arena *arena, const Task *task, const char *physical_name)
{
    return text_format(arena, "../../%s/%s", task_program_folder(arena, task), physical_name);
}

Words task_argv(Arena *arena, const Task *task)
{
    Words argv = {0};
    const TaskFile *program = task_program(task);
    if (!program)
        return argv;
    words_add(arena, &argv, path_from_slot(arena, task, program->name));
    words_extend(arena, &argv, task->layout->arguments(arena, task));
    words_extend(arena, &argv, task->extra_args);
    return argv;
}
