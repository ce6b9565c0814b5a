/* Makes text from users and apps safe for where it is going. */
#pragma once

#include "base/text.h"

/* Length of the valid UTF-8 character that starts `text`, or 0. */
size_t utf8_length(const char *text);
/* Without control characters either. */
bool is_plain_ascii(const char *text);
/* Valid UTF-8. A byte that is not is read as Latin-1. */
const char *as_utf8(Arena *arena, const char *text);
/* Valid UTF-8 on one line, with control characters spelled out, so no terminal obeys it. */
const char *printable(Arena *arena, const char *text);

/* Gives `word` itself if it needs no quoting. */
const char *shell_quote(Arena *arena, const char *word);
const char *shell_command(Arena *arena, Words words);

/* For XML and HTML, in an element or an attribute. It is `printable` too. */
const char *as_markup(Arena *arena, const char *text);
/* At most `length` bytes that are safe as the name of a file that is not hidden. */
const char *tame_name(Arena *arena, const char *text, size_t length);
