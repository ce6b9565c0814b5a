#include "xml/tree.h"

#include "base/access.h"
#include "base/decode.h"
#include "base/path.h"
#include "xml/repair.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <string.h>

enum { DEEPEST_NESTING = 64, MOST_ELEMENTS = 20000000 };

/* The client copies these blocks unchecked from servers and apps, so they may hold broken markup.
 * We only pass them on or skip them, so they are kept as text. */
static const char verbatim[] = "|project_preferences|host_info|stderr_out|xml_doc|gui_urls|"
                               "rss_feeds|message|code_sign_key|";

#if LIBXML_VERSION >= 21200
typedef const xmlError *ParserError;
#else
typedef xmlError *ParserError;
#endif

typedef struct {
    Arena *arena, scratch;
    const char *path;
    xmlParserCtxtPtr parser;
    XmlNode *root, *open, *last_closed, *ancestors[DEEPEST_NESTING];
    XmlNode *spare_records;
    size_t spare_count;
    Buffer text;
    int depth, elements, lines_before;
    Error *error;
    bool failed;
} Builder;

static void fail_at_line(Builder *builder, int line, const char *reason)
{
    if (!builder->failed)
        error_set(builder->error, CAUSE_BAD_INPUT, "%s:%d: %s", builder->path, line, reason);
    builder->failed = true;
}

static int current_line(const Builder *builder)
{
    return builder->lines_before + xmlSAX2GetLineNumber(builder->parser);
}

/* The top-level records of a large file are allocated side by side, because they are scanned
 * several times and that is faster in contiguous memory. */
static XmlNode *new_node(Builder *builder)
{
    enum { BATCH = 256 };
    if (builder->depth != 1 || builder->elements < 16 * BATCH)
        return arena_alloc(builder->arena, sizeof(XmlNode));
    if (!builder->spare_count) {
        builder->spare_records = arena_alloc(builder->arena, BATCH * sizeof(XmlNode));
        builder->spare_count = BATCH;
    }
    builder->spare_count--;
    return builder->spare_records++;
}

static const char *read_name_attribute(Builder *builder, int count, const xmlChar **attributes)
{
    for (int i = 0; i < count; i++, attributes += 5) {
        if (!text_equal((const char *)attributes[0], "name"))
            continue;
        Buffer value = {0};
        xml_restore_bytes(builder->arena, &value, attributes[3],
                          (size_t)(attributes[4] - attributes[3]));
        return buffer_text(&value);
    }
    return NULL;
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted;
    Builder *builder = context;
    if (builder->depth == DEEPEST_NESTING)
        fail_at_line(builder, current_line(builder), "elements are nested more than 64 deep");
    if (++builder->elements > MOST_ELEMENTS)
        fail_at_line(builder, current_line(builder),
                     "there are more than the limit of 20 million elements");
    if (builder->failed)
        return;
    XmlNode *node = new_node(builder);
    *node = (XmlNode){.name = (const char *)name,
                      .text = "",
                      .name_attribute = read_name_attribute(builder, attribute_count, attributes),
                      .path = builder->path,
                      .line = current_line(builder)};
    if (!builder->open)
        builder->root = node;
    else if (!builder->open->first_child)
        builder->open->first_child = node;
    else
        builder->last_closed->next = node;
    builder->ancestors[builder->depth++] = builder->open;
    builder->open = node;
    builder->text.count = 0;
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)name, (void)prefix, (void)uri;
    Builder *builder = context;
    if (builder->failed)
        return;
    XmlNode *node = builder->open;
    if (!node->first_child && builder->text.count)
        node->text = text_slice(builder->arena, builder->text.items, builder->text.count);
    builder->last_closed = node;
    builder->open = builder->ancestors[--builder->depth];
}

static void on_text(void *context, const xmlChar *text, int length)
{
    Builder *builder = context;
    if (builder->open && !builder->open->first_child)
        xml_restore_bytes(&builder->scratch, &builder->text, text, (size_t)length);
}

static const char *describe_error(Builder *builder, ParserError problem)
{
    const XmlNode *open = builder->open;
    if (!builder->root)
        return "this is not a BOINC XML file";
    if (open && problem->code == XML_ERR_TAG_NAME_MISMATCH && problem->str2)
        return text_format(&builder->scratch, "found </%s> while <%s> from line %d is still open",
                           problem->str2, open->name, open->line);
    if (open &&
        (problem->code == XML_ERR_DOCUMENT_END || problem->code == XML_ERR_TAG_NOT_FINISHED))
        return text_format(&builder->scratch, "the file ends inside <%s> from line %d", open->name,
                           open->line);
    return text_trim(&builder->scratch, problem->message ? problem->message : "malformed XML");
}

