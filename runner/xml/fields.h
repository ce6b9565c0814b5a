/* Reads and writes C structures as XML elements, according to a table of their fields. */
#pragma once

#include "xml/tree.h"

typedef enum {
    FIELD_TEXT,    /* The member is a const char *, and is trimmed. */
    FIELD_RAW,     /* The member is a const char *, and keeps its white space. */
    FIELD_INTEGER, /* The member is a long. */
    FIELD_REAL,    /* The member is a double. NAN means "not stated" and is not written. */
    FIELD_FLAG     /* The member is a bool. */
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
