#include "bisect/part_items.h"

#include <string.h>

#define FLAG "-[[:alpha:]]*|--[[:alpha:]]*"

static const char spaces[] = " \t\r\n";
static const char names_of_build_options[] = "-*opt|-*opts|-*options|-*flags";
/* Each of these hands the next flag on to another program, so the two belong together. */
static const char forwarding_flags[] = "-mllvm|-X[a-z]*";

typedef struct {
    const char *prefix, *separator;
    Words items;
} ItemList;

static bool is_flag_list(const char *text)
{
    return matches_any(FLAG, text + strspn(text, spaces)) &&
           matches_any("*[![:space:]]*[[:space:],]-[[:alpha:]-]*", text);
}

/* Returns where the first item begins. In "trace=read,write" the name belongs to the whole list,
 * but in "a=1,b=2" it belongs to the first item. */
static size_t list_start(const char *value)
{
    size_t name = strcspn(value, "=, ");
    bool names_list =
        value[name] == '=' && (is_flag_list(value + name + 1) || !strchr(value + name + 1, '='));
    return names_list && !is_flag_list(value) ? name + 1 : 0;
}

static bool is_value_of(const ToolOption *before, const char *word)
{
    const char *after_name = word + strcspn(word, "=, ");
    if (before->value || !matches_any(FLAG, before->flag) ||
        (*after_name == '=' && matches_any(FLAG, after_name + 1)))
        return false;
    return is_flag_list(word) ||
           (matches_any(names_of_build_options, before->flag) && matches_any("-[!-]?*", word));
}

ToolOptions attach_build_flags(Arena *arena, ToolOptions options)
{
    ToolOptions attached = {0};
    FOR_EACH (option, options) {
        Words words = tool_option_words(arena, option);
        ToolOption *before = attached.count ? &attached.items[attached.count - 1] : NULL;
        if (!before || !is_value_of(before, words.items[0])) {
            *LIST_ADD(arena, &attached) = *option;
            continue;
        }
        before->value = words.items[0];
        if (words.count > 1)
            *LIST_ADD(arena, &attached) = (ToolOption){.flag = words.items[1]};
    }
    return attached;
}

bool holds_build_flags(const ToolOption *option)
{
    const char *value = option->value;
    return value && (is_flag_list(value + list_start(value)) || matches_any(FLAG, value));
}

/* A separator between quotes, as in -DNAME="a b", ends no word. */
static size_t flag_word_length(const char *text, const char *separators)
{
    size_t length = 0;
    while (text[length] && !strchr(separators, text[length])) {
        const char *closing =
            strchr("\"'", text[length]) ? strchr(text + length + 1, text[length]) : NULL;
        length = closing ? (size_t)(closing + 1 - text) : length + 1;
    }
    return length;
}

/* An item is a flag with the words that follow it, as in "-D N=4". Spaces come before commas,
 * because one flag may hold commas, as -Wl,-z,now does. */
static void split_flags(Arena *arena, const char *text, ItemList *list)
{
    bool has_spaces = !strstr(text, ", -") && matches_any("*[![:space:]]*[[:space:]]-*", text);
    const char *separators = has_spaces ? spaces : ", \t\r\n", *start = NULL;
    list->separator = has_spaces ? " " : ",";
    while (*(text += strspn(text, separators))) {
        const char *last = start ? list->items.items[list->items.count - 1] : NULL;
        if (!last || (matches_any(FLAG, text) &&
                      (strchr(last, ' ') || !matches_any(forwarding_flags, last)))) {
            start = text;
            words_add(arena, &list->items, "");
        }
        text += flag_word_length(text, separators);
        list->items.items[list->items.count - 1] = text_slice(arena, start, (size_t)(text - start));
    }
}

static ItemList list_of(Arena *arena, const CommandPart *part)
{
    const char *value = part->option.value ? part->option.value : "";
    if (part->kind == PART_RUN_OPTION ||
        part->kind == PART_UNIT_LINE) /* Its value is no list of ours. */
        return (ItemList){"", "", WORDS(arena, value)};
    if (part->kind == PART_VARIABLE && text_equal(part->option.flag, "LD_PRELOAD"))
        return (ItemList){"", ":", text_split(arena, value, ": ")};
    size_t start = list_start(value);
    ItemList list = {.prefix = text_slice(arena, value, start), .separator = ","};
    if (is_flag_list(value + start))
        split_flags(arena, value + start, &list);
    else
        list.items = text_split(arena, value + start, ",");
    return list;
}

Words part_items(Arena *arena, const CommandPart *part)
{
    return list_of(arena, part).items;
}

CommandPart part_with_items(Arena *arena, const CommandPart *part, const bool *chosen)
{
    ItemList list = list_of(arena, part);
    Words kept = {0};
    for (size_t i = 0; i < list.items.count; i++)
        if (chosen[i])
            words_add(arena, &kept, list.items.items[i]);
    CommandPart result = *part;
    result.dropped = !kept.count;
    if (kept.count < list.items.count)
        result.option.value =
            text_format(arena, "%s%s", list.prefix, words_join(arena, kept, list.separator));
    return result;
}
