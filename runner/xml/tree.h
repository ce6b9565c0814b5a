/* Reads a BOINC XML file into a tree. Each node knows its file and line, for error messages. */
#pragma once

#include "base/error.h"

enum { XML_LARGEST_FILE = 512 << 20 };

typedef struct XmlNode {
    const char *name;
    const char *text; /* This is not trimmed, and is "" if the element has children. */
    /* Of BOINC's elements only a venue has one. It is NULL otherwise. */
    const char *name_attribute;
    const char *path;
    int line;
    struct XmlNode *first_child, *next;
} XmlNode;

#define FOR_EACH_CHILD(child, node)                                                                \
    for (const XmlNode *child = (node) ? (node)->first_child : NULL; child; child = child->next)

/* Both return the root element, or NULL with an error that names the file and the line. */
const XmlNode *xml_read(Arena *arena, const char *path, Error *error);
const XmlNode *xml_read_root(Arena *arena, const char *path, const char *root, Error *error);
/* Succeeds with `*node` set to NULL if the file is absent or holds no element. */
bool xml_read_optional(Arena *arena, const char *path, const char *root, const XmlNode **node,
                       Error *error);
const XmlNode *xml_parse(Arena *arena, const char *path, const char *text, size_t length,
                         Error *error);
/* Parses one element that was cut out of a file, with the line numbers that it had there. */
const XmlNode *xml_parse_part(Arena *arena, const char *path, int lines_before, const char *text,
                              size_t length, Error *error);

bool xml_is(const XmlNode *node, const char *name);
/* These accept NULL for `node`. */
const XmlNode *xml_child(const XmlNode *node, const char *name);
/* The text is trimmed, and is "" if there is no such child. */
const char *xml_text(Arena *arena, const XmlNode *node, const char *name);

PRINTF_LIKE(3) void xml_error(Error *error, const XmlNode *node, const char *format, ...);
#define FAIL_AT(...) (xml_error(__VA_ARGS__), false)
