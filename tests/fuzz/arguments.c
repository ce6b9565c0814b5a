/* Fuzzes the splitting of command lines, by the client's rules and by those of a Windows
 * program. */
#include "task/arguments.h"
#include "fuzz.h"

static void require_same(Words a, Words b)
{
    REQUIRE(a.count == b.count);
    for (size_t i = 0; i < a.count; i++)
        REQUIRE(text_equal(a.items[i], b.items[i]));
}

/* bisect splits --extra-args and joins them again, and must then run the same command. */
static void quoting_undoes_splitting(Arena *arena, const char *line)
{
    Words words = split_arguments(arena, line), kept = {0}, quoted = {0};
    FOR_EACH (word, words) {
        if (!**word) /* The client's rules cannot express an empty word before the end. */
            continue;
        words_add(arena, &kept, *word);
        words_add(arena, &quoted, quote_argument(arena, *word));
    }
    require_same(split_arguments(arena, words_join(arena, quoted, " ")), kept);
}

/* By Microsoft's rules, backslashes are doubled before any quote, even the closing one. */
static const char *windows_quoted(Arena *arena, const char *word)
{
    Buffer text = {0};
    buffer_add(arena, &text, "\"", 1);
    for (;; word++) {
        size_t slashes = strspn(word, "\\");
        buffer_add(arena, &text, word, slashes);
        if (!word[slashes] || word[slashes] == '"')
            buffer_add(arena, &text, word, slashes);
        word += slashes;
        if (!*word)
            return text_format(arena, "%s\"", buffer_text(&text));
        buffer_format(arena, &text, "%s%c", *word == '"' ? "\\" : "", *word);
    }
}

static void windows_splitting_undoes_quoting(Arena *arena, Words words)
{
    Words quoted = {0};
    FOR_EACH (word, words)
        words_add(arena, &quoted, windows_quoted(arena, *word));
    require_same(split_windows_arguments(arena, words_join(arena, quoted, " ")), words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *line = text_slice(&arena, (const char *)data, size);
    quoting_undoes_splitting(&arena, line);
    windows_splitting_undoes_quoting(&arena, text_split(&arena, line, "|"));
    windows_splitting_undoes_quoting(&arena, split_windows_arguments(&arena, line));
    if (!strpbrk(line, "\"'")) {
        require_same(split_arguments(&arena, line), text_split(&arena, line, " \t\n\v\f\r"));
        require_same(split_windows_arguments(&arena, line), text_split(&arena, line, " \t"));
    }
    return 0;
}
