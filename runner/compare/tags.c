/* Values between tags, anywhere in a log. Of a tag that comes twice, the last counts. */
#include "base/index.h"
#include "compare/methods.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name, *text[2];
} Tag;

typedef struct {
    LIST(Tag *) in_order;
    Index by_name;
} Tags;

static void gather(const Comparer *comparer, const char *log, size_t side, Tags *tags)
{
    Arena *scratch = comparer->scratch;
    for (const char *at = log; (at = strchr(at, '<')); at++) {
        size_t length = strcspn(at + 1, "<> \n");
        const char *start = at + length + 2;
        if (at[length + 1] != '>' || at[1] == '/')
            continue;
        Tag *tag = ARENA_COPY(scratch, (Tag){.name = text_slice(scratch, at + 1, length)});
        if (!matches_any(comparer->rule->tags, tag->name))
            continue;
        index_add(scratch, &tags->by_name, tag->name, tag);
        Tag *known = (Tag *)index_find(&tags->by_name, tag->name);
        if (known == tag)
            *LIST_ADD(scratch, &tags->in_order) = tag;
        const char *end = start + strcspn(start, "<");
        bool closed = starts_with(end, "</") && starts_with(end + 2, tag->name);
        const char *values =
            text_replace(scratch, text_slice(scratch, start, (size_t)(end - start)), "\n", " ");
        known->text[side] = closed ? values : text_format(scratch, "(cut-short) %s", values);
    }
}

void compare_tags(const Comparer *comparer, char *expected, char *actual)
{
    Tags tags = {0};
    gather(comparer, expected, 0, &tags);
    gather(comparer, actual, 1, &tags);
    FOR_EACH (tag, tags.in_order) {
        SCOPED_ARENA(scratch);
        const char *where = text_format(&scratch, "<%s>", (*tag)->name), **text = (*tag)->text;
        if (text[0] && text[1])
            compare_values(comparer, where, values_of(&scratch, text[0]),
                           values_of(&scratch, text[1]));
        else
            note_difference(comparer, (Difference){where, text[0], text[1], INFINITY});
    }
}
