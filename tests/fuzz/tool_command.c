/* A tool's command line. The first byte picks the tool, and each line is one of its words. */
#include "fuzz.h"
#include "tool/modes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    SCOPED_ARENA(arena);
    Words names = known_tool_names(&arena);
    const KnownTool *tool = known_tool_named(names.items[data[0] % names.count]);
    Words words = WORDS(&arena, first_flag(&arena, tool->programs ? tool->programs : tool->name));
    if (tool->subcommand)
        words_add(&arena, &words, tool->subcommand);
    words_extend(&arena, &words,
                 text_split(&arena, text_slice(&arena, (const char *)data + 1, size - 1), "\n"));
    ToolCommand command = tool_command_parse(&arena, words);
    REQUIRE(command.known == tool);
    tool_other_modes(&arena, &command);

    /* bisect gives the words back to be parsed again, which must not change them further. */
    Words once = tool_command_words(&arena, &command);
    ToolCommand again = tool_command_parse(&arena, once);
    REQUIRE(words_equal(tool_command_words(&arena, &again), once));
    return 0;
}
