/* These functions wrap Jansson. Unlike Jansson, they accept text that is not UTF-8. */
#pragma once

#include "base/answer.h"
#include "base/error.h"

#include <jansson.h>

#define AUTO_JSON CLEANUP(json_decrefp)

/* A value that is no array has no items. The outer loop runs once, to hold the index. */
#define FOR_EACH_JSON(item, array)                                                                 \
    for (size_t item##_index = 0, item##_pending = 1; item##_pending; item##_pending = 0)          \
        for (json_t * item; (item = json_array_get(array, item##_index)); item##_index++)

/* Adds a value to an array. The arguments after the first are those of `json_pack`. */
#define json_append(array, ...) json_array_append_new(array, json_pack(__VA_ARGS__))

json_t *json_text(const char *text); /* NULL becomes JSON's null. */
json_t *json_words(Words words);
/* Each of these returns JSON's null for a value that is not known. */
json_t *json_known_real(double value);
json_t *json_known_count(double value);
json_t *json_answer(Answer answer);
/* These return ASCII with a final newline, either indented or on one line. */
const char *json_render(Arena *arena, const json_t *value);
const char *json_render_line(Arena *arena, const json_t *value);
json_t *json_parse(const char *origin, const char *text, Error *error);
json_t *json_read(const char *path, Error *error);
/* Returns a copy of the member's text, or NULL if it is absent or not a string. */
const char *json_member_text(Arena *arena, const json_t *object, const char *key);

Words words_of_json(Arena *arena, const json_t *array);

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

/* These look a value up by a path such as "time.wall". If it is absent they return NULL, NAN and
 * "". */
const json_t *json_at(const json_t *value, const char *path);
double json_number_at(const json_t *value, const char *path);
const char *json_text_at(const json_t *value, const char *path);
