/* Tests the probe's search for the files that a program includes. */
#include "unit.h"

#include "base/path.h"
#include "base/temporary.h"

/* NOLINTBEGIN(bugprone-suspicious-include): the probe's code is in no library. */
#include "probe/opencl/record/directives.c"
#include "probe/opencl/record/includes.c"
/* NOLINTEND(bugprone-suspicious-include) */

static Arena arena;
static const char *folder;
static Includes found;

static void put(const char *name, const char *text, off_t size)
{
    int descriptor = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_int_equal(write(descriptor, text, strlen(text)), strlen(text));
    if (size)
        assert_int_equal(ftruncate(descriptor, size), 0);
    close(descriptor);
}

static int make_files(void **state __attribute__((unused)))
{
    Error error;
    if (!make_temporary_directory(&arena, NULL, &folder, &error) || chdir(folder) ||
        mkdir("slot", 0700) || chdir("slot") || mkdir("two words", 0700) || mkfifo("pipe", 0600))
        return -1;
    put("../outside.h", "\n", 0);
    put("a.h", "\n", 0);
    put("both.h", "int a;", 0);
    put("two words/both.h", "int b;", 0);
    put("two words/b.h", "#include \"a.h\"", 0);
    put("binary.h", "text", 100);
    put("large.h", text_format(&arena, "%*s", LARGEST_FILE + 1, ""), 0);
    return 0;
}

static int remove_files(void **state __attribute__((unused)))
{
    includes_free(&found);
    remove_temporary_directory(&folder);
    arena_release(&arena);
    return 0;
}

static const char *names_in(const char *source)
{
    includes_free(&found);
    found = (Includes){0};
    find_includes(&found, source, "-DN=1 -I \"two words\" -D FILE=<a.h>");
    Words names = {0};
    for (size_t i = 0; i < found.count; i++)
        words_add(&arena, &names, found.files[i].name);
    return words_join(&arena, names, " ");
}

TEST(directives_are_read_as_a_compiler_reads_them)
{
    static const char *const cases[][2] = {
        {"#include \"a.h\"", "a.h"},
        {"\xef\xbb\xbf #\tinclude<./a.h>\r\n", "a.h"},
        {"#inc\\\nlude /* \n */ \"a.h\" // more", "a.h"},
        {"char *text = \"/*\";\n#include <b.h>\n", "b.h a.h"},
        {"#include FILE", "a.h"},
        {"#define OTHER FILE\n#include OTHER", "a.h"},
        {"/*\n#include \"a.h\"\n*/", ""},
        {"// \\\n#include \"a.h\"", ""},
        {"int a; #include \"a.h\"", ""},
        {"#include <absent.h>", ""},
    };
    FOR_EACH_ROW (row, cases) {
        assert_string_equal(names_in((*row)[0]), (*row)[1]);
        assert_string_equal(found.problem, "");
    }
}

TEST(what_cannot_be_followed_is_named_and_not_read)
{
    static const char *const cases[][2] = {
        {"#include \"../outside.h\"", "lies outside"},
        {"#include \"/dev/zero\"", "lies outside"},
        {"#include \"pipe\"", "not a readable text file"},
        {"#include \"binary.h\"", "not a readable text file"},
        {"#include \"large.h\"", "not a readable text file"},
        {"#include JOIN(a, h)", "only the compiler"},
        {"#include UNDEFINED", "only the compiler"},
        {"#define A B\n#define B A\n#include A", "only the compiler"},
    };
    FOR_EACH_ROW (row, cases) {
        assert_string_equal(names_in((*row)[0]), "");
        assert_non_null(strstr(found.problem, (*row)[1]));
    }
}

TEST(a_name_that_drivers_look_up_differently_is_a_problem)
{
    names_in("#include \"both.h\"");
    assert_non_null(strstr(found.problem, "two different files"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directives_are_read_as_a_compiler_reads_them),
        cmocka_unit_test(what_cannot_be_followed_is_named_and_not_read),
        cmocka_unit_test(a_name_that_drivers_look_up_differently_is_a_problem),
    };
    return cmocka_run_group_tests(tests, make_files, remove_files);
}
