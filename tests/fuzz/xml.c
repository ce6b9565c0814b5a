/* Fuzzes the repair of BOINC's dialect of XML, and the tree that is built from it. */
#include "fuzz.h"
#include "xml/fields.h"

static void gives_a_tree_or_a_placed_error(Arena *arena, const char *text, size_t size)
{
    Error error;
    const XmlNode *root = xml_parse(arena, "f.xml", text, size, &error);
    REQUIRE(root || starts_with(error.text, "f.xml:"));
    long lines = 1;
    for (size_t i = 0; i < size; i++)
        lines += text[i] == '\n' || text[i] == '\r';
    long line = root ? root->line : strtol(error.text + strlen("f.xml:"), NULL, 10);
    REQUIRE(line >= 1 && line <= lines);
}

static void reads_back(Arena *arena, const char *tag, const char *text)
{
    Error error;
    XmlWriter writer = {.arena = arena};
    xml_write_text(&writer, tag, text);
    const XmlNode *node = xml_parse(arena, "f.xml", writer.text.items, writer.text.count, &error);
    REQUIRE(node && text_equal(node->text, text));
}

/* The client copies such a block from a server unchecked, so no content may spoil the file. */
static void passes_through(Arena *arena, const char *text)
{
    if (strstr(text, "</xml_doc>"))
        return;
    Error error;
    const char *file = text_format(arena, "<r><xml_doc>%s</xml_doc><after/></r>", text);
    const XmlNode *root = xml_parse(arena, "f.xml", file, strlen(file), &error);
    REQUIRE(root && xml_child(root, "after") &&
            text_equal(root->first_child->text, text_replace(arena, text, "\r\n", "\n")));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *text = text_slice(&arena, (const char *)data, size);
    gives_a_tree_or_a_placed_error(&arena, text, size);
    reads_back(&arena, "value", text);
    reads_back(&arena, "cmdline", text);
    passes_through(&arena, text);
    return 0;
}
