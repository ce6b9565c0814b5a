#include "tune/config_edit.h"

#include "base/escape.h"
#include "xml/scanner.h"

#include <string.h>

/* These point into the text. An element such as <cmdline/> has no inside. */
typedef struct {
    const char *start, *inside, *inside_end, *end;
} Span;
typedef LIST(Span) Spans;

/* The entries of this file never hold an element of their own name, so the depth can be ignored. */
static Spans elements_in(Arena *arena, const char *from, const char *to, const char *name)
{
    Spans spans = {0};
    Span open = {0};
    const char *end_tag = text_format(arena, "/%s", name), *empty = text_format(arena, "%s/", name);
    XmlScanner scanner = {.arena = arena, .next = from};
    while (scanner_advance(&scanner) && scanner.next <= to) {
        if (scanner_at(&scanner, name)) {
            open = (Span){scanner.token_start, .inside = scanner.next};
        } else if (scanner_at(&scanner, empty)) {
            *LIST_ADD(arena, &spans) = (Span){scanner.token_start, .end = scanner.next};
        } else if (scanner_at(&scanner, end_tag) && open.start) {
            *LIST_ADD(arena, &spans) =
                (Span){open.start, open.inside, scanner.token_start, scanner.next};
            open = (Span){0};
        }
    }
    return spans;
}

/* The client keeps the last of several, so that is the one to read and to change. */
static const Span *last_child(Arena *arena, const Span *parent, const char *name)
{
    Spans spans =
        parent->inside ? elements_in(arena, parent->inside, parent->inside_end, name) : (Spans){0};
    return spans.count ? &spans.items[spans.count - 1] : NULL;
}

static const char *child_text(Arena *arena, const Span *parent, const char *name)
{
    const Span *child = last_child(arena, parent, name);
    const char *value = "";
    XmlScanner scanner = {.arena = arena, .next = child ? child->start : ""};
    if (scanner_advance(&scanner))
        scanner_text(&scanner, name, &value);
    return value;
}

static const Span *last_entry(Arena *arena, const Span *root, ConfigEntry entry)
{
    const Span *found = NULL;
    FOR_EACH (span, elements_in(arena, root->inside, root->inside_end,
                                entry.plan_class ? "app_version" : "app"))
        if (text_equal(child_text(arena, span, entry.plan_class ? "app_name" : "name"),
                       entry.app_name) &&
            (!entry.plan_class ||
             text_equal(child_text(arena, span, "plan_class"), entry.plan_class)))
            found = span;
    return found;
}

static const char *element(Arena *arena, const char *name, const char *value)
{
    return text_format(arena, "<%s>%s</%s>", name, xml_escape(arena, value, XML_AS_CLIENT_TEXT),
                       name);
}

static const char *spliced(Arena *arena, const char *text, const char *from, const char *to,
                           const char *middle)
{
    return text_format(arena, "%.*s%s%s", (int)(from - text), text, middle, to);
}

/* `lines` become the parent's last children, indented as far as the level asks. */
static const char *with_lines(Arena *arena, const char *text, const Span *parent, int level,
                              Words lines)
{
    const char *newline = strstr(text, "\r\n") ? "\r\n" : "\n", *at = parent->inside_end;
    while (at > parent->inside && strchr(" \t\r\n", at[-1]))
        at--;
    Buffer added = {0};
    FOR_EACH (line, lines)
        buffer_format(arena, &added, "%s%*s%s", newline, 2 * level, "", *line);
    if (!memchr(at, '\n', (size_t)(parent->inside_end - at)))
        buffer_format(arena, &added, "%s%*s", newline, 2 * level - 2, "");
    return spliced(arena, text, at, at, buffer_text(&added));
}

static Words new_entry(Arena *arena, ConfigEntry entry)
{
    const char *tag = entry.plan_class ? "app_version" : "app";
    Words lines = WORDS(arena, text_format(arena, "<%s>", tag));
    words_format(arena, &lines, "  %s",
                 element(arena, entry.plan_class ? "app_name" : "name", entry.app_name));
    if (!is_empty(entry.plan_class))
        words_format(arena, &lines, "  %s", element(arena, "plan_class", entry.plan_class));
    words_format(arena, &lines, "</%s>", tag);
    return lines;
}

/* Each step makes one thing that is missing, or sets the value and says that it is done. */
static const char *next_step(Arena *arena, const char *text, ConfigEntry entry, Words path,
                             const char *value, bool *is_done)
{
    Spans roots = elements_in(arena, text, text + strlen(text), "app_config");
    if (!roots.count)
        return NULL;
    if (!roots.items->inside)
        return spliced(arena, text, roots.items->start, roots.items->end,
                       "<app_config></app_config>");
    const Span *parent = last_entry(arena, roots.items, entry);
    if (!parent)
        return with_lines(arena, text, roots.items, 1, new_entry(arena, entry));
    for (size_t depth = 0; depth < path.count; depth++) {
        const char *name = path.items[depth];
        const Span *child = last_child(arena, parent, name);
        *is_done = depth + 1 == path.count;
        const char *made = element(arena, name, *is_done ? value : "");
        if (!child)
            return with_lines(arena, text, parent, 2 + (int)depth, WORDS(arena, made));
        if (*is_done || !child->inside)
            return spliced(arena, text, child->start, child->end, made);
        parent = child;
    }
    return NULL;
}

const char *config_with_value(Arena *arena, const char *text, ConfigEntry entry, const char *path,
                              const char *value)
{
    enum { MOST_STEPS = 4 };
    bool is_done = false;
    for (int step = 0; step < MOST_STEPS && text && !is_done; step++)
        text = next_step(arena, text, entry, text_split(arena, path, "/"), value, &is_done);
    return is_done ? text : NULL;
}
