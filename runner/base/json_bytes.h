/* JSON holds only UTF-8, in which two texts that differ only in their encoding would become one.
 * These functions store any other text as an array of its bytes. */
#pragma once

#include "base/json.h"

/* Returns NULL if the text is UTF-8. */
json_t *json_bytes_unless_utf8(const char *text);
const char *text_of_json_bytes(Arena *arena, const json_t *bytes);

/* Each word becomes a string if it can, and otherwise its bytes. */
json_t *json_exact_words(Words words);
/* Fails unless `array` is such a list. If it is NULL, there are no words. */
bool exact_words_of_json(Arena *arena, const json_t *array, Words *words);
