/* Makes text from users and apps safe for a terminal, a shell, XML or a file name. */
#pragma once

#include "base/text.h"

/* Returns true if the text holds only printable ASCII characters. */
bool is_plain_ascii(const char *text);
/* Returns valid UTF-8. A byte that is not part of a UTF-8 character is read as Latin-1. */
const char *as_utf8(Arena *arena, const char *text);
/* Returns valid UTF-8 on one line. Control characters are written as \xNN, so that a terminal does
 * not act on them. */
const char *printable(Arena *arena, const char *text);

/* Returns `word` itself if it needs no quoting. */
const char *shell_quote(Arena *arena, const char *word);
const char *shell_command(Arena *arena, Words words);

/* Each reader of our XML needs its own set of bytes escaped. libxml2's escapers serve none of them,
 * because they take text to be Unicode, while BOINC takes a numeric reference to be one byte. */
typedef enum {
    XML_FOR_REPORT,     /* HTML and JUnit also need quotes escaped, for their attributes. */
    XML_FOR_TASK_FILE,  /* task.xml must be well-formed UTF-8, and read back byte for byte. */
    XML_AS_CLIENT_TEXT, /* The client leaves the non-ASCII bytes of a path as they are. */
    XML_AS_CLIENT_NAME, /* The client escapes each non-ASCII byte of a user's or a team's name. */
} XmlStyle;

/* XML forbids control characters even as references, so such a byte is written as this character
 * of Unicode's private use area plus the byte. */
enum { XML_BYTE_PLANE = 0xE000 };

const char *xml_escape(Arena *arena, const char *text, XmlStyle style);
const char *xml_unescape(Arena *arena, const char *xml);
/* Returns the entity for one of XML's five special characters, and NULL for any other byte. */
const char *xml_entity(unsigned char byte);
/* If `xml` begins with an entity or a reference to a byte, stores that byte and returns the length
 * of the reference. Otherwise it returns 0. */
size_t xml_read_reference(const char *xml, unsigned char *byte);
/* Makes the text `printable`, and escapes it for a report. */
const char *as_markup(Arena *arena, const char *text);

/* Makes a file name of at most `length` bytes, which is safe to use and does not begin with a
 * dot. */
const char *safe_file_name(Arena *arena, const char *text, size_t length);
