#include "unit.h"
#include "xml/fields.h"

#include <string.h>

static const XmlNode *parse(Arena *arena, const char *text, Error *error)
{
    return xml_parse(arena, "f.xml", text, strlen(text), error);
}

TEST(the_dialect_loses_no_byte)
{
    static const char *const cases[][2] = {
        {"<r><v>a & b &c; &amp;lt;</v></r>", "a & b &c; &lt;"},
        {"<r><v>Zo&#195;&#171; \xe9 \xc3\xa9</v></r>", "Zo\xc3\xab \xe9 \xc3\xa9"},
        {"<r><v>&#xE9; &#8364;</v></r>", "&#xE9; &#8364;"},
        {"<r><v>\033[1m ]]> 1 < 2</v></r>", "\033[1m ]]> 1 < 2"},
        {"<r><command_line>-x <in >out</command_line></r>", "-x <in >out"},
        {"<r><command_line><![CDATA[a&amp;b]]></command_line></r>", "a&amp;b"},
        {"<?xml version='1.0'?>\r\n<r><!-- a -- b --><v>1\r\n2</v></r>", "1\n2"},
        {"<r><stderr_out><![CDATA[ ]]> <a> ]]></stderr_out></r>", "<![CDATA[ ]]> <a> ]]>"},
        {"<!DOCTYPE r SYSTEM 'file:///nowhere'><r><v>&e;</v></r>", "&e;"},
    };
    SCOPED_ARENA(arena);
    Error error;
    FOR_EACH_ROW (row, cases) {
        const XmlNode *root = parse(&arena, (*row)[0], &error);
        assert_string_equal(root ? root->first_child->text : error.text, (*row)[1]);
    }
}

TEST(errors_name_file_and_line)
{
    static const char *const cases[][2] = {
        {"<r>\n<!-- \n -->\n<a>\n</r>", "f.xml:5: found </r> while <a> from line 4 is still open"},
        {"<r>\n<a>1</a>\n<b>2", "f.xml:3: the file ends inside <b> from line 3"},
        {"hello", "f.xml:1: this is not a BOINC XML file"},
    };
    SCOPED_ARENA(arena);
    Error error;
    FOR_EACH_ROW (row, cases) {
        assert_null(parse(&arena, (*row)[0], &error));
        assert_string_equal(error.text, (*row)[1]);
    }
}

static const char *random_text(Arena *arena, uint64_t *seed)
{
    static const char *const parts[] = {
        "<",          ">",    "&",        "]]>",          "<![CDATA[", "\r", "\n",
        "\033",       "\xe9", "\xc3\xa9", "\xef\xbf\xbe", " ",         "a",  "&#10;",
        "</cmdline>", "<!--", "<v>",      "</v>",         "<?"};
    Buffer text = {0};
    for (unsigned count = next_random(seed, 8); count; count--)
        buffer_format(arena, &text, "%s", parts[next_random(seed, COUNT_OF(parts))]);
    return buffer_text(&text);
}

TEST(what_is_written_reads_back)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        SCOPED_ARENA(arena);
        const char *text = random_text(&arena, &seed);
        XmlWriter writer = {.arena = &arena};
        xml_write_text(&writer, round % 2 ? "cmdline" : "value", text);
        Error error;
        const XmlNode *node = parse(&arena, writer.text.items, &error);
        assert_string_equal(node ? node->text : error.text, text);
    }
}

TEST(nonsense_gives_a_tree_or_a_placed_error)
{
    uint64_t seed = 2;
    for (int round = 0; round < 5000; round++) {
        SCOPED_ARENA(arena);
        Error error;
        const char *text = text_format(&arena, "<r><cmdline>%s</r>", random_text(&arena, &seed));
        assert_true(parse(&arena, text, &error) || starts_with(error.text, "f.xml:"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dialect_loses_no_byte),
        cmocka_unit_test(errors_name_file_and_line),
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(nonsense_gives_a_tree_or_a_placed_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
