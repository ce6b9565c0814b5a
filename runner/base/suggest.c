#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

enum { MOST_EDITS = 3, LETTERS_PER_EDIT = 4 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* An edit adds, drops or changes a letter, or swaps two. So few edits are allowed that trying each
 * kind in turn is quick, even on long names. */
static bool is_within_edits(const char *a, const char *b, size_t edits)
{
    while (*a && same_letter(*a, *b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= edits;
    if (!edits)
        return false;
    bool swapped = same_letter(a[0], b[1]) && same_letter(a[1], b[0]);
    return is_within_edits(a + 1, b + 1, edits - 1) || is_within_edits(a + 1, b, edits - 1) ||
           is_within_edits(a, b + 1, edits - 1) ||
           (swapped && is_within_edits(a + 2, b + 2, edits - 1));
}

const char *nearest_word(Words candidates, const char *typed)
{
    if (words_contain(candidates, typed))
        return NULL;
    size_t allowed = (strlen(typed) + 1) / LETTERS_PER_EDIT;
    for (size_t edits = 0; edits <= allowed && edits <= MOST_EDITS; edits++)
        FOR_EACH (candidate, candidates)
            if (*candidate && is_within_edits(*candidate, typed, edits))
                return *candidate;
    return NULL;
}

void error_suggest(Error *error, Words candidates, const char *typed)
{
    const char *meant = nearest_word(candidates, typed);
    if (meant)
        error_set(error, error->cause, "%s; did you mean %s?", error->text, meant);
}
