/* Turns BOINC's dialect into well-formed XML, keeping every byte of every value and every line
 * number. The client writes bare '&' and '<', control bytes and text in no particular encoding.
 *
 * Each byte of a value becomes one character: itself as Latin-1, or XML_BYTE_PLANE plus the byte
 * where XML forbids it. A numeric reference below 256 therefore means one byte, as it does to
 * BOINC. `xml_restore_bytes` undoes this. A few elements of a state file that no replay needs
 * are left out. */
#pragma once

#include "base/text.h"

/* A sink returns false to stop the repair. */
typedef bool XmlSink(void *context, const char *bytes, size_t length);

/* `input` must have a NUL after its `length` bytes. `verbatim` lists elements, as "|a|b|", whose
 * whole content becomes their text, including any markup in it. */
void xml_repair(const char *input, size_t length, const char *verbatim, XmlSink *sink,
                void *context);
void xml_restore_bytes(Arena *arena, Buffer *value, const unsigned char *utf8, size_t length);
