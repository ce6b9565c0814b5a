#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

enum { MOST_SLIPS = 3, LETTERS_FOR_A_SLIP = 4 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* A slip adds, drops or changes a letter, or swaps two. So few are allowed that trying each kind
 * in turn is quick, even on long names. */
static bool is_within(const char *a, const char *b, size_t slips)
{
    while (*a && same_letter(*a, *b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= slips;
    if (!slips)
        return false;
    bool swapped = same_letter(a[0], b[1]) && same_letter(a[1], b[0]);
    return is_within(a + 1, b + 1, slips - 1) || is_within(a + 1, b, slips - 1) ||
           is_within(a, b + 1, slips - 1) || (swapped && is_within(a + 2, b + 2, slips - 1));
}

const char *nearest_word(Words candidates, const char *typed)
{
    if (words_contain(candidates, typed))
        return NULL;
    size_t allowed = (strlen(typed) + 1) / LETTERS_FOR_A_SLIP;
    for (size_t slips = 0; slips <= allowed && slips <= MOST_SLIPS; slips++)
        FOR_EACH (candidate, candidates)
            if (*candidate && is_within(*candidate, typed, slips))
                return *candidate;
    return NULL;
}

void error_suggest(Error *error, Words candidates, const char *typed)
{
    const char *meant = nearest_word(candidates, typed);
    if (meant)
        error_set(error, error->cause, "%s; did you mean %s?", error->text, meant);
}
