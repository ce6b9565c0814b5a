#include "base/json.h"

#include "base/decode.h"
#include "base/escape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DUMP_FLAGS = JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6) };

json_t *json_text(const char *text)
{
    SCOPED_ARENA(scratch);
    if (!text)
        return json_null();
    return is_plain_ascii(text) ? json_string_nocheck(text) : json_string(as_utf8(&scratch, text));
}

json_t *json_words(Words words)
{
    json_t *array = json_array();
    FOR_EACH (word, words)
        json_array_append_new(array, json_text(*word));
    return array;
}

json_t *json_known_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_known_count(double value)
{
    return fabs(value) < 1e18 ? json_integer((json_int_t)value) : json_null();
}

json_t *json_answer(Answer answer)
{
    return answer == UNKNOWN ? json_null() : json_boolean(answer == YES);
}

static const char *dump(Arena *arena, const json_t *value, size_t indent)
{
    char *dumped = json_dumps(value, JSON_INDENT(indent) | DUMP_FLAGS);
    if (!dumped)
        out_of_memory();
    char *text = arena_alloc(arena, strlen(dumped) + 2);
    stpcpy(stpcpy(text, dumped), "\n");
    free(dumped);
    return text;
}

const char *json_render(Arena *arena, const json_t *value)
{
    return dump(arena, value, 2);
}

const char *json_render_line(Arena *arena, const json_t *value)
{
    return dump(arena, value, 0);
}

json_t *json_parse(const char *origin, const char *text, Error *error)
{
    SCOPED_ARENA(scratch);
    json_error_t problem;
    json_t *value = json_loads(as_utf8(&scratch, text), JSON_REJECT_DUPLICATES, &problem);
    if (!value)
        error_set(error, CAUSE_BAD_INPUT, "%s:%d: %s", origin, problem.line, problem.text);
    return value;
}

/* People write comments in profiles and rules, which Jansson does not allow. Each comment is
 * overwritten with spaces, so that an error still names the right line. */
static void blank_comments(char *at)
{
    for (bool quoted = false; *at; at++) {
        quoted ^= *at == '"';
        at += quoted && *at == '\\' && at[1];
        if (quoted || *at != '/')
            continue;
        const char *close = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        size_t length = close ? (size_t)(close + 2 - at) : at[1] == '/' ? strcspn(at, "\r\n") : 0;
        if (!length)
            return; /* The parser will report this stray slash. */
        for (size_t i = 0; i < length; i++)
            at[i] = at[i] == '\n' ? '\n' : ' ';
    }
}

json_t *json_read(const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    Buffer text;
    if (!read_text_file(&scratch, path, 64 << 20, &text, error))
        return NULL;
    blank_comments(text.items);
    return json_parse(path, text.items, error);
}

const char *json_member_text(Arena *arena, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text_copy(arena, text) : NULL;
}

Words words_of_json(Arena *arena, const json_t *array)
{
    Words words = {0};
    FOR_EACH_JSON (item, array)
        words_add(arena, &words, text_copy(arena, json_text_at(item, "")));
    return words;
}

static void start_line(const JsonWriter *writer)
{
    putc_unlocked('\n', writer->file);
    for (int level = 0; level < writer->depth; level++)
        fputs_unlocked("  ", writer->file);
}

static void start_value(JsonWriter *writer, const char *key)
{
    if (writer->needs_comma)
        putc(',', writer->file);
    if (writer->depth)
        start_line(writer);
    if (key)
        fprintf(writer->file, "\"%s\": ", key);
    writer->needs_comma = true;
}

/* Jansson hands over each line end as a piece of its own, so its lines can be indented here. */
static int write_piece(const char *piece, size_t length, void *context)
{
    const JsonWriter *writer = context;
    if (length == 1 && *piece == '\n')
        start_line(writer);
    else
        fwrite_unlocked(piece, 1, length, writer->file);
    return 0;
}

void json_writer_open(JsonWriter *writer, const char *key, char bracket)
{
    start_value(writer, key);
    putc(bracket, writer->file);
    writer->depth++;
    writer->needs_comma = false;
}

void json_writer_add(JsonWriter *writer, const char *key, json_t *value)
{
    start_value(writer, key);
    json_dump_callback(value, write_piece, writer,
                       DUMP_FLAGS | JSON_ENCODE_ANY | JSON_INDENT(writer->one_line_values ? 0 : 2));
    json_decref(value);
}

void json_writer_close(JsonWriter *writer, char bracket)
{
    writer->depth--;
    if (writer->needs_comma)
        start_line(writer);
    fprintf(writer->file, writer->depth ? "%c" : "%c\n", bracket);
    writer->needs_comma = true;
}

const json_t *json_at(const json_t *value, const char *path)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (key, text_split(&scratch, path, "."))
        value = json_object_get(value, *key);
    return value;
}

double json_number_at(const json_t *value, const char *path)
{
    value = json_at(value, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *json_text_at(const json_t *value, const char *path)
{
    const char *text = json_string_value(json_at(value, path));
    return text ? text : "";
}
