/* Checks which launch bisect offers to profile, from the options that it has searched. */
#include "bisect/launch_offer.h"
#include "task/arguments.h"
#include "unit.h"

static Words offer_for(Arena *arena, const char *tool, Boundary boundary)
{
    SplitCommand command = split_command(arena, WORDS(arena, "--wu", "unit"), (Words){0},
                                         (Words){0}, split_arguments(arena, tool));
    return launch_offer(arena, &command, boundary);
}

TEST(the_launch_is_the_last_that_was_profiled)
{
    static const char *const rows[][2] = {
        {"ncu -c {n}", "7 -- ncu"},
        {"ncu -fc{n}", "7 -- ncu -f"},
        {"ncu --launch-skip=2 --launch-count {n} --kill yes --set full", "9 -- ncu --set full"},
        {"ncu -s {n} -c 1", "8 -- ncu"},
        {"ncu -s {n} -c 5 --replay-mode application", "12 -- ncu --replay-mode application"},
    };
    FOR_EACH_ROW (row, rows) {
        SCOPED_ARENA(arena);
        Words offer = offer_for(&arena, (*row)[0], (Boundary){6, 7});
        assert_int_equal(offer.count, 3);
        assert_string_equal(
            offer.items[2],
            text_format(&arena, "  boinc-replay play recorded --launch %s", (*row)[1]));
    }
}

TEST(nothing_is_offered_if_the_number_is_not_known)
{
    static const char *const tools[] = {"ncu -s {n}",
                                        "ncu -s {n} -c {n}",
                                        "ncu -c 1{n}",
                                        "ncu -c 3 --sampling-interval {n}",
                                        "ncu -c {n} -k fft",
                                        "ncu -c {n} --kernel-id :::2",
                                        "ncu -c {n} --launch-skip-before-match 4",
                                        "ncu -c {n} --launch-s 4",
                                        "ncu -c {n} --nvtx --nvtx-include a/",
                                        "ncu -c {n} --profile-from-start off",
                                        "ncu -c {n} --replay-mode app-range",
                                        "nsys -c {n}",
                                        "unknown -c {n}"};
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (tool, tools)
        assert_int_equal(offer_for(&arena, *tool, (Boundary){6, 7}).count, 0);
    assert_int_equal(offer_for(&arena, "ncu -c {n}", (Boundary){4, 7}).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_launch_is_the_last_that_was_profiled),
        cmocka_unit_test(nothing_is_offered_if_the_number_is_not_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
