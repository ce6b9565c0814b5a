#include "xml/fields.h"

#include "base/escape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void fields_clear(const Field *fields, void *record)
{
    for (const Field *field = fields; field->tag; field++) {
        void *value = (char *)record + field->offset;
        if (field->type == FIELD_TEXT || field->type == FIELD_RAW)
            *(const char **)value = "";
    }
}

static bool parse_flag(const char *text, bool *flag)
{
    *flag = !text_equal(text, "0") && !text_equal(text, "false");
    return !*flag || !*text || text_equal(text, "1") || text_equal(text, "true");
}

static bool read_field(Arena *arena, const XmlNode *node, const Field *field, void *value,
                       Error *error)
{
    if (node->first_child)
        return FAIL_AT(error, node, "<%s> holds elements where a value belongs", node->name);
    const char *text = node->text;
    if (field->type == FIELD_RAW)
        text = text_copy(arena, text);
    else if (field->type == FIELD_TEXT || strpbrk(text, " \t\n\v\f\r"))
        text = text_trim(arena, text);
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_RAW:
        *(const char **)value = text;
        return true;
    case FIELD_INTEGER:
        return !*text || parse_integer(text, value) ||
               FAIL_AT(error, node, "<%s> must be a whole number, not \"%s\"", node->name, text);
    case FIELD_REAL:
        return !*text || parse_real(text, value) ||
               FAIL_AT(error, node, "<%s> must be a number such as 1.5, not \"%s\"", node->name,
                       text);
    case FIELD_FLAG:
        break;
    }
    return parse_flag(text, value) ||
           FAIL_AT(error, node, "<%s> must be empty, 0 or 1, not \"%s\"", node->name, text);
}

bool fields_read(Arena *arena, const XmlNode *node, const Field *fields, void *record, Error *error)
{
    FOR_EACH_CHILD (child, node)
        for (const Field *field = fields; field->tag; field++)
            if (*child->name == *field->tag && xml_is(child, field->tag) &&
                !read_field(arena, child, field, (char *)record + field->offset, error))
                return false;
    return true;
}

static void write_tag(XmlWriter *writer, const char *before, const char *tag, const char *after)
{
    buffer_format(writer->arena, &writer->text, "%*s%s%s%s", 2 * writer->depth, "", before, tag,
                  after);
}

void xml_open(XmlWriter *writer, const char *tag)
{
    write_tag(writer, "<", tag, ">\n");
    writer->depth++;
}

void xml_close(XmlWriter *writer, const char *tag)
{
    writer->depth--;
    write_tag(writer, "</", tag, ">\n");
}

/* Embedded markup is easier to read and edit as CDATA. But CDATA cannot hold control bytes, invalid
 * UTF-8 or "]]>", and the repair step would take the element's own tag for its end. */
static bool suits_cdata(Arena *arena, const char *tag, const char *text)
{
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
            return false;
    return strchr(text, '<') && !strstr(text, "]]>") && !strstr(text, tag) &&
           text_equal(as_utf8(arena, text), text);
}

void xml_write_text(XmlWriter *writer, const char *tag, const char *text)
{
    Arena *arena = writer->arena;
    const char *content = suits_cdata(arena, tag, text)
                              ? text_format(arena, "<![CDATA[%s]]>", text)
                              : xml_escape(arena, text, XML_FOR_TASK_FILE);
    write_tag(writer, "<", tag, text_format(arena, ">%s</%s>\n", content, tag));
}

/* Uses 15 digits if they read back as the same number, since 17 make 0.1 hard to read. */
static const char *real_text(Arena *arena, double value)
{
    const char *text = text_format(arena, "%.15g", value);
    return strtod(text, NULL) == value ? text : text_format(arena, "%.17g", value);
}

static void write_field(XmlWriter *writer, const Field *field, const void *value)
{
    const char *text = NULL;
    if (field->type == FIELD_TEXT || field->type == FIELD_RAW)
        text = *(const char *const *)value;
    else if (field->type == FIELD_INTEGER)
        text = text_format(writer->arena, "%ld", *(const long *)value);
    else if (field->type == FIELD_REAL && !isnan(*(const double *)value))
        text = real_text(writer->arena, *(const double *)value);
    else if (field->type == FIELD_FLAG && *(const bool *)value)
        write_tag(writer, "<", field->tag, "/>\n");
    if (text && *text)
        xml_write_text(writer, field->tag, text);
}

void fields_write(XmlWriter *writer, const Field *fields, const void *record)
{
    for (const Field *field = fields; field->tag; field++)
        write_field(writer, field, (const char *)record + field->offset);
}
