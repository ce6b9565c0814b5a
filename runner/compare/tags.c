/* The tags method: values between tags, anywhere in a log. */
#include "compare/methods.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 255, DEEPEST_NESTING = 16 };

/* Where a log's opening and closing tags begin, sorted by name and then by position. */
typedef struct {
    char *text;
    uint32_t *marks;
    size_t count, next;
} Log;

typedef struct {
    char *start, *end; /* its content */
    bool is_closed;
} Element;

typedef struct {
    TextComparer *text;
    Words patterns;
    bool *is_found; /* for each pattern */
    size_t bytes_left;
} TagComparer;

static Value name_at(const char *mark)
{
    const char *name = mark + 1 + (mark[1] == '/');
    return (Value){name, strcspn(name, "<> \n")};
}

static bool is_wanted(TagComparer *tags, const char *mark)
{
    Value name = name_at(mark);
    char copy[LONGEST_NAME + 1];
    bool wanted = false;
    if (!name.length || name.length > LONGEST_NAME || name.text[name.length] != '>')
        return false;
    *(char *)mempcpy(copy, name.text, name.length) = '\0';
    for (size_t i = 0; i < tags->patterns.count; i++) {
        bool matches = fnmatch(tags->patterns.items[i], copy, 0) == 0;
        tags->is_found[i] |= matches && mark[1] != '/';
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
    Log log = {text, .marks = arena_alloc(arena, (most + 1) * sizeof *log.marks)};
    for (const char *at = text; (at = strchr(at, '<')); at++)
        if (is_wanted(tags, at))
            log.marks[log.count++] = (uint32_t)(at - text);
    qsort_r(log.marks, log.count, sizeof *log.marks, by_name, text);
    return log;
}

/* NULL unless the next mark has this name. */
static char *next_mark(const Log *log, Value name)
{
    char *mark = log->next < log->count ? log->text + log->marks[log->next] : NULL;
    return mark && same_text(name_at(mark), name) ? mark : NULL;
}

/* Its `start` is NULL when the log has no more of that name. */
static Element take_element(Log *log, Value name)
{
    for (char *mark; (mark = next_mark(log, name));) {
        log->next++;
        if (mark[1] == '/')
            continue;
        char *start = mark + name.length + 2, *next = next_mark(log, name);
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

static void cannot_tell(TagComparer *tags, Value name, const char *reason)
{
    const Comparer *comparer = &tags->text->comparer;
    if (!comparer->result->problem)
        comparer->result->problem =
            text_format(comparer->arena, "<%.*s> %s", (int)name.length, name.text, reason);
}

static void compare_elements(TagComparer *tags, Value name, size_t number, Element a, Element b)
{
    Place place = {name.text, number};
    Value ours = content_of(a), theirs = content_of(b);
    if (!a.start || !b.start || a.is_closed != b.is_closed) {
        Value cut = whole_line("cut short");
        add_finding(tags->text,
                    (Finding){place, 0, a.is_closed || !a.start ? ours : cut,
                              b.is_closed || !b.start ? theirs : cut, .size = INFINITY});
        return;
    }
    /* What lies in several wanted tags is compared once for each, which must stay bounded. */
    if (ours.length + theirs.length > tags->bytes_left) {
        cannot_tell(tags, name, "and the tags around it are nested too deeply");
        return;
    }
    tags->bytes_left -= ours.length + theirs.length;
    if (!a.is_closed)
        cannot_tell(tags, name, "is cut short in both");
    char after_ours = *a.end, after_theirs = *b.end;
    *a.end = *b.end = '\0';
    compare_values(tags->text, place, a.start, b.start, (Columns){0});
    *a.end = after_ours;
    *b.end = after_theirs;
}

/* An app that is started again may print a result again, which is harmless only if it is the same.
 */
static void compare_name(TagComparer *tags, Log logs[2], Value name)
{
    Log ours = logs[0], theirs = logs[1];
    Occurrences a = occurrences_in(&logs[0], name), b = occurrences_in(&logs[1], name);
    if (a.count == b.count) {
        for (size_t i = 1; i <= a.count; i++)
            compare_elements(tags, name, a.count > 1 ? i : 0, take_element(&ours, name),
                             take_element(&theirs, name));
        return;
    }
    compare_elements(tags, name, 0, a.last, b.last);
    if (a.varies || b.varies)
        cannot_tell(tags, name,
                    "comes more often in one result than in the other, with values that vary");
}

static const char *name_tag(Arena *arena, const void *context, Place place)
{
    (void)context;
    const char *tag = text_format(arena, "<%.*s>", (int)strcspn(place.text, ">"), place.text);
    return place.number ? text_format(arena, "%s number %zu", tag, place.number) : tag;
}

/* The first name that either log has left. Its text is NULL if there is none. */
static Value next_name(const Log logs[2])
{
    Value first = {0};
    for (const Log *log = logs; log < logs + 2; log++) {
        if (log->next == log->count)
            continue;
        Value name = name_at(log->text + log->marks[log->next]);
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
            cannot_tell(&tags, whole_line(tags.patterns.items[i]), "is in neither result");
    if (result->compared == compared && !result->problem)
        result->problem = "the rule's tags hold no value";
    report_findings(text, name_tag, NULL);
}
