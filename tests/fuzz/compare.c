/* The input holds two results, separated by its first byte of value 1. They are compared by every
 * method but the validator. */
#include "archive/archive.h"
#include "compare/comparison.h"
#include "fuzz.h"

typedef struct {
    const char *text, *path;
    size_t size;
} Result;

static Result result_of(Arena *arena, const char *name, const char *bytes, size_t size)
{
    return (Result){text_slice(arena, bytes, size), scratch_file(arena, name, bytes, size), size};
}

static Answer answer(const Rule *rule, Result expected, Result actual)
{
    SCOPED_ARENA(arena);
    Comparison comparison = compare_files(&arena, rule, "out", expected.path, actual.path);
    REQUIRE(starts_with(comparison_sentence(&arena, &comparison), "out "));
    return comparison_matches(&comparison);
}

static bool match(const Rule *rule, Result expected, Result actual)
{
    return answer(rule, expected, actual) == YES;
}

/* Decoding takes out a byte-order mark, and the NUL bytes of UTF-16. */
static bool is_plain(Result result)
{
    return strlen(result.text) == result.size && !strpbrk(result.text, "\xEF\xFE");
}

/* Without a tolerance, only separators and order may differ between two results that match. */
static bool same_bytes_but_for_separators(Result a, Result b)
{
    long surplus[256] = {0};
    for (size_t i = 0; i < a.size; i++)
        surplus[(unsigned char)a.text[i]]++;
    for (size_t i = 0; i < b.size; i++)
        surplus[(unsigned char)b.text[i]]--;
    for (int byte = 0; byte < 256; byte++)
        if (surplus[byte] && !(byte && strchr(" \t\r\n\f\v,;", byte)))
            return false;
    return true;
}

static void check_method(Rule rule, Result a, Result b)
{
    bool strictly = match(&rule, a, b);
    REQUIRE(match(&rule, b, a) == strictly);
    /* A key may be spelled in another way. */
    REQUIRE(!strictly || *rule.tags || *rule.key || !is_plain(a) || !is_plain(b) ||
            same_bytes_but_for_separators(a, b));
    rule.relative = rule.absolute = 0.01;
    REQUIRE(match(&rule, a, b) || !strictly);
    if (!*rule.tags) {
        rule.ignore_lines = "%*";
        rule.ignore_from = "#";
        rule.columns = "1 3:0.1";
    }
    if (*rule.key) {
        rule.key_tolerance = 0.5;
        rule.rank = 2;
        rule.may_drop = rule.may_swap = 1;
        rule.swap_columns = "3";
    }
    REQUIRE(answer(&rule, a, a) != NO);
    bool loosely = match(&rule, a, b);
    REQUIRE(loosely || !strictly || *rule.ignore_from);
}

static void rows_may_come_in_any_order(Arena *arena, const Rule *rule, Result a)
{
    if (!is_plain(a) || !strchr(a.text, '\n'))
        return;
    Words lines = text_split(arena, a.text, "\n");
    Buffer text = {0};
    for (size_t i = lines.count; i--;)
        buffer_format(arena, &text, "%s\n", lines.items[i]);
    Result reversed = result_of(arena, "reversed", buffer_text(&text), text.count);
    REQUIRE(packing_of(reversed.path) || match(rule, a, reversed));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *bytes = (const char *)data, *mark = memchr(bytes, 1, size);
    if (!mark)
        return 0;
    Result a = result_of(&arena, "a", bytes, (size_t)(mark - bytes));
    Result b = result_of(&arena, "b", mark + 1, size - a.size - 1);
    /* Packed files would only test zlib and libarchive. */
    if (packing_of(a.path) || packing_of(b.path))
        return 0;

    Rule exact = exact_rule();
    exact.allow_nan = true;
    Rule text = exact, rows = exact, tags = exact;
    REQUIRE(match(&exact, a, b) == (a.size == b.size && memcmp(a.text, b.text, a.size) == 0));
    text.method = "text";
    rows.method = "rows";
    rows.key = "1";
    tags.method = "tags";
    tags.tags = "*";
    check_method(text, a, b);
    check_method(rows, a, b);
    check_method(tags, a, b);
    rows_may_come_in_any_order(&arena, &rows, a);
    return 0;
}
