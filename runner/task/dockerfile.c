#include "task/dockerfile.h"

#include "base/file.h"
#include "base/path.h"
#include "base/variables.h"

#include <ctype.h>
#include <string.h>

enum { MOST_NAMES = 1000, LONGEST_VALUE = 4096 };

#define BLANKS " \t\r"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
/* podman takes a name with one of these beginnings for a file or a server, and not for an image. */
#define TRANSPORTS "*://*|dir:*|oci:*|sif:*|tarball:*|*-archive:*|docker-daemon:*|*-storage:*"

typedef struct {
    Arena *arena;
    const char *at;
    char escape;
    size_t names; /* This counts each mention of an image, a stage or an argument. */
    Words given, values, stages;
    Dockerfile *dockerfile;
    Error *error;
} Reader;

static const char *next_line(Reader *reader)
{
    size_t length = strcspn(reader->at, "\n");
    const char *line = text_trim(reader->arena, text_slice(reader->arena, reader->at, length));
    reader->at += length + (reader->at[length] != 0);
    return line;
}

static const char *directive_of(Arena *arena, const char *line)
{
    return text_lower(arena, words_join(arena, text_split(arena, line, BLANKS), ""));
}

/* Joins the lines of one instruction. Comments and blank lines may lie between them. */
static Words next_instruction(Reader *reader)
{
    Buffer joined = {0};
    while (*reader->at) {
        bool is_indented = strchr(BLANKS, *reader->at);
        const char *line = next_line(reader);
        if (!reader->dockerfile->stage_tops.count &&
            text_equal(directive_of(reader->arena, line), "#escape=`"))
            reader->escape = '`';
        if (!*line || *line == '#')
            continue;
        size_t length = strlen(line);
        bool goes_on = line[length - 1] == reader->escape;
        buffer_add(reader->arena, &joined, " ", is_indented);
        buffer_add(reader->arena, &joined, line, length - goes_on);
        if (!goes_on)
            break;
    }
    return text_split(reader->arena, buffer_text(&joined), BLANKS);
}

static const char *unquoted(Arena *arena, const char *word)
{
    return words_join(arena, text_split(arena, word, "\"'"), "");
}

/* A script in a here-document may well have a line that begins with "from". */
static void skip_documents(Reader *reader, Words words)
{
    FOR_EACH (word, words) {
        if (!matches_any("<<[-A-Za-z_\"']*", *word))
            continue;
        const char *end = unquoted(reader->arena, *word + 2 + ((*word)[2] == '-'));
        while (*reader->at && !text_equal(next_line(reader), end))
            continue;
    }
}

static const char *value_in(Words variables, const char *name)
{
    size_t length = strlen(name);
    FOR_EACH (variable, variables)
        if (starts_with(*variable, name) && (*variable)[length] == '=')
            return *variable + length + 1;
    return NULL;
}

/* What cannot be worked out keeps its dollar sign. */
static const char *expanded(const Reader *reader, const char *word)
{
    Arena *arena = reader->arena;
    Buffer text = {0};
    const char *at = unquoted(arena, word);
    for (const char *sign; (sign = strchr(at, '$')) && text.count < LONGEST_VALUE;) {
        bool has_braces = sign[1] == '{';
        const char *name = sign + 1 + has_braces, *after = name + strspn(name, NAME_CHARACTERS);
        const char *end = has_braces ? strchr(after, '}') : after;
        const char *value =
            value_in(reader->values, text_slice(arena, name, (size_t)(after - name)));
        bool has_default = has_braces && end && starts_with(after, ":-");
        if (has_default && is_empty(value))
            value = text_slice(arena, after + 2, (size_t)(end - after - 2));
        if (!value || (end != after && !has_default))
            break;
        buffer_format(arena, &text, "%.*s%s", (int)(sign - at), at, value);
        at = end + has_braces;
    }
    buffer_add(arena, &text, at, strlen(at));
    return text.count < LONGEST_VALUE ? buffer_text(&text) : "$";
}

static bool check_limits(const Reader *reader)
{
    return reader->names <= MOST_NAMES ||
           FAIL(reader->error, CAUSE_BAD_INPUT,
                "it names more than %d images, stages and arguments", MOST_NAMES);
}

static bool need_image(Reader *reader, const char *word)
{
    reader->names++;
    const char *name = expanded(reader, word);
    if (text_equal(name, "scratch") ||
        words_contain(reader->stages, text_lower(reader->arena, name)) ||
        (*name && !name[strspn(name, "0123456789")]))
        return true;
    if (!isalnum((unsigned char)*name) || name[strspn(name, NAME_CHARACTERS "./:@-")] ||
        matches_any(TRANSPORTS, name))
        return FAIL(reader->error, CAUSE_BAD_INPUT, "cannot tell which image \"%.200s\" is", word);
    words_add_once(reader->arena, &reader->dockerfile->images, name);
    return true;
}

