/* Implements the tags method, which compares the values between tags anywhere in a log. */
#include "compare/methods.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 255, DEEPEST_NESTING = 16 };

/* `tag_offsets` says where the wanted opening and closing tags begin. It is sorted by name, and
 * then by position. */
typedef struct {
    char *text;
    uint32_t *tag_offsets;
    size_t count, next;
} Log;

typedef struct {
    char *start, *end; /* These enclose the element's content. */
    bool is_closed;
} Element;

typedef struct {
    TextComparer *text;
    Words patterns;
    bool *is_found; /* This has an entry for each pattern. */
    size_t bytes_left;
} TagComparer;

static Value name_at(const char *tag)
{
    const char *name = tag + 1 + (tag[1] == '/');
    return (Value){name, strcspn(name, "<> \n")};
}

static bool is_wanted(TagComparer *tags, const char *tag)
{
    Value name = name_at(tag);
    char copy[LONGEST_NAME + 1];
    bool wanted = false;
    if (!name.length || name.length > LONGEST_NAME || name.text[name.length] != '>')
        return false;
    *(char *)mempcpy(copy, name.text, name.length) = '\0';
    for (size_t i = 0; i < tags->patterns.count; i++) {
        bool matches = fnmatch(tags->patterns.items[i], copy, 0) == 0;
        tags->is_found[i] |= matches && tag[1] != '/';
        wanted |= matches;
    }
    return wanted;
}

static int by_name(const void *left, const void *right, void *text)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = order_of_texts(name_at((char *)text + a), name_at((char *)text + b));
    return order ? order : (a > b) - (a < b);
}

static Log log_of(Arena *arena, TagComparer *tags, char *text)
{
    size_t most = 0;
    for (const char *at = text; (at = strchr(at, '<')); at++)
        most += is_wanted(tags, at);
    Log log = {text, .tag_offsets = arena_alloc(arena, (most + 1) * sizeof *log.tag_offsets)};
    for (const char *at = text; (at = strchr(at, '<')); at++)
        if (is_wanted(tags, at))
            log.tag_offsets[log.count++] = (uint32_t)(at - text);
    qsort_r(log.tag_offsets, log.count, sizeof *log.tag_offsets, by_name, text);
    return log;
}

/* Returns NULL unless the next tag has this name. */
static char *next_tag(const Log *log, Value name)
{
    char *tag = log->next < log->count ? log->text + log->tag_offsets[log->next] : NULL;
    return tag && same_text(name_at(tag), name) ? tag : NULL;
}

/* The result's `start` is NULL when the log has no more elements of that name. */
static Element take_element(Log *log, Value name)
{
    for (char *tag; (tag = next_tag(log, name));) {
        log->next++;
        if (tag[1] == '/')
            continue;
        char *start = tag + name.length + 2, *next = next_tag(log, name);
        bool is_closed = next && next[1] == '/';
        return (Element){start, is_closed ? next : strchrnul(start, '<'), is_closed};
    }
    return (Element){0};
}

static Value content_of(Element element)
{
    return (Value){element.start, element.start ? (size_t)(element.end - element.start) : 0};
}

typedef struct {
    size_t count;
    Element last;
    bool varies;
} Occurrences;

static Occurrences occurrences_in(Log *log, Value name)
{
    Occurrences found = {0};
    for (Element element; (element = take_element(log, name)).start; found.count++) {
        found.varies |= found.count && !same_text(content_of(found.last), content_of(element));
        found.last = element;
    }
    return found;
}

static void set_problem(TagComparer *tags, Value name, const char *reason)
{
    const Comparer *comparer = &tags->text->comparer;
    if (!comparer->result->problem)
        comparer->result->problem =
            text_format(comparer->arena, "<%.*s> %s", (int)name.length, name.text, reason);
}

static void compare_elements(TagComparer *tags, Value name, size_t number, Element a, Element b)
{
    Place place = {name.text, number};
    Value expected = content_of(a), actual = content_of(b);
    if (!a.start || !b.start || a.is_closed != b.is_closed) {
        Value cut = whole_line("cut short");
        add_finding(tags->text,
                    (Finding){place, 0, a.is_closed || !a.start ? expected : cut,
                              b.is_closed || !b.start ? actual : cut, .size = INFINITY});
        return;
    }
    /* Text inside several wanted tags is compared once for each of them, so deep nesting could take
     * very long. */
    if (expected.length + actual.length > tags->bytes_left) {
        set_problem(tags, name, "and the tags around it are nested too deeply");
        return;
    }
    tags->bytes_left -= expected.length + actual.length;
    if (!a.is_closed)
        set_problem(tags, name, "is cut short in both");
    char after_expected = *a.end, after_actual = *b.end;
    *a.end = *b.end = '\0';
    compare_values(tags->text, place, a.start, b.start, (Columns){0});
    *a.end = after_expected;
    *b.end = after_actual;
}

/* An app that is restarted may print a result again. That is harmless only if the result is the
 * same each time. */
static void compare_name(TagComparer *tags, Log logs[2], Value name)
{
    Log expected = logs[0], actual = logs[1];
    Occurrences a = occurrences_in(&logs[0], name), b = occurrences_in(&logs[1], name);
    if (a.count == b.count) {
        for (size_t i = 1; i <= a.count; i++)
            compare_elements(tags, name, a.count > 1 ? i : 0, take_element(&expected, name),
                             take_element(&actual, name));
        return;
    }
    compare_elements(tags, name, 0, a.last, b.last);
    if (a.varies || b.varies)
        set_problem(tags, name,
                    "comes more often in one result than in the other, with values that vary");
}

static const char *name_tag(Arena *arena, const void *context, Place place)
{
    (void)context;
    const char *tag = text_format(arena, "<%.*s>", (int)strcspn(place.text, ">"), place.text);
    return place.number ? text_format(arena, "%s number %zu", tag, place.number) : tag;
}

/* Returns the first name that either log has left. Its text is NULL if there is none. */
static Value next_name(const Log logs[2])
{
    Value first = {0};
    for (const Log *log = logs; log < logs + 2; log++) {
        if (log->next == log->count)
            continue;
        Value name = name_at(log->text + log->tag_offsets[log->next]);
        first = !first.text || order_of_texts(name, first) < 0 ? name : first;
    }
    return first;
}

void compare_tags(TextComparer *text, char *expected, char *actual)
{
    SCOPED_ARENA(scratch);
    Comparison *result = text->comparer.result;
    if (!*expected && !*actual)
        return;
    TagComparer tags = {text, text_split(&scratch, text->comparer.rule->tags, "|"),
                        .bytes_left = DEEPEST_NESTING * (strlen(expected) + strlen(actual))};
    tags.is_found = arena_alloc(&scratch, tags.patterns.count + 1);
    Log logs[] = {log_of(&scratch, &tags, expected), log_of(&scratch, &tags, actual)};
    size_t compared = result->compared;
    for (Value name; (name = next_name(logs)).text;)
        compare_name(&tags, logs, name);
    Words optional = text_split(&scratch, text->comparer.rule->optional_tags, "|");
    for (size_t i = 0; i < tags.patterns.count; i++)
        if (!tags.is_found[i] && !words_contain(optional, tags.patterns.items[i]))
            set_problem(&tags, whole_line(tags.patterns.items[i]), "is in neither result");
    if (result->compared == compared && !result->problem)
        result->problem = "the rule's tags hold no value";
    report_findings(text, name_tag, NULL);
}
