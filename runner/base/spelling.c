#include "base/spelling.h"

#include "base/decode.h"
#include "base/escape.h"
#include "base/path.h"

#include <unicode/unorm2.h>

static bool is_equivalent(const char *a, const char *b)
{
    SCOPED_ARENA(scratch);
    UErrorCode status = U_ZERO_ERROR;
    int order = unorm_compare(as_utf16(&scratch, a), -1, as_utf16(&scratch, b), -1, 0, &status);
    return U_SUCCESS(status) && order == 0;
}

const char *name_in_any_encoding(Arena *arena, const char *folder, const char *name)
{
    SCOPED_ARENA(scratch);
    if (is_plain_ascii(name) || path_exists(path_join(&scratch, folder, name)))
        return name;
    Words names = tree_names(&scratch, folder), matches = {0};
    FOR_EACH (other, names)
        if (!is_plain_ascii(*other) && is_equivalent(*other, name))
            words_add(&scratch, &matches, *other);
    return matches.count == 1 ? text_copy(arena, matches.items[0]) : name;
}

/* Returns the name in the folder `to` that goes with `name` in the folder `from`. Two different
 * spellings go together only if each is the other's only match. */
static const char *matching_name(Arena *arena, const char *name, const char *from, const char *to)
{
    const char *other = name_in_any_encoding(arena, to, name);
    return other == name || text_equal(name_in_any_encoding(arena, from, other), name) ? other
                                                                                       : name;
}

NamePairs pair_names(Arena *arena, Words names, const char *first, const char *second)
{
    Words sorted = {0};
    FOR_EACH (name, names)
        words_add(arena, &sorted, matching_name(arena, *name, second, first));
    words_sort(&sorted);
    NamePairs pairs = {0};
    FOR_EACH (name, sorted)
        if ((name == sorted.items || !text_equal(name[-1], *name)) &&
            (path_exists(path_join(arena, first, *name)) ||
             path_exists(path_join(arena, second, *name))))
            *LIST_ADD(arena, &pairs) =
                (NamePair){*name, matching_name(arena, *name, first, second)};
    return pairs;
}
