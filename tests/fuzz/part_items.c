/* Fuzzes bisect's splitting of options and their lists, which must lose no word. */
#include "bisect/part_items.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    Words words = text_split(&arena, text_slice(&arena, (const char *)data, size), "|"),
          rejoined = {0};
    FOR_EACH (part, split_command(&arena, (Words){0}, (Words){0}, words, (Words){0}).parts) {
        words_extend(&arena, &rejoined, tool_option_words(&arena, &part->option));
        FOR_EACH (item, part_items(&arena, part))
            REQUIRE(**item && strstr(part->option.value, *item));
    }
    REQUIRE(words_equal(words, rejoined));
    return 0;
}
