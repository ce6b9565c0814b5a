/* This file has strings and lists of strings. Text is treated as bytes, since BOINC's files declare
 * no encoding. */
#pragma once

#include "base/arena.h"

#include <stdarg.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

typedef LIST(const char *) Words;
typedef LIST(char) Buffer;

char *text_copy(Arena *arena, const char *text);
char *text_slice(Arena *arena, const char *text, size_t length);
PRINTF_LIKE(2) char *text_format(Arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *text_vformat(Arena *arena, const char *format,
                                                         va_list arguments);
char *text_trim(Arena *arena, const char *text);
char *text_lower(Arena *arena, const char *text);
char *text_upper(Arena *arena, const char *text);
char *text_replace(Arena *arena, const char *text, const char *old, const char *replacement);
char *text_hex(Arena *arena, const unsigned char *bytes, size_t length);
/* Returns the text between the first `open` and the next `close`, or NULL. */
char *text_between(Arena *arena, const char *text, const char *open, const char *close);

bool is_empty(const char *text); /* NULL is empty too. */
bool text_equal(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* `patterns` holds shell patterns joined by '|'. NULL, for either, matches nothing. */
bool matches_any(const char *patterns, const char *text);
const char *plural(size_t count);
/* Writes a number for people, as in "4,211". */
const char *count_text(Arena *arena, unsigned long long count);

/* The whole text must be the number, in decimal and finite. */
bool parse_real(const char *text, double *value);
bool parse_integer(const char *text, long *value);

void buffer_add(Arena *arena, Buffer *buffer, const char *bytes, size_t length);
PRINTF_LIKE(3) void buffer_format(Arena *arena, Buffer *buffer, const char *format, ...);
const char *buffer_text(const Buffer *buffer);

/* A list only points to its strings, so none of these functions copies one. */
#define WORDS(arena, ...)                                                                          \
    words_copy(arena, (Words){.items = (const char *[]){__VA_ARGS__},                              \
                              .count = COUNT_OF(((const char *[]){__VA_ARGS__}))})
void words_add(Arena *arena, Words *words, const char *word);
void words_add_once(Arena *arena, Words *words, const char *word);
#define words_format(arena, words, ...) words_add(arena, words, text_format(arena, __VA_ARGS__))
void words_extend(Arena *arena, Words *words, Words more);
Words words_copy(Arena *arena, Words words);
/* Gives a command line in which the option comes only once, at the end and with this value. */
Words words_with_one_value(Arena *arena, Words words, const char *option, const char *value);
/* Leaves out each use of the option, with its value. */
Words words_without_option(Arena *arena, Words words, const char *option);
bool words_contain(Words words, const char *word);
bool words_equal(Words a, Words b);
void words_sort(Words *words);
bool sorted_words_contain(Words words, const char *word);

/* Empty parts are dropped. */
Words text_split(Arena *arena, const char *text, const char *separators);
char *words_join(Arena *arena, Words words, const char *separator);
