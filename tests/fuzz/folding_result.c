/* The input is a Folding@home result. It is compared with itself, and with its own first part. */
#include "archive/members.h"
#include "compare/comparison.h"
#include "fuzz.h"

static Answer answer(const Rule *rule, const char *expected, const char *actual)
{
    SCOPED_ARENA(arena);
    Comparison comparison = compare_files(&arena, rule, "out", expected, actual);
    REQUIRE(starts_with(comparison_sentence(&arena, &comparison), "out "));
    REQUIRE(!proves_nothing(&comparison));
    return comparison_matches(&comparison);
}

/* Unpacking gigabytes would only test the libraries' speed. */
static bool is_small(const char *path, off_t offset)
{
    SCOPED_ARENA(arena);
    Error error;
    TarRequest request = {path, offset, .limit = 1 << 20};
    return tar_contents_read(&arena, request, &(TarContents){0}, &error) ||
           !strstr(error.text, "more than the limit");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *whole = scratch_file(&arena, "whole", data, size);
    const char *part = scratch_file(&arena, "part", data, size ? size * data[size - 1] / 256 : 0);
    if (!is_small(whole, 0) || !is_small(whole, 512))
        return 0;
    looks_like_folding_result(whole);
    Rule rule = rule_of_layout(&folding_layout), strict = rule_without_tolerance(&rule);
    REQUIRE(answer(&strict, whole, whole) != NO);
    Answer loosely = answer(&rule, whole, part), strictly = answer(&strict, whole, part);
    REQUIRE(loosely == strictly || (loosely == UNKNOWN && strictly == NO));
    return 0;
}
