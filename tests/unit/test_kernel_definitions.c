#include "unit.h"
#include "values/kernel_definitions.h"

static Arena arena;

static const char *repeated(const char *text)
{
    Buffer all = {0};
    for (int i = 0; i < 20; i++)
        buffer_format(&arena, &all, "%s", text);
    return buffer_text(&all);
}

static const char *before_others(const char *text, const char *other)
{
    return text_format(&arena, "%s%s", text, repeated(other));
}

TEST(only_other_kernels_are_taken_out)
{
    static const char kept[] = "struct s { int a; };\n"
                               "int my_kernel(void) { return '}'; } // kernel {\n"
                               "#define OPEN {\n"
                               "kernel void k(void) { if (1) { printf(\"{\"); } }\n"
                               "#pragma OPENCL FP_CONTRACT OFF\n";
    const char *source = before_others(kept, "__kernel void k2(int k_) { { k(); } }\n");
    assert_string_equal(source_without_other_kernels(&arena, source, "k"),
                        before_others(kept, "\n"));
}

TEST(directives_and_line_numbers_outlive_a_kernel)
{
    const char *source = repeated("kernel\n#if A\nSIZE(1)\n#endif\nvoid o(int a) {\n"
                                  "#define B \\\n2\n#pragma unroll\nfor (;;); /*\n*/ }\n");
    assert_string_equal(source_without_other_kernels(&arena, source, "k"),
                        repeated("\n#if A\n\n#endif\n\n#define B \\\n2\n\n\n\n"));
    assert_string_equal(
        source_with_empty_kernels(&arena, source),
        repeated("kernel\n#if A\nSIZE(1)\n#endif\nvoid o(int a) {\n#define B \\\n2\n\n\n}\n"));
}

TEST(a_short_source_or_one_with_unmatched_braces_is_left_alone)
{
    static const char other[] = "kernel void o(void) { f(); }\n";
    assert_null(source_with_empty_kernels(&arena, other));
    assert_null(source_with_empty_kernels(&arena, before_others("}{", other)));
    assert_null(source_with_empty_kernels(&arena, text_format(&arena, "%s{", repeated(other))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_other_kernels_are_taken_out),
        cmocka_unit_test(directives_and_line_numbers_outlive_a_kernel),
        cmocka_unit_test(a_short_source_or_one_with_unmatched_braces_is_left_alone),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}
