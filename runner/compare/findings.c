/* Keeps the worst differences, and the largest that were tolerated. */
#include "compare/methods.h"

#include <string.h>

enum { QUOTED_BYTES = 160 };

static const char *quoted(Arena *arena, Value value)
{
    if (!value.text)
        return NULL;
    if (value.length > QUOTED_BYTES)
        return text_format(arena, "%.*s...", QUOTED_BYTES, value.text);
    return value.length ? text_slice(arena, value.text, value.length) : "empty";
}

static Difference copy_for_result(const Comparer *comparer, Difference difference)
{
    Arena *arena = comparer->arena;
    difference.where = quoted(arena, whole_line(difference.where));
    if (comparer->entry)
        difference.where = text_format(arena, "in %s, %s", comparer->entry, difference.where);
    difference.expected = quoted(arena, whole_line(difference.expected));
    difference.actual = quoted(arena, whole_line(difference.actual));
    return difference;
}

void note_difference(const Comparer *comparer, Difference difference)
{
    Difference *worst = comparer->result->worst;
    size_t place = 0;
    comparer->result->differing++;
    while (place < WORST_KEPT && worst[place].where && worst[place].size >= difference.size)
        place++;
    if (place == WORST_KEPT)
        return;
    memmove(worst + place + 1, worst + place, (WORST_KEPT - place - 1) * sizeof *worst);
    worst[place] = copy_for_result(comparer, difference);
}

void add_finding(TextComparer *text, Finding finding)
{
    Finding *worst = text->worst;
    size_t place = WORST_KEPT;
    text->differing++;
    for (; place && (!worst[place - 1].place.text || worst[place - 1].size < finding.size); place--)
        if (place < WORST_KEPT)
            worst[place] = worst[place - 1];
    if (place < WORST_KEPT)
        worst[place] = finding;
}

static Difference to_difference(Arena *arena, const Finding *finding, PlaceNamer *name,
                                const void *context)
{
    const char *where = name(arena, context, finding->place);
    return (Difference){
        finding->column ? text_format(arena, "%s, value %zu", where, finding->column) : where,
        quoted(arena, finding->expected), quoted(arena, finding->actual), finding->size,
        finding->distance};
}

void report_findings(const TextComparer *text, PlaceNamer *name, const void *context)
{
    SCOPED_ARENA(scratch);
    const Comparer *comparer = &text->comparer;
    Comparison *result = comparer->result;
    size_t differing = result->differing + text->differing;
    FOR_EACH_ROW (finding, text->worst)
        if (finding->place.text)
            note_difference(comparer, to_difference(&scratch, finding, name, context));
    result->differing = differing;
    for (int kind = 0; kind < TOLERANCE_KINDS; kind++) {
        const Finding *finding = &text->tolerated[kind];
        Difference *largest = &result->tolerated[kind];
        if (finding->place.text &&
            (!largest->where || (kind == BY_RELATIVE ? finding->size > largest->size
                                                     : finding->distance > largest->distance)))
            *largest = copy_for_result(comparer, to_difference(&scratch, finding, name, context));
    }
    if (text->first_swap.place.text && !result->first_swapped)
        result->first_swapped =
            copy_for_result(comparer, to_difference(&scratch, &text->first_swap, name, context))
                .where;
    if (text->first_nan.place.text) {
        Difference nan =
            copy_for_result(comparer, to_difference(&scratch, &text->first_nan, name, context));
        note_nan_in_both(comparer, nan.where, nan.actual);
    }
}

void note_nan_in_both(const Comparer *comparer, const char *where, const char *spelling)
{
    Comparison *result = comparer->result;
    result->has_nan = true;
    if (!comparer->rule->allow_nan && !result->problem)
        result->problem = text_format(comparer->arena,
                                      "%s is %s in both, so neither is evidence for the other; if "
                                      "that is normal for this app, give the rule allow_nan",
                                      where, spelling);
}