static bool read_from(Reader *reader, Words words)
{
    size_t first = 1;
    while (first < words.count && starts_with(words.items[first], "--"))
        first++;
    if (!need_image(reader, first < words.count ? words.items[first] : ""))
        return false;
    if (first + 2 < words.count)
        words_add(reader->arena, &reader->stages,
                  text_lower(reader->arena, words.items[first + 2]));
    Dockerfile *dockerfile = reader->dockerfile;
    *LIST_ADD(reader->arena, &dockerfile->stage_tops) = (size_t)(reader->at - dockerfile->text);
    return true;
}

static void read_argument(Reader *reader, const char *word)
{
    Arena *arena = reader->arena;
    reader->names++;
    size_t length = strcspn(word, "=");
    const char *name = text_slice(arena, word, length), *value = value_in(reader->given, name);
    if (!value && word[length])
        value = expanded(reader, word + length + 1);
    if (value)
        variables_put(arena, &reader->values, text_format(arena, "%s=%s", name, value));
}

static bool read_word(Reader *reader, const char *verb, const char *word, bool is_option)
{
    Dockerfile *dockerfile = reader->dockerfile;
    if (text_equal(verb, "arg") && !dockerfile->stage_tops.count)
        read_argument(reader, word);
    if (text_equal(verb, "add") && !dockerfile->download && matches_any("*://*|*git@*", word))
        dockerfile->download = word;
    if (!is_option || !matches_any("copy|run", verb))
        return true;
    FOR_EACH (part, text_split(reader->arena, word, ","))
        if (matches_any("--from=*|--mount=from=*|from=*", *part) &&
            (!need_image(reader, strstr(*part, "from=") + strlen("from=")) ||
             !check_limits(reader)))
            return false;
    return true;
}

static bool read_instruction(Reader *reader, Words words)
{
    const char *verb = text_lower(reader->arena, words.items[0]);
    if (text_equal(verb, "from"))
        return read_from(reader, words) && check_limits(reader);
    if (text_equal(verb, "onbuild") && words.count > 1)
        verb = text_lower(reader->arena, *(words.count--, ++words.items));
    reader->dockerfile->runs_commands |= text_equal(verb, "run");
    bool is_option = true;
    for (size_t i = 1; i < words.count; i++) {
        is_option &= starts_with(words.items[i], "--");
        if (!read_word(reader, verb, words.items[i], is_option) || !check_limits(reader))
            return false;
    }
    if (matches_any("run|copy|add", verb))
        skip_documents(reader, words);
    return true;
}

bool dockerfile_parse(Arena *arena, const char *text, Words arguments, Dockerfile *dockerfile,
                      Error *error)
{
    *dockerfile = (Dockerfile){.text = starts_with(text, "\xef\xbb\xbf") ? text + 3 : text};
    Reader reader = {.arena = arena,
                     .at = dockerfile->text,
                     .escape = '\\',
                     .dockerfile = dockerfile,
                     .error = error};
    FOR_EACH (argument, arguments)
        if (is_variable(*argument))
            variables_put(arena, &reader.given, *argument);
    while (*reader.at) {
        Words words = next_instruction(&reader);
        if (words.count && !read_instruction(&reader, words))
            return false;
    }
    return dockerfile->stage_tops.count || FAIL(error, CAUSE_BAD_INPUT, "it has no FROM line");
}

bool dockerfile_read(Arena *arena, const char *path, Words arguments, Dockerfile *dockerfile,
                     Error *error)
{
    if (!is_file(path))
        return FAIL(error, CAUSE_MISSING_INPUT, "cannot find %s", path);
    if (file_stamp(path).size > LARGEST_DOCKERFILE_BYTES)
        return FAIL(error, CAUSE_BAD_INPUT, "%s is above the limit of 1 MB", path);
    const char *text = file_head(arena, path, LARGEST_DOCKERFILE_BYTES);
    return dockerfile_parse(arena, text, arguments, dockerfile, error) ||
           FAIL(error, error->cause, "%s: %s", path, text_copy(arena, error->text));
}

const char *dockerfile_labelled(Arena *arena, const Dockerfile *dockerfile, const char *label)
{
    Buffer text = {0};
    Reader reader = {.arena = arena, .at = dockerfile->text};
    FOR_EACH (top, dockerfile->stage_tops) {
        while (reader.at < dockerfile->text + *top) {
            const char *begin = reader.at;
            if (!starts_with(directive_of(arena, next_line(&reader)), "#syntax=") ||
                top != dockerfile->stage_tops.items)
                buffer_add(arena, &text, begin, (size_t)(reader.at - begin));
        }
        buffer_format(arena, &text, "\nLABEL %s\n", label);
    }
    buffer_add(arena, &text, reader.at, strlen(reader.at));
    return buffer_text(&text);
}
