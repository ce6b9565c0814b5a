#include "cli/options.h"

#include "base/suggest.h"
#include "cli/option_table.h"

#include <math.h>
#include <string.h>

/* Names must be whole, so that a script is not broken by a later option that begins alike. */
static const Option *find_option(Arena *arena, CommandId command, const char *name, Error *error)
{
    Words names = {0};
    error_set(error, CAUSE_USAGE, "unknown option %s; a tool and its options go after --", name);
    for (const Option *option = option_table; option->name; option++) {
        if (option->commands & command)
            words_add(arena, &names, option->name);
        if (!text_equal(option->name, text_equal(name, "-h")       ? "--help"
                                      : text_equal(name, "-v")     ? "--verbose"
                                      : text_equal(name, "--jobs") ? "-j"
                                                                   : name))
            continue;
        if (option->commands & command)
            return option;
        error_set(error, CAUSE_USAGE, "%s does not apply to this command%s", name,
                  command == COMMAND_STRESS && matches_any("--tool|--record*", name)
                      ? ", since each restart would overwrite what it writes"
                      : "");
    }
    error_suggest(error, names, name);
    return NULL;
}

static void remember(const Option *option, const GivenOption *given)
{
    Options *options = given->options;
    bool names_profile = option->take == take_app && given->value == options->task.app_name;
    Words *lists[] = {
        option->kind & OF_TASK ? &options->replay.task_words : NULL,
        option->kind & OF_RUN ? &options->replay.run_words : NULL,
        option->kind & (OF_TASK | OF_RUN) && (!(option->kind & VARIED) || names_profile)
            ? &options->bisect.fixed_words
            : NULL,
        option->kind & (OF_TASK | OF_RUN | OF_BATCH) ? &options->batch.identity : NULL,
        option->kind & LOCAL ? NULL : &options->shard_words,
    };
    FOR_EACH_ROW (list, lists) {
        if (*list)
            words_add(given->arena, *list, option->name);
        if (*list && given->value)
            words_add(given->arena, *list, given->value);
    }
}

static bool apply(const Option *option, const GivenOption *given)
{
    bool may_be_empty = matches_any("--cmdline|--extra-args|--variant", option->name);
    if (option->value_name && (!given->value || (!*given->value && !may_be_empty)))
        return FAIL(given->error, CAUSE_USAGE, "%s needs a value: %s", option->name,
                    option->value_name);
    if (!option->value_name && given->value)
        return FAIL(given->error, CAUSE_USAGE, "%s takes no value", option->name);
    if (option->take && !option->take(given))
        return false;
    if (!option->take && option->value_name)
        *(const char **)given->member = given->value;
    else if (!option->take)
        *(bool *)given->member = true;
    remember(option, given);
    return true;
}

static bool take_tool_words(Arena *arena, CommandId command, const char *const *words,
                            Options *options, Error *error)
{
    if (!(command & WATCHES))
        return FAIL(error, CAUSE_USAGE, "this command takes no tool");
    if (options->replay.tool.count)
        return FAIL(error, CAUSE_USAGE, "give either --tool or a command after --, not both");
    if (!*words || !**words)
        return FAIL(error, CAUSE_USAGE, "a tool's command must follow --");
    for (; *words; words++)
        words_add(arena, &options->replay.tool, *words);
    return true;
}

static bool add_run_option(Arena *arena, const char *word, TaskRequest *task, ReplayOptions *replay,
                           Error *error)
{
    Options options = {.task = *task, .replay = *replay};
    const char *equals = strchr(word, '=');
    const Option *option =
        find_option(arena, COMMAND_RUN, text_slice(arena, word, strcspn(word, "=")), error);
    if (!option ||
        !apply(option, &(GivenOption){arena, &options, option->name, equals ? equals + 1 : NULL,
                                      (char *)&options + option->offset, error}) ||
        !options_choose_drivers(arena, &options, error))
        return false;
    *task = options.task;
    *replay = options.replay;
    return true;
}

bool options_parse(Arena *arena, CommandId command, Words words, Options *options, Error *error)
{
    *options = (Options){.replay = {.protocol = &boinc_protocol,
                                    .limits = default_limits(),
                                    .add_option = add_run_option},
                         .bisect = {.attempts = 1},
                         .batch = {.warmups = 1, .max_slowdown = NAN}};
    for (size_t i = 0; i < words.count && !text_equal(words.items[i], "--"); i++)
        options->json |= text_equal(words.items[i], "--json");

    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (matches_any("-j[0-9]*", word))
            word = text_format(arena, "-j=%s", word + 2);
        const char *equals = strchr(word, '=');
        if (text_equal(word, "--"))
            return take_tool_words(arena, command, words.items + i + 1, options, error) &&
                   (options->help || options_complete(arena, command, options, error));
        if (word[0] != '-') {
            words_add(arena, &options->operands, word);
            continue;
        }
        const char *name = equals ? text_slice(arena, word, (size_t)(equals - word)) : word;
        const Option *option = find_option(arena, command, name, error);
        if (!option)
            return false;
        const char *value = equals ? equals + 1 : option->value_name ? words.items[++i] : NULL;
        if (!apply(option, &(GivenOption){arena, options, option->name, value,
                                          (char *)options + option->offset, error}))
            return false;
    }
    return options->help || options_complete(arena, command, options, error);
}

const char *options_help(Arena *arena, CommandId command)
{
    Buffer text = {0};
    for (const Option *option = option_table; option->name; option++)
        if (option->commands & command)
            buffer_format(arena, &text, "  %-22s %s\n",
                          text_format(arena, "%s %s", option->name,
                                      option->value_name ? option->value_name : ""),
                          option->help);
    return buffer_text(&text);
}