static void on_error(void *context, ParserError problem)
{
    Builder *builder = context;
    if (problem->level == XML_ERR_FATAL)
        fail_at_line(builder, builder->lines_before + problem->line,
                     describe_error(builder, problem));
}

static bool feed(void *context, const char *bytes, size_t length)
{
    Builder *builder = context;
    if (!builder->failed)
        xmlParseChunk(builder->parser, bytes, (int)length, 0);
    return !builder->failed;
}

static void free_dictionary(void *dictionary)
{
    xmlDictFree(dictionary);
}

const XmlNode *xml_parse(Arena *arena, const char *path, const char *text, size_t length,
                         Error *error)
{
    return xml_parse_part(arena, path, 0, text, length, error);
}

const XmlNode *xml_parse_part(Arena *arena, const char *path, int lines_before, const char *text,
                              size_t length, Error *error)
{
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .ignorableWhitespace = on_text,
                             .serror = on_error};
    Builder builder = {.arena = arena, .path = path, .lines_before = lines_before, .error = error};
    builder.parser = xmlCreatePushParserCtxt(&handler, &builder, NULL, 0, NULL);
    if (!builder.parser) {
        fail_at_line(&builder, 1, "cannot start the XML parser");
        return NULL;
    }
    /* The names of the nodes point into the parser's dictionary, so it must outlive the parser. */
    xmlDictReference(builder.parser->dict);
    arena_on_release(arena, free_dictionary, builder.parser->dict);
    xmlCtxtUseOptions(builder.parser, XML_PARSE_NONET);
    xml_repair(text, length, verbatim, feed, &builder);
    if (!builder.failed)
        xmlParseChunk(builder.parser, "", 0, 1);
    if (!builder.root || builder.open)
        fail_at_line(&builder, current_line(&builder), "the file is empty or cut short");
    xmlFreeParserCtxt(builder.parser);
    arena_release(&builder.scratch);
    return builder.failed ? NULL : builder.root;
}

const XmlNode *xml_read(Arena *arena, const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    Buffer text;
    if (!read_text_file(&scratch, path, XML_LARGEST_FILE, &text, error))
        return NULL;
    return xml_parse(arena, path, text.items, text.count, error);
}

const XmlNode *xml_read_root(Arena *arena, const char *path, const char *root, Error *error)
{
    const XmlNode *node = xml_read(arena, path, error);
    if (!node || xml_is(node, root))
        return node;
    xml_error(error, node, "expected <%s>, found <%s>", root, node->name);
    return NULL;
}

/* Returns true if the file holds nothing but white space, comments and a declaration. */
static bool is_blank_file(const char *path)
{
    SCOPED_ARENA(scratch);
    Buffer text;
    Error ignored; /* The caller has the parser's error already. */
    if (!read_text_file(&scratch, path, XML_LARGEST_FILE, &text, &ignored))
        return false;
    for (const char *at = text.items;;) {
        at += strspn(at, " \t\r\n");
        const char *close = starts_with(at, "<!--") ? "-->" : starts_with(at, "<?") ? "?>" : NULL;
        const char *end = close ? strstr(at, close) : NULL;
        if (!end)
            return at == text.items + text.count;
        at = end + strlen(close);
    }
}

bool xml_read_optional(Arena *arena, const char *path, const char *root, const XmlNode **node,
                       Error *error)
{
    *node = NULL;
    if (!path_exists(path))
        return check_access(path, error);
    return (*node = xml_read_root(arena, path, root, error)) || is_blank_file(path);
}

bool xml_is(const XmlNode *node, const char *name)
{
    return *node->name == *name && strcmp(node->name, name) == 0;
}

const XmlNode *xml_child(const XmlNode *node, const char *name)
{
    FOR_EACH_CHILD (child, node)
        if (xml_is(child, name))
            return child;
    return NULL;
}

const char *xml_text(Arena *arena, const XmlNode *node, const char *name)
{
    const XmlNode *child = xml_child(node, name);
    return child ? text_trim(arena, child->text) : "";
}

void xml_error(Error *error, const XmlNode *node, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    error_set(error, CAUSE_BAD_INPUT, "%s:%d: %s", node->path, node->line,
              text_vformat(&scratch, format, arguments));
    va_end(arguments);
}
