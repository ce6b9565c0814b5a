#include "base/json_bytes.h"

#include "base/escape.h"

json_t *json_bytes_unless_utf8(const char *text)
{
    SCOPED_ARENA(scratch);
    if (text_equal(as_utf8(&scratch, text), text))
        return NULL;
    json_t *bytes = json_array();
    for (; *text; text++)
        json_array_append_new(bytes, json_integer((unsigned char)*text));
    return bytes;
}

const char *text_of_json_bytes(Arena *arena, const json_t *bytes)
{
    char *text = arena_alloc(arena, json_array_size(bytes) + 1);
    for (size_t i = 0; i < json_array_size(bytes); i++)
        text[i] = (char)json_integer_value(json_array_get(bytes, i));
    return text;
}

json_t *json_exact_words(Words words)
{
    json_t *array = json_array();
    FOR_EACH (word, words) {
        json_t *bytes = json_bytes_unless_utf8(*word);
        json_array_append_new(array, bytes ? bytes : json_text(*word));
    }
    return array;
}

bool exact_words_of_json(Arena *arena, const json_t *array, Words *words)
{
    *words = (Words){0};
    FOR_EACH_JSON (item, array) {
        if (!json_is_string(item) && !json_is_array(item))
            return false;
        words_add(arena, words,
                  json_is_array(item) ? text_of_json_bytes(arena, item)
                                      : text_copy(arena, json_string_value(item)));
    }
    return !array || json_is_array(array);
}
