#include "replay/rerun_script.h"

#include <string.h>

#define COMMAND_START "\nexec \"$program\" run "
#define ADDED_OPTIONS "\"$@\""
/* After --resume, the script also has the options that chose the task, which task.xml covers. */
#define OPTIONS_OF_RUN                                                                             \
    "--plain|--standalone|--wine-prefix=*|--client-priority|--*timeout=*|--stop-after=*|"          \
    "--checkpoint-period=*|"                                                                       \
    "--cpu-profile|--cpu-as-gpu|--gpu-trace|--gpu-timeline|--gpu-wait=*"

/* Undoes `shell_quote`. Returns NULL if a quote is not closed. */
static const char *read_word(Arena *arena, const char **at)
{
    Buffer word = {0};
    while (**at && !strchr(" \n", **at)) {
        bool is_quoted = **at == '\'';
        const char *start = *at + (is_quoted || (**at == '\\' && (*at)[1]));
        size_t length = is_quoted ? strcspn(start, "'") : 1;
        if (is_quoted && !start[length])
            return NULL;
        buffer_add(arena, &word, start, length);
        *at = start + length + is_quoted;
    }
    return buffer_text(&word);
}

bool conditions_of_rerun_script(Arena *arena, const char *script, Conditions *conditions)
{
    const char *at = strstr(script, COMMAND_START);
    if (!at)
        return false;
    Words options = {0}, tool = {0}, *list = &options;
    for (at += strlen(COMMAND_START); *(at += strspn(at, " ")) && *at != '\n';) {
        bool ends_options = list == &options && starts_with(at, ADDED_OPTIONS);
        const char *word = read_word(arena, &at);
        if (!word)
            return false;
        if (ends_options)
            list = &tool;
        else
            words_add(arena, list, word);
    }
    if (list != &tool || (tool.count && !text_equal(tool.items[0], "--")))
        return false;
    Conditions given = {0};
    conditions_add_words(arena, &given, options);
    FOR_EACH (option, given.options)
        if (matches_any(OPTIONS_OF_RUN, *option))
            words_add(arena, &conditions->options, *option);
    conditions->variables = given.variables;
    for (size_t i = 1; i < tool.count; i++)
        words_add(arena, &conditions->tool, tool.items[i]);
    return true;
}
