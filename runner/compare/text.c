/* Line against line, in order. */
#include "compare/methods.h"

#include <math.h>

void compare_text(const Comparer *comparer, char *expected, char *actual)
{
    Lines ours = lines_of(comparer, expected), theirs = lines_of(comparer, actual);
    for (size_t i = 0; i < ours.count || i < theirs.count; i++) {
        SCOPED_ARENA(scratch);
        const Line none = {0}, *a = i < ours.count ? &ours.items[i] : &none,
                   *b = i < theirs.count ? &theirs.items[i] : &none;
        const char *where = text_format(&scratch, "line %zu", b->text ? b->number : a->number);
        if (a->text && b->text)
            compare_values(comparer, where, values_of(&scratch, a->text),
                           values_of(&scratch, b->text));
        else
            note_difference(comparer, (Difference){where, a->text, b->text, INFINITY});
    }
}
