/* Checks how bisect finds the lists among a command's words, and their items. */
#include "bisect/part_items.h"
#include "task/arguments.h"
#include "unit.h"

static SplitCommand command_of(Arena *arena, const char *line)
{
    return split_command(arena, (Words){0}, (Words){0}, split_arguments(arena, line), (Words){0});
}

TEST(build_flags_belong_to_the_option_before_them)
{
    static const char *const rows[][2] = {
        {"--cl '-a -b' in -v", "--cl -a -b|in|-v"},
        {"--cl '-DN=4 -b'", "--cl -DN=4 -b"},
        {"--nvcc '--ftz=true --fmad=false'", "--nvcc --ftz=true --fmad=false"},
        {"--cl -a,-b", "--cl -a,-b"},
        {"--cl-opts -cl-mad-enable -v", "--cl-opts -cl-mad-enable|-v"},
        {"-v '--cl=-a -b'", "-v|--cl=-a -b"},
        {"-v -boinc --fast", "-v|-boinc|--fast"},
        {"-p -1,-2 -q", "-p -1,-2|-q"},
    };
    FOR_EACH_ROW (row, rows) {
        SCOPED_ARENA(arena);
        Words parts = {0};
        FOR_EACH (part, command_of(&arena, (*row)[0]).parts)
            words_add(&arena, &parts, part_text(&arena, part));
        assert_string_equal(words_join(&arena, parts, "|"), (*row)[1]);
    }
}

TEST(a_list_has_these_items_and_this_rest_without_the_first)
{
    static const char *const rows[][3] = {
        {"cuda,osrt", "cuda|osrt", "osrt"},
        {"trace=read,write", "read|write", "trace=write"},
        {"a=1,b=2", "a=1|b=2", "b=2"},
        {" -a  -D N=4 -I dir", "-a|-D N=4|-I dir", "-D N=4 -I dir"},
        {"-DN=4,-b,-c", "-DN=4|-b|-c", "-b,-c"},
        {"-a, -b, -c", "-a|-b|-c", "-b,-c"},
        {"-O2 -Wl,-z,now", "-O2|-Wl,-z,now", "-Wl,-z,now"},
        {"-mllvm -unroll=0 -g", "-mllvm -unroll=0|-g", "-g"},
        {"-g -DX=\"a -b\" -DY=-1", "-g|-DX=\"a -b\"|-DY=-1", "-DX=\"a -b\" -DY=-1"},
        {"build=-a -DN=4", "-a|-DN=4", "build=-DN=4"},
        {"two words", "two words", ""},
    };
    FOR_EACH_ROW (row, rows) {
        SCOPED_ARENA(arena);
        CommandPart part = {.kind = PART_VARIABLE, .option = {.flag = "V", .value = (*row)[0]}};
        static const bool chosen[] = {false, true, true};
        assert_string_equal(words_join(&arena, part_items(&arena, &part), "|"), (*row)[1]);
        assert_string_equal(part_with_items(&arena, &part, chosen).option.value, (*row)[2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(build_flags_belong_to_the_option_before_them),
        cmocka_unit_test(a_list_has_these_items_and_this_rest_without_the_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
