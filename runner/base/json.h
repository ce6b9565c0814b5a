/* Jansson, for text that may not be UTF-8. */
#pragma once

#include "base/answer.h"
#include "base/error.h"

#include <jansson.h>

#define AUTO_JSON CLEANUP(json_decrefp)

json_t *json_text(const char *text); /* null for NULL */
json_t *json_words(Words words);
/* Each is null for what is not known. */
json_t *json_known_real(double value);
json_t *json_known_count(double value);
json_t *json_answer(Answer answer);
/* Indented, with a final newline, in ASCII. */
const char *json_render(Arena *arena, const json_t *value);
const char *json_render_line(Arena *arena, const json_t *value);
json_t *json_parse(const char *origin, const char *text, Error *error);
json_t *json_read(const char *path, Error *error);
/* A copy of the member's text, or NULL if it has none. */
const char *json_member_text(Arena *arena, const json_t *object, const char *key);

Words words_of_json(Arena *arena, const json_t *array);
/* On one line. */
void json_write_line(FILE *file, const json_t *value);

/* Writes a document that is too large to hold in memory, one value at a time. The layout is that
 * of `json_render`. */
typedef struct {
    FILE *file;
    bool one_line_values; /* If set, each added value takes one line instead of being indented. */
    int depth;
    bool needs_comma;
} JsonWriter;

/* `key` is NULL for the document itself and for an element of an array. Otherwise it must be plain
 * ASCII that needs no escaping. `bracket` is one of the four brackets of JSON. */
void json_writer_open(JsonWriter *writer, const char *key, char bracket);
/* Takes over the caller's reference to `value`. */
void json_writer_add(JsonWriter *writer, const char *key, json_t *value);
void json_writer_close(JsonWriter *writer, char bracket);

/* By a path such as "time.wall". Where there is no such thing they give NULL, NAN and "". */
const json_t *json_at(const json_t *value, const char *path);
double json_number_at(const json_t *value, const char *path);
const char *json_text_at(const json_t *value, const char *path);
