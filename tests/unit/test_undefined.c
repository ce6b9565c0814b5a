/* Examines kernels whose bugs only one compiler shows. The suspect has a macro of its own. It is
 * PoCL, or else Oclgrind, which compiles faster. The others are Oclgrind without its optimiser. */
#include "base/path.h"
#include "base/temporary.h"
#include "examine/examine.h"
#include "unit.h"
#include "values/directives.h"

#include <string.h>

enum { ITEMS = 16 };

static Arena arena;
static Experiment experiment;
static OpenclChoice pocl;
static PlayerDriver on_pocl = {"suspect", .opencl = &pocl, .build_options = "-DVENDOR=2"},
                    on_oclgrind = {"suspect", .build_options = "-DVENDOR=2"},
                    reference = {"reference", .build_options = "-cl-opt-disable"};
static const PlayerOptions options = {.stall_seconds = 50};

static void ignore(void *context __attribute__((unused)), const char *text __attribute__((unused)))
{
}

/* Element i of the buffer holds i. The header comes twice, to try its guard. */
static Excerpt launch_of(const char *header, const char *body)
{
    static const RecordingFacts facts = {"", API_OPENCL, "", "", "", "", "", .entries = 1};
    static int numbers[ITEMS];
    if (!opencl_choose(&arena, "pocl", (Words){0}, &pocl, IGNORED_ERROR) ||
        !path_of_command(&arena, "oclgrind")) {
        print_message("PoCL or Oclgrind is not installed.\n");
        skip();
    }
    reference.launcher = on_oclgrind.launcher = WORDS(&arena, path_of_command(&arena, "oclgrind"));
    for (int i = 0; i < ITEMS; i++)
        numbers[i] = i;
    ProgramState program = {1, .made_by = ENTRY_BUILD, .options = ""};
    program.source = text_format(&arena,
                                 "%skernel void k(global int *d)\n{\n"
                                 "size_t i = get_global_id(0);\n%s\n}\n",
                                 header ? "#include \"h.h\"\n#include \"h.h\"\n" : "", body);
    if (header)
        *LIST_ADD(&arena, &program.includes) = (IncludedFile){
            "h.h", text_format(&arena, "#ifndef H\n#define H\n%s\n#endif\n", header)};
    Excerpt excerpt = {.call = {ENTRY_LAUNCH, .range = {1, .global = {ITEMS}, .local = {ITEMS}}},
                       .entry = 1,
                       .launch = 1,
                       .kernel = "k",
                       .program = ARENA_COPY(&arena, program),
                       .facts = &facts};
    *LIST_ADD(&arena, &excerpt.buffers) =
        (ExcerptBuffer){1, .before = {(const void *)numbers, sizeof numbers}};
    *LIST_ADD(&arena, &excerpt.arguments) =
        (ExcerptArgument){{ARGUMENT_BUFFER, .buffer = 1}, .type = "int*"};
    return excerpt;
}

static ExcerptRun run_of(const Excerpt *excerpt, const PlayerDriver *driver)
{
    return excerpt_run(&arena, excerpt, driver, &options, 1, experiment.temporary);
}

static Conclusion examined(const PlayerDriver *suspect, const char *header, const char *body)
{
    Excerpt excerpt = launch_of(header, body);
    Inquiry inquiry = {.arena = &arena,
                       .experiment = &experiment,
                       .suspect = suspect,
                       .reference = &reference,
                       .stall_seconds = options.stall_seconds};
    *LIST_ADD(&arena, &inquiry.others) = reference;
    inquiry.others.items->name = "other";
    ExcerptRun expected = run_of(&excerpt, &reference), actual = run_of(&excerpt, suspect);
    assert_string_equal(expected.stop.text, "");
    if (actual.stop.ending)
        return examine_failure(&inquiry, &excerpt, &actual.stop);
    excerpt.buffers.items->expected = *expected.rounds.items->items;
    return examine_difference(&inquiry, &excerpt, *actual.rounds.items);
}

static void assert_answer(Conclusion conclusion, Blame blame, const char *words)
{
    const char *summary = words_join(&arena, conclusion.summary, "\n");
    if (!strstr(summary, words))
        fail_msg("%s", summary);
    assert_int_equal(conclusion.blame, blame);
}

TEST(a_bug_in_the_suspects_own_branch_is_the_apps)
{
    assert_answer(examined(&on_oclgrind,
                           "#if VENDOR > 1\nint f(int x) { int t[2]; t[0] = x; return t[x & 1]; }\n"
                           "#else\nint f(int x) { return x + 77; }\n#endif",
                           "d[i] = f(d[i]);"),
                  BLAME_APP, "At `#if VENDOR > 1`");
}

TEST(a_branch_that_computes_something_else_is_not_the_drivers_fault)
{
    assert_answer(examined(&on_oclgrind, NULL, "#ifdef VENDOR\nd[i] += 7;\n#endif"), BLAME_NOBODY,
                  "reference gives other values than with its own");
}

