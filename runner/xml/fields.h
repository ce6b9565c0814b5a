/* Moves records between XML and C structures, by a table of their fields. */
#pragma once

#include "xml/tree.h"

typedef enum {
    FIELD_TEXT,    /* const char *, trimmed */
    FIELD_RAW,     /* const char *, as it stands */
    FIELD_INTEGER, /* long */
    FIELD_REAL,    /* double; NAN is "not stated" and is not written */
    FIELD_FLAG     /* bool */
} FieldType;

/* A table ends with a row whose tag is NULL. */
typedef struct {
    const char *tag;
    FieldType type;
    size_t offset;
} Field;

/* Sets the text fields to "". */
void fields_clear(const Field *fields, void *record);
/* Text is copied. A field that `node` lacks keeps its value. `node` may be NULL. */
bool fields_read(Arena *arena, const XmlNode *node, const Field *fields, void *record,
                 Error *error);

/* Writes well-formed, indented XML that reads back byte for byte. */
typedef struct {
    Arena *arena;
    Buffer text;
    int depth;
} XmlWriter;

void xml_open(XmlWriter *writer, const char *tag);
void xml_close(XmlWriter *writer, const char *tag);
void xml_write_text(XmlWriter *writer, const char *tag, const char *text);
/* Leaves out empty text and false flags. */
void fields_write(XmlWriter *writer, const Field *fields, const void *record);
