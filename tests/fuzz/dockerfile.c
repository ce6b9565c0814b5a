/* Fuzzes the reading of a Dockerfile. */
#include "task/dockerfile.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *text = text_slice(&arena, (const char *)data, size);
    Dockerfile dockerfile;
    if (!dockerfile_parse(&arena, text, WORDS(&arena, "BASE=debian"), &dockerfile, IGNORED_ERROR))
        return 0;
    /* Each name becomes an argument of the engine. */
    FOR_EACH (image, dockerfile.images)
        REQUIRE(**image && **image != '-' && !strpbrk(*image, " $\n"));
    REQUIRE(strstr(dockerfile_labelled(&arena, &dockerfile, "a=b"), "\nLABEL a=b\n"));
    return 0;
}