TEST(witnesses_that_cannot_build_the_suspects_branch_do_not_count)
{
    assert_answer(examined(&on_oclgrind, NULL, "#ifdef VENDOR\nd[i] += VENDOR;\n#endif"),
                  BLAME_NOBODY, "could not run the suspect's lines");
}

TEST(a_crash_in_the_suspects_own_branch_is_the_apps)
{
    assert_answer(examined(&on_pocl, NULL, "#ifdef VENDOR\nd[i + (1L << 44)] = 1;\n#endif"),
                  BLAME_APP, "Invalid write");
}

TEST(a_signed_overflow_that_the_optimiser_uses_is_the_apps)
{
    assert_answer(
        examined(&on_pocl, NULL, "int x = d[i] | 0x7ffffff0, y = d[i]; d[i] = x + y > x;"),
        BLAME_APP, "a signed integer overflows");
}

TEST(a_breach_of_the_aliasing_rules_is_the_apps)
{
    assert_answer(examined(&on_pocl, NULL,
                           "global float *f = (global float *)d + d[i];\n"
                           "d[i] = 1; *f = 2; d[i] += 4;"),
                  BLAME_APP, "pointers to unlike types");
}

/* The macro's size stands for what a driver may give, since no directive tests it. */
#define IS_SUSPECT                                                                                 \
    "#define TEXT(x) #x\n#define SIZE(x) sizeof TEXT(x)\n#define OWN (SIZE(VENDOR) == 2)"

TEST(a_division_by_zero_keeps_the_blame_from_the_driver)
{
    assert_answer(
        examined(&on_oclgrind, IS_SUSPECT, "int q = 0 / d[i]; d[i] = d[i] ? q : 9 * OWN;"),
        BLAME_NOBODY, "divides an integer by zero");
}

TEST(a_harmless_branch_and_overflow_leave_the_driver_to_blame)
{
    assert_answer(examined(&on_oclgrind, IS_SUSPECT,
                           "#ifdef VENDOR\nint x = d[i] + d[i];\n#else\n"
                           "int x = 2 * d[i];\n#endif\n"
                           "d[i] = (x * 0x7654321) / 3 + 9 * OWN;"),
                  BLAME_DRIVER, "all were given the suspect's lines");
}

TEST(a_cure_without_the_optimiser_is_told_with_the_casts)
{
    assert_answer(examined(&on_pocl, IS_SUSPECT,
                           "*(global uint *)(d + i) += OWN && SIZE(__OPTIMIZE__) == 2;"),
                  BLAME_DRIVER, "casts pointers");
}

TEST(a_kernel_that_calls_one_of_many_others_is_reversed_with_them)
{
    const char *body = "put(d);\n}\nkernel void put(global int *d) { *d = get_global_id(0) + OWN;";
    for (int i = 0; i < 20; i++)
        body = text_format(&arena, "%s }\nkernel void other_%d(void) {", body, i);
    assert_answer(examined(&on_oclgrind, IS_SUSPECT "\nkernel void put(global int *d);", body),
                  BLAME_APP, "the opposite order changes the same values");
}

TEST(directives_are_found_past_comments_and_continued_lines)
{
    Directives found = directives_of(&arena, "/*\n#if A\n*/ # ifdef B // \\\n#if C\n"
                                             "x = \"/*\"; # y\n#elif D /*\n*/|| \\\r\nE\n");
    assert_int_equal(found.count, 2);
    assert_string_equal(found.items[0].name, "ifdef");
    assert_string_equal(found.items[1].text, "#elif D  || E");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bug_in_the_suspects_own_branch_is_the_apps),
        cmocka_unit_test(a_branch_that_computes_something_else_is_not_the_drivers_fault),
        cmocka_unit_test(witnesses_that_cannot_build_the_suspects_branch_do_not_count),
        cmocka_unit_test(a_crash_in_the_suspects_own_branch_is_the_apps),
        cmocka_unit_test(a_signed_overflow_that_the_optimiser_uses_is_the_apps),
        cmocka_unit_test(a_breach_of_the_aliasing_rules_is_the_apps),
        cmocka_unit_test(a_division_by_zero_keeps_the_blame_from_the_driver),
        cmocka_unit_test(a_harmless_branch_and_overflow_leave_the_driver_to_blame),
        cmocka_unit_test(a_cure_without_the_optimiser_is_told_with_the_casts),
        cmocka_unit_test(a_kernel_that_calls_one_of_many_others_is_reversed_with_them),
        cmocka_unit_test(directives_are_found_past_comments_and_continued_lines),
    };
    experiment.progress = (ProgressCallbacks){.note = ignore, .status = ignore};
    if (!make_temporary_directory(&arena, NULL, &experiment.temporary, IGNORED_ERROR))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_temporary_directory(&experiment.temporary);
    arena_release(&arena);
    return failures;
}
