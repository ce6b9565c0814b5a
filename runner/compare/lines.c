/* Implements the text method, which compares line with line, in order. */
#include "compare/methods.h"

#include <math.h>
#include <sys/param.h>

static const char *name_line(Arena *arena, const void *context, Place place)
{
    (void)context;
    return text_format(arena, "line %zu", place.number);
}

void compare_lines(TextComparer *text, char *expected, char *actual)
{
    const Rule *rule = text->comparer.rule;
    LineReader expected_lines = {.rule = rule, .rest = expected},
               actual_lines = {.rule = rule, .rest = actual};
    for (;; text->lines++) {
        const char *a = next_line(&expected_lines), *b = next_line(&actual_lines);
        if (!a && !b)
            break;
        Place place = b ? (Place){b, actual_lines.number} : (Place){a, expected_lines.number};
        if (a && b)
            compare_values(text, place, a, b, (Columns){0});
        else
            add_finding(text, (Finding){place, 0, whole_line(a), whole_line(b), .size = INFINITY});
    }
    text->comparer.result->ignored_lines += MAX(expected_lines.ignored, actual_lines.ignored);
    report_findings(text, name_line, NULL);
}
