#include "base/escape.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/temporary.h"
#include "base/write.h"
#include "task/arguments.h"
#include "task/url.h"
#include "unit.h"

TEST(arguments_split_as_in_the_client)
{
    static const char *const cases[][2] = {
        {" a\n\tb ", "a|b"},
        {"\"two words\" 'say \"hi\"'", "two words|say \"hi\""},
        {"--k=\"a b\"", "--k=\"a|b\""},
        {"back\\ slash \"x\"y", "back\\|slash|x|y"},
        {"\"\" swallowed\" last", "\" swallowed|last"},
        {"a 'unclosed b", "a|unclosed b"},
        {"a \"", "a|"},
    };
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (row, cases)
        assert_string_equal(words_join(&arena, split_arguments(&arena, (*row)[0]), "|"), (*row)[1]);
}

TEST(a_word_that_was_split_off_can_be_quoted_again)
{
    static const char *const lines[] = {"\"\"\020'", "\"\"it's here\"", "''say \"hi\"'", "'\"a b'"};
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (line, lines) {
        const char *word = split_arguments(&arena, *line).items[0];
        Words again = split_arguments(&arena, quote_argument(&arena, word));
        assert_string_equal(words_join(&arena, again, "|"), word);
    }
}

TEST(project_directories_are_named_as_by_the_client)
{
    static const char *const cases[][2] = {
        {"http://alpha.invalid:8080/~sci/", "alpha.invalid_8080__sci"},
        {"https://Beta.Example//Path", "beta.example_Path"},
        {"http://gamma.invalid/", "gamma.invalid"},
    };
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (row, cases)
        assert_string_equal(project_directory_name(&arena, (*row)[0]), (*row)[1]);
}

TEST(urls_lose_their_secrets)
{
    SCOPED_ARENA(arena);
    assert_string_equal(without_url_secrets(&arena, "<u>http://me:pw@host/a@b?auth=1&x=2</u> ok?"),
                        "<u>http://host/a@b</u> ok?");
}

TEST(names_cannot_leave_their_directory)
{
    static const char *const refused[] = {"",     ".",         "..", "/etc", "../a",
                                          "a/..", "a/../../b", "a/", "a\nb"};
    static const char *const accepted[] = {"a", "a/b", "a..b", "..a", "100%"};
    FOR_EACH_ROW (name, refused)
        assert_false(path_stays_inside(*name));
    FOR_EACH_ROW (name, accepted)
        assert_true(path_stays_inside(*name));
}

TEST(relative_paths_climb_to_the_common_parent)
{
    SCOPED_ARENA(arena);
    assert_string_equal(path_relative(&arena, "/a b/data/slots", "/a b/tool/x"), "../../tool/x");
    assert_string_equal(path_relative(&arena, "/ab", "/abc"), "../abc");
}

TEST(text_stays_text)
{
    SCOPED_ARENA(arena);
    assert_string_equal(printable(&arena, "a\033[2J\xc2\x9b\xe9\xc3\xa9"),
                        "a\\x1b[2J\\x9b\xc3\xa9\xc3\xa9");
    assert_string_equal(shell_quote(&arena, "it's $HOME"), "'it'\\''s $HOME'");
}

TEST(a_name_is_found_however_its_accents_are_encoded)
{
    /* Each row has the name on the disk, and then the name that is asked for. */
    static const char *const cases[][2] = {
        {"caf\xe9", "caf\u00e9"}, {"o\u0308l", "\u00f6l"}, {"c\u030caj", "\u010daj"}};
    SCOPED_ARENA(arena);
    Error error;
    AUTO_REMOVE const char *folder = NULL;
    assert_true(make_temporary_directory(&arena, NULL, &folder, &error));
    FOR_EACH_ROW (row, cases) {
        assert_true(file_write(path_join(&arena, folder, (*row)[0]), "", 0600, &error));
        assert_string_equal(name_in_any_encoding(&arena, folder, (*row)[1]), (*row)[0]);
    }
    assert_string_equal(name_in_any_encoding(&arena, folder, "\u0107aj"), "\u0107aj");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_split_as_in_the_client),
        cmocka_unit_test(a_word_that_was_split_off_can_be_quoted_again),
        cmocka_unit_test(project_directories_are_named_as_by_the_client),
        cmocka_unit_test(urls_lose_their_secrets),
        cmocka_unit_test(names_cannot_leave_their_directory),
        cmocka_unit_test(relative_paths_climb_to_the_common_parent),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(a_name_is_found_however_its_accents_are_encoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
