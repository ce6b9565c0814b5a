/* Converts between encodings, and reads text files in the encodings that editors save. */
#pragma once

#include "base/error.h"

#include <uchar.h>

/* `from` and `to` are iconv's names. Returns 0, or iconv's errno with the text converted up to the
 * point of failure. EINVAL means that the last character is cut short. */
int convert_encoding(Arena *arena, Buffer *text, const char *from, const char *to);
/* Takes the text as `as_utf8` does, and returns it in this host's byte order with a NUL after it.
 */
const char16_t *as_utf16(Arena *arena, const char *text);
/* Reads the whole file and drops its byte-order mark. UTF-16 is converted to UTF-8. Any other file
 * keeps its bytes, because that is how the client passes them on to the app. */
bool read_text_file(Arena *arena, const char *path, size_t limit, Buffer *text, Error *error);
/* Does the same, and tells whether the file ended in half a character, which is left out. */
bool decode_text_file(Arena *arena, const char *path, size_t limit, Buffer *text, bool *lost_bytes,
                      Error *error);
