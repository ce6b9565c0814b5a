#include "bisect/suspects.h"

#include "task/arguments.h"

#include <string.h>

void lineup_add_variables(Arena *arena, Lineup *lineup, Words variables)
{
    FOR_EACH (variable, variables) {
        size_t length = strcspn(*variable, "=");
        *LIST_ADD(arena, &lineup->suspects) = (Suspect){
            .kind = SUSPECT_VARIABLE,
            .option = {text_slice(arena, *variable, length), *variable + length + 1, true}};
    }
}

static void add_options(Arena *arena, Lineup *lineup, SuspectKind kind, ToolOptions options)
{
    FOR_EACH (option, options)
        *LIST_ADD(arena, &lineup->suspects) = (Suspect){.kind = kind, .option = *option};
}

Lineup lineup_new(Arena *arena, Words fixed, Words variables, Words extra_args, Words tool)
{
    Lineup lineup = {.fixed = fixed, .has_tool = tool.count};
    if (tool.count) {
        lineup.tool = tool_command_parse(arena, tool);
        add_options(arena, &lineup, SUSPECT_TOOL_OPTION, lineup.tool.options);
    }
    lineup_add_variables(arena, &lineup, variables);
    add_options(arena, &lineup, SUSPECT_ARGUMENT, options_of_words(arena, extra_args));
    return lineup;
}

Lineup lineup_copy(Arena *arena, const Lineup *lineup)
{
    Lineup copy = {.fixed = lineup->fixed, .has_tool = lineup->has_tool, .tool = lineup->tool};
    FOR_EACH (suspect, lineup->suspects)
        *LIST_ADD(arena, &copy.suspects) = *suspect;
    return copy;
}

Lineup lineup_without(Arena *arena, const Lineup *lineup, SuspectKind kind)
{
    Lineup rest = {.fixed = lineup->fixed,
                   .has_tool = lineup->has_tool && kind != SUSPECT_TOOL_OPTION,
                   .tool = lineup->tool};
    FOR_EACH (suspect, lineup->suspects)
        if (suspect->kind != kind)
            *LIST_ADD(arena, &rest.suspects) = *suspect;
    return rest;
}

void lineup_write_out_defaults(Arena *arena, Lineup *lineup)
{
    if (!lineup->has_tool || !lineup->tool.known)
        return;
    FOR_EACH_ROW (unasked, lineup->tool.known->defaults) {
        bool given = !unasked->flags;
        FOR_EACH (suspect, lineup->suspects) {
            if (suspect->kind == SUSPECT_TOOL_OPTION &&
                matches_any(unasked->flags, suspect->option.flag)) {
                suspect->off = unasked->off;
                given = true;
            }
        }
        if (!given)
            *LIST_ADD(arena, &lineup->suspects) =
                (Suspect){.kind = SUSPECT_TOOL_OPTION,
                          .option = {first_flag(arena, unasked->flags), unasked->value, true},
                          .off = unasked->off};
    }
}

Words lineup_command(Arena *arena, const Lineup *lineup)
{
    Words words = words_copy(arena, lineup->fixed), arguments = {0};
    ToolCommand tool = lineup->tool;
    tool.options = (ToolOptions){0};
    FOR_EACH (suspect, lineup->suspects) {
        ToolOption option = suspect->option;
        if (suspect->dropped && !(option.value = suspect->off))
            continue;
        Words parts = tool_option_words(arena, &option);
        if (suspect->kind == SUSPECT_TOOL_OPTION) {
            *LIST_ADD(arena, &tool.options) = option;
        } else if (suspect->kind == SUSPECT_VARIABLE) {
            words_add(arena, &words, "--env");
            words_extend(arena, &words, parts);
        } else {
            FOR_EACH (part, parts)
                words_add(arena, &arguments, quote_argument(arena, *part));
        }
    }
    if (arguments.count) {
        words_add(arena, &words, "--extra-args");
        words_add(arena, &words, words_join(arena, arguments, " "));
    }
    if (lineup->has_tool) {
        words_add(arena, &words, "--");
        words_extend(arena, &words, tool_command_words(arena, &tool));
    }
    return words;
}

const char *suspect_text(Arena *arena, const Suspect *suspect)
{
    return words_join(arena, tool_option_words(arena, &suspect->option), " ");
}

static bool is_library_list(const Suspect *suspect)
{
    return suspect->kind == SUSPECT_VARIABLE && text_equal(suspect->option.flag, "LD_PRELOAD");
}

/* In "trace=read,write" the name belongs to the whole list; in "a=1,b=2" to one item. */
static size_t list_start(const char *value)
{
    const char *equals = strchr(value, '=');
    return equals && equals == strrchr(value, '=') && equals < value + strcspn(value, ",")
               ? (size_t)(equals + 1 - value)
               : 0;
}

Words suspect_items(Arena *arena, const Suspect *suspect)
{
    const char *value = suspect->option.value ? suspect->option.value : "";
    return is_library_list(suspect) ? text_split(arena, value, ": ")
                                    : text_split(arena, value + list_start(value), ",");
}

Suspect suspect_with_items(Arena *arena, const Suspect *suspect, const bool *chosen)
{
    Words items = suspect_items(arena, suspect), kept = {0};
    for (size_t i = 0; i < items.count; i++)
        if (chosen[i])
            words_add(arena, &kept, items.items[i]);
    Suspect result = *suspect;
    const char *value = suspect->option.value;
    bool libraries = is_library_list(suspect);
    result.dropped = !kept.count;
    result.option.value = text_format(arena, "%.*s%s", libraries ? 0 : (int)list_start(value),
                                      value, words_join(arena, kept, libraries ? ":" : ","));
    return result;
}
