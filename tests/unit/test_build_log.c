#include "gpu/programs.h"
#include "unit.h"

TEST(the_first_error_is_found_in_each_compilers_log)
{
    static const char *const cases[][2] = {
        {"warning: /a/pocl/tempfile_x1.cl:1:5: unused variable 'error'\n"
         "error: /a/pocl/tempfile_x1.cl:2:44: no such thing\nerror: another\n",
         "error: 007.cl:2:44: no such thing"},
        {"<kernel>:1:9: warning: unused\n  int error = 0;\n      ^\n<kernel>:3:1: error: no\r\n",
         "007.cl:3:1: error: no"},
        {"\"/tmp/OCL123T1.cl\", line 4: error: identifier \"x\" is undefined\n",
         "\"007.cl\", line 4: error: identifier \"x\" is undefined"},
        {"Error(s) while linking: \nCannot find symbol f in kernel library\n",
         "Error(s) while linking: Cannot find symbol f in kernel library"},
        {"ptxas info: 3 registers\nptxas fatal   : Unresolved extern function 'f'\n",
         "ptxas fatal   : Unresolved extern function 'f'"},
        {"\n  \nInvalid build option: -x\n", "Invalid build option: -x"},
    };
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (row, cases)
        assert_string_equal(first_error_line(&arena, (*row)[0], "007.cl"), (*row)[1]);
    assert_null(first_error_line(&arena, " \n", "007.cl"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_error_is_found_in_each_compilers_log)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
