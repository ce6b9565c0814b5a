/* Fuzzes the probe's search for #include lines. */
#include "fuzz.h"

/* NOLINTNEXTLINE(bugprone-suspicious-include): the probe's code is in no library. */
#include "probe/opencl/record/directives.c"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *text = text_slice(&arena, (const char *)data, size), *end = text + strlen(text);
    Directive directive;
    for (const char *at = text, *before = at; next_directive(&at, &directive); before = at) {
        REQUIRE(at > before);
        REQUIRE(at <= end);
        REQUIRE(!strchr(directive.operand, '\n'));
        REQUIRE(strlen(directive.operand) < (size_t)(at - before));
    }
    return 0;
}
