#include "task/folding_secrets.h"

#include "base/access.h"
#include "base/decode.h"
#include "base/path.h"
#include "task/folding_directory.h"

/* A client keeps a file for each unit that it ever finished. They repeat the same few passkeys. */
enum { MOST_CREDIT_FILES = 300, LARGEST_TEXT = 1 << 20, SHORTEST_KEY = 16, LONGEST_VALUE = 256 };

/* Reads `": "VALUE"` of JSON, and `>VALUE<`, ` v="VALUE"` or ` value='VALUE'` of XML. */
static const char *value_after_name(Arena *arena, const char *at)
{
    if (!*at || !strchr("\"> \t\r\n", *at))
        return "";
    const char *gap = at + (*at == '"');
    gap += strspn(gap, " \t\r\n");
    size_t word = starts_with(gap, "value") ? strlen("value") : *gap == 'v';
    gap += word + strspn(gap + word, " \t");
    if (!*gap || !strchr(word ? "=" : ":>", *gap))
        return "";
    gap += 1 + strspn(gap + 1, " \t\r\n");
    bool is_quoted = *gap == '"' || *gap == '\'';
    const char *value = text_slice(arena, gap + is_quoted, strnlen(gap + is_quoted, LONGEST_VALUE));
    const char *ends = is_quoted ? text_slice(arena, gap, 1) : "<,{}[ \r\n";
    return text_trim(arena, text_slice(arena, value, strcspn(value, ends)));
}

static Words values_named(Arena *arena, const char *text, const char *names)
{
    Words values = {0};
    FOR_EACH (name, text_split(arena, names, "|"))
        for (const char *at = text; (at = strstr(at, *name)); at++)
            if (at > text && strchr("\"<", at[-1]))
                words_add(arena, &values, value_after_name(arena, at + strlen(*name)));
    return values;
}

void learn_folding_text(Arena *arena, Privacy *privacy, const char *text)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (value,
              values_named(&scratch, text,
                           "passkey|key|project-key|token|account-token|password|proxy-pass"))
        if (!matches_any("null|true|false", *value) && (*value)[strspn(*value, "*")])
            privacy_add_secret(arena, privacy, *value);
    FOR_EACH (value, values_named(&scratch, text, "user"))
        if (**value && strcasecmp(*value, "Anonymous") != 0)
            privacy_add_name(arena, privacy, *value, ANONYMOUS_USER);
}

/* A key is learnt line by line, since a copy may have other line ends or be cut short. A word with
 * a dot is an address, and a short one with no digit a name. A core may hold those too. */
static void learn_long_words(Arena *arena, Privacy *privacy, const char *text)
{
    SCOPED_ARENA(scratch);
    text = text_replace(&scratch, text, "\\n", "\n");
    FOR_EACH (word, text_split(&scratch, text, " \t\r\n\",{}[]"))
        if (strlen(*word) >= (strpbrk(*word, "0123456789") ? SHORTEST_KEY : 2 * SHORTEST_KEY) &&
            !strchr(*word, '.'))
            privacy_add_secret(arena, privacy, *word);
}

void learn_folding_rows(Arena *arena, Privacy *privacy, DatabaseRows rows)
{
    FOR_EACH (row, rows) {
        learn_folding_text(arena, privacy, row->value);
        if (!text_equal(row->table, "config"))
            continue;
        if (matches_any("key|account", row->name))
            learn_long_words(arena, privacy, row->value);
        else if (ends_with(row->name, "token"))
            privacy_add_secret(arena, privacy, row->value);
        else if (matches_any("machine-name|machine-id", row->name) && *row->value)
            privacy_add_name(arena, privacy, row->value, ANONYMOUS_HOST);
    }
}

static void learn_file(Arena *arena, Privacy *privacy, const char *path, Words *unreadable)
{
    SCOPED_ARENA(scratch);
    Buffer text;
    if (read_text_file(&scratch, path, LARGEST_TEXT, &text, IGNORED_ERROR))
        learn_folding_text(arena, privacy, buffer_text(&text));
    else if (path_exists(path) || !check_access(path, IGNORED_ERROR))
        words_add(arena, unreadable, text_copy(arena, path));
}

void learn_folding_directory(Arena *arena, Privacy *privacy, ClientDirectory *directory)
{
    SCOPED_ARENA(scratch);
    const char *path = directory->path;
    bool is_v8 = folding_directory_at(&scratch, path);
    if (!is_v8 && !is_directory(path_join(&scratch, path, "cores")))
        return;
    DatabaseRows rows = {0};
    if (is_v8 && !folding_rows_read(&scratch, path, &rows, IGNORED_ERROR))
        words_add(arena, &directory->unreadable, path_join(arena, path, CLIENT_DATABASE));
    learn_folding_rows(arena, privacy, rows);
    directory->has_state = true;
    directory->has_account_key = rows.count || !is_v8;
    FOR_EACH (file, WORDS(&scratch, path_join(&scratch, path, "config.xml"),
                          is_v8 ? "/etc/fah-client/config.xml" : "/etc/fahclient/config.xml"))
        learn_file(arena, privacy, *file, &directory->unreadable);
    Words credits = paths_matching(
        &scratch, path_join(&scratch, glob_escape(&scratch, path), "credits/*/*/*.json"));
    for (size_t i = 0; i < credits.count && i < MOST_CREDIT_FILES; i++)
        learn_file(arena, privacy, credits.items[credits.count - 1 - i], &(Words){0});
}
