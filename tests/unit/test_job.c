/* Each expected value is what BOINC's wrapper makes of that text. */
#include "task/job.h"
#include "unit.h"

static void a_job_need_not_be_well_formed(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    WrapperJob job = job_parse(
        &arena, "<?xml version='1.0'?>\r\n<!-- a -- b --><job_desc>stray <unknown>\r\n"
                "<task id='1'><application> a </application><daemon /></task>"
                "<task><application>old</application><application>b</application>"
                "<command_line>x & y &lt; z > w</command_line><weight>2.5</weight>"
                "<setenv><![CDATA[A=&lt;]]></setenv><time_limit>1,5</time_limit></task>"
                "<zip_output><zipfilename>out.zip</zipfilename></zip_output></job_desc>junk<");
    assert_null(job.problem);
    assert_int_equal(job.children.count, 2);
    assert_true(job.children.items[0].is_daemon);
    assert_string_equal(job.children.items[0].application, "a");
    const JobChild *child = &job.children.items[1];
    assert_string_equal(child->application, "b");
    assert_string_equal(child->command_line, "x & y < z > w");
    assert_string_equal(child->variables.items[0].variable, "A=&lt;");
    assert_true(child->weight == 2.5);
    assert_true(child->time_limit == 0);
    assert_string_equal(job.zipped_output, "out.zip");
}

static void a_bare_bracket_loses_its_element(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    WrapperJob job =
        job_parse(&arena, "<job_desc><task><command_line>a < b</command_line></task></job_desc>");
    assert_null(job.problem);
    assert_string_equal(job.children.items[0].command_line, "");
}

static void what_the_wrapper_refuses_has_a_problem(void **state)
{
    (void)state;
    SCOPED_ARENA(arena);
    FOR_EACH (text, WORDS(&arena, "", "\xef\xbb\xbf<job_desc></job_desc>", "<job_desc>",
                          "<!DOCTYPE x><job_desc></job_desc>", "<job_desc><!-- </job_desc>"))
        assert_non_null(job_parse(&arena, *text).problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_need_not_be_well_formed),
        cmocka_unit_test(a_bare_bracket_loses_its_element),
        cmocka_unit_test(what_the_wrapper_refuses_has_a_problem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
