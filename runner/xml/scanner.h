/* Reads XML as BOINC's own programs do: as a row of tags and texts, with no check that they nest.
 * It serves where we must know what such a program makes of a file that a person wrote. */
#pragma once

#include "base/text.h"

typedef struct {
    Arena *arena;
    const char *next;
    /* These describe the latest token. A tag has neither brackets nor attributes, so that it reads
     * "name", "/name" or "name/". A text is trimmed. */
    const char *token, *token_start;
    bool is_tag, is_cdata;
} XmlScanner;

/* Moves to the next token, past any comments. Gives false at the end. */
bool scanner_advance(XmlScanner *scanner);
bool scanner_at(const XmlScanner *scanner, const char *tag);
/* Reads the start of a file. Gives NULL, or says why BOINC would refuse it. */
const char *scanner_enter(XmlScanner *scanner, const char *root);
/* Each of these reads the element if the scanner is at its tag, and gives true if it has a value.
 * Otherwise `*value` stays, though the tokens that were read are gone, as they are in BOINC. */
bool scanner_text(XmlScanner *scanner, const char *tag, const char **value);
bool scanner_real(XmlScanner *scanner, const char *tag, double *value);
bool scanner_flag(XmlScanner *scanner, const char *tag, bool *value);
