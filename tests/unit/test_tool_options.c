#include "tool/modes.h"
#include "unit.h"

static ToolCommand parsed(Arena *arena, const char *line)
{
    return tool_command_parse(arena, text_split(arena, line, " "));
}

/* Each option is shown in brackets, and the tail after them. */
static const char *shown(Arena *arena, const char *line)
{
    ToolCommand command = parsed(arena, line);
    Buffer text = {0};
    FOR_EACH (option, command.options)
        buffer_format(arena, &text, "[%s]",
                      words_join(arena, tool_option_words(arena, option), " "));
    return text_format(arena, "%s%s", buffer_text(&text), words_join(arena, command.tail, " "));
}

TEST(each_tool_s_words_are_read_by_its_own_rules)
{
    static const char *const cases[][2] = {
        {"ncu -fo x", "[-f][-o x]"},
        {"ncu -fox --exp=y --log z", "[-f][-o x][--export=y][--log-file z]"},
        {"ncu -export x", "[-export x]"},
        {"nsys profile --out=x -tcuda -f true", "[--output=x][-t cuda][-f true]"},
        {"nsys -fo x", "[-f o][x]"},
        {"nsys --o=x --duration-frames 5", "[--o=x][--duration-frames 5]"},
        {"nvprof -fo x --log y", "[-f][-o x][--log y]"},
        {"gdb --eval-command=run -ev ru --ex -x", "[-eval-command=run][-eval-command ru][-ex -x]"},
        {"gdb -e x -exec y --batch-s -ar {}", "[-e x][-exec y][-batch-silent]-ar {}"},
        {"perf --no-pager record -gF99 -zo --ou x", "[-g][-F 99][-zo][--output x]"},
        {"perf stat -ddr3 -x -o", "[-dd][-r 3][-x -o]"},
        {"strace -fftto=x -eopen", "[-ff][-tt][-o =x][-e open]"},
        {"strace -f nice -n 5", "[-f]nice -n 5"},
        {"strace -o time -f9o x", "[-o time][-f9o x]"},
        {"strace -o {}", "[-o]{}"},
        {"rr -S record -o=x", "[-o x]"},
        {"rocprofv3 -sd=x --output-d y", "[-s][-d x][--output-directory y]"},
        {"rcprof -pO --outputf x", "[-p][-O][--outputfile x]"},
        {"rocprofv2 -fi 5 -d x", "[-fi 5][-d x]"},
        {"cliloader -dv -f --dump-dir x", "[-dv][-f][--dump-dir x]"},
        {"vtune --collect hotspots -r x", "[-collect hotspots][-r x]"},
        {"unknown -fo x --out=y", "[-fo x][--out=y]"},
    };
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (row, cases)
        assert_string_equal(shown(&arena, (*row)[0]), (*row)[1]);
}

TEST(other_modes_leave_out_the_present_one)
{
    static const char *const cases[][2] = {
        {"rcprof -CG", "rcprof -t -G; rcprof -p -G; rcprof -A -G"},
        {"rcprof --hsapmc", "rcprof -t; rcprof -p; rcprof -A"},
        {"perf --no-pager record -g", "perf --no-pager stat"},
        {"ncu", "ncu --replay-mode application"},
        {"ncu --rep=application", "ncu --replay-mode kernel"},
        {"strace -f", ""},
        {"unknown -t", ""},
    };
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (row, cases) {
        ToolCommand command = parsed(&arena, (*row)[0]);
        Words lines = {0};
        FOR_EACH (mode, tool_other_modes(&arena, &command))
            words_add(&arena, &lines,
                      words_join(&arena, tool_command_words(&arena, &mode->command), " "));
        assert_string_equal(words_join(&arena, lines, "; "), (*row)[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_tool_s_words_are_read_by_its_own_rules),
        cmocka_unit_test(other_modes_leave_out_the_present_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
