/* The value of --disturb. What is read must be written in a way that reads back the same. */
#include "watch/disturbance.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    Disturbance first, second;
    if (!disturbance_parse(&arena, text_slice(&arena, (const char *)data, size), &first,
                           IGNORED_ERROR))
        return 0;
    const char *text = disturbance_text(&arena, &first);
    REQUIRE(disturbance_parse(&arena, text, &second, IGNORED_ERROR));
    REQUIRE(text_equal(text, disturbance_text(&arena, &second)));
    REQUIRE(first.point.number == second.point.number);
    return 0;
}
