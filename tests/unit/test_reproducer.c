#include "unit.h"

#include "base/child.h"
#include "base/file.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/variables.h"
#include "reproducer/reproducer.h"

#include <math.h>
#include <string.h>

enum { COUNT = 96, TRIALS = 400, NO_DEVICE = 2 };

#define BYTES(value) ((Bytes){(const unsigned char *)&(value), sizeof(value)})
#define HOSTILE "*/ \n#error escaped\n\" ?\?/\n /* \xff\x1b \\"

static void add_buffer(Arena *arena, Excerpt *excerpt, const char *type, Bytes before,
                       Bytes expected)
{
    ObjectId id = (ObjectId)excerpt->buffers.count + 1;
    *LIST_ADD(arena, &excerpt->buffers) = (ExcerptBuffer){id, 0, before, expected};
    *LIST_ADD(arena, &excerpt->arguments) =
        (ExcerptArgument){{.kind = ARGUMENT_BUFFER, .buffer = id}, type, HOSTILE};
}

static Excerpt launch_of(const ProgramState *program)
{
    return (Excerpt){.call = {.type = ENTRY_LAUNCH, .range = {.dimensions = 1, .global = {1}}},
                     .launch = 1,
                     .kernel = "k",
                     .program = program};
}

static void flip_random_bit(uint64_t *seed, void *bytes, size_t size)
{
    ((unsigned char *)bytes)[next_random(seed, (unsigned)size)] ^=
        (unsigned char)(1U << next_random(seed, 8));
}

/* A reproducer must neither fail on what `explain` excuses, nor pass on what it does not. */
TEST(a_reproducer_draws_the_line_where_explain_does)
{
    static const char *const types[] = {"float*", "double*",      "uint*",
                                        "half*",  "struct cell*", NULL};
    static const char *const sources[] = {"kernel void k() { float x; }",
                                          "kernel void k() { double x; float y; }",
                                          "kernel void k() { i = atomic_inc(p); }"};
    uint64_t seed = 1;
    unsigned seen[OTHER_VALUES + 1] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        SCOPED_ARENA(arena);
        float expected[COUNT], actual[COUNT];
        for (int i = 0; i < COUNT; i++)
            expected[i] = actual[i] =
                ldexpf((float)next_random(&seed, 2000) - 1000.3F, (int)next_random(&seed, 12));
        if (trial % 4) {
            flip_random_bit(&seed, actual, sizeof actual);
        } else {
            actual[0] = expected[COUNT - 1];
            actual[COUNT - 1] = expected[0];
        }
        ProgramState program = {.source = sources[next_random(&seed, COUNT_OF(sources))],
                                .options = ""};
        Excerpt excerpt = launch_of(&program);
        add_buffer(&arena, &excerpt, types[next_random(&seed, COUNT_OF(types))], BYTES(expected),
                   BYTES(expected));
        Reproducer reproducer = reproducer_of(&arena, &excerpt);
        ValueDifferenceKind kind =
            difference_between(&arena, BYTES(expected), BYTES(actual), excerpt_hints(&excerpt, 0))
                .kind;
        seen[kind]++;
        assert_int_equal(reproducer_accepts_buffer(&reproducer, 0, BYTES(actual)),
                         kind != OTHER_VALUES);
        reproducer_allow(&reproducer, ALLOW_NOTHING);
        assert_int_equal(reproducer_accepts_buffer(&reproducer, 0, BYTES(actual)),
                         kind == SAME_BYTES);
    }
    assert_true(seen[SAME_IN_OTHER_ORDER]);
    assert_true(seen[ROUNDING_ONLY]);
    assert_true(seen[OTHER_VALUES]);
}

static int run_in(Arena *arena, const char *folder, const char *command)
{
    int status;
    ChildCommand child = {
        WORDS(arena, "/bin/sh", "-c", text_format(arena, "cd \"$0\" && %s", command), folder),
        environment_with(arena, (Words){0}), .seconds = 120};
    print_message("%s", command_output(arena, &child, &status));
    return status;
}

static const ProgramState *linked_program(Arena *arena)
{
    static const char source[] =
        "#include \"it's here/word.h\"\n#include \"header.h\"\n"
        "kernel void k(global WORD *out, global uchar *odd, global uchar *same, global int *none,\n"
        "              local int *room, long a, float4 b, float c, char d, ulong e) {\n"
        "    room[0] = ONE; odd[2] = same[0] + room[0] + (none != 0);\n"
        "    out[0] = a; out[1] = as_ulong(b.xy); out[2] = as_ulong(b.zw);\n"
        "    out[3] = as_uint(c); out[4] = d; out[5] = e;\n"
        "}\n";
    static const ProgramState header = {.source = "#define ONE 1\n", .options = ""};
    ProgramState compiled = {
        .source = source, .made_by = ENTRY_COMPILE, .options = "-cl-nv-verbose -DUNUSED=?\?/*/"};
    *LIST_ADD(arena, &compiled.includes) =
        (IncludedFile){"it's here/word.h", "#define WORD ulong\n"};
    *LIST_ADD(arena, &compiled.parts) = (ProgramPart){"header.h", &header};
    ProgramState linked = {.made_by = ENTRY_LINK, .options = ""};
    *LIST_ADD(arena, &linked.parts) = (ProgramPart){NULL, ARENA_COPY(arena, compiled)};
    return ARENA_COPY(arena, linked);
}

static void add_value(Arena *arena, Excerpt *excerpt, const char *type, const void *value,
                      size_t size)
{
    *LIST_ADD(arena, &excerpt->arguments) =
        (ExcerptArgument){{.kind = ARGUMENT_VALUE, .value = {value, size}}, type, HOSTILE};
}

TEST(every_kind_of_argument_reaches_the_kernel_bit_for_bit)
{
    static const uint64_t zeros[6],
        out[6] = {1ULL << 63, 0x800000003dcccccd, 0x7f7fffff00000001, 0x7fc01234,
                  -128ULL,    0xfedcba9876543210};
    static const unsigned char odd_before[3] = {6, 0, 0}, odd_after[3] = {6, 0, 7};
    SCOPED_ARENA(arena);
    AUTO_REMOVE const char *folder = NULL;
    assert_true(make_temporary_directory(&arena, NULL, &folder, IGNORED_ERROR));
    Excerpt excerpt = launch_of(linked_program(&arena));
    add_buffer(&arena, &excerpt, HOSTILE, BYTES(zeros), BYTES(out));
    add_buffer(&arena, &excerpt, "uchar*", BYTES(odd_before), BYTES(odd_after));
    LIST_ADD(&arena, &excerpt.arguments)->state =
        (ArgumentState){.kind = ARGUMENT_BUFFER, .buffer = 2};
    LIST_ADD(&arena, &excerpt.arguments)->state = (ArgumentState){.kind = ARGUMENT_BUFFER};
    LIST_ADD(&arena, &excerpt.arguments)->state =
        (ArgumentState){.kind = ARGUMENT_LOCAL, .local_size = 4};
    add_value(&arena, &excerpt, "long", &out[0], 8);
    add_value(&arena, &excerpt, "float4", &out[1], 16);
    add_value(&arena, &excerpt, "float", &out[3], 4);
    add_value(&arena, &excerpt, "char", &out[4], 1);
    add_value(&arena, &excerpt, HOSTILE, &out[5], 8);
    Reproducer reproducer = reproducer_of(&arena, &excerpt);
    assert_true(reproducer_write(&reproducer, folder, IGNORED_ERROR));
    assert_int_equal(
        run_in(&arena, folder, "cc -std=c99 -Wall -Wextra -pedantic -Werror reproduce.c -lOpenCL"),
        0);
    int status = run_in(&arena, folder, "./a.out --platform portable");
    if (status == NO_DEVICE) {
        print_message("PoCL is not installed, so the program was only built.\n");
        skip();
    }
    assert_int_equal(status, 0);
}

TEST(no_file_is_written_outside_the_folder_and_none_is_left)
{
    SCOPED_ARENA(arena);
    AUTO_REMOVE const char *folder = NULL;
    assert_true(make_temporary_directory(&arena, NULL, &folder, IGNORED_ERROR));
    ProgramState program = {.source = "", .made_by = ENTRY_BUILD, .options = ""};
    *LIST_ADD(&arena, &program.includes) = (IncludedFile){"../../../escaped.h", "text"};
    Excerpt excerpt = launch_of(&program);
    Reproducer reproducer = reproducer_of(&arena, &excerpt);
    Error error;
    assert_false(reproducer_write(&reproducer, path_join(&arena, folder, "out"), &error));
    assert_non_null(strstr(error.text, "outside"));
    assert_int_equal(directory_names(&arena, folder).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reproducer_draws_the_line_where_explain_does),
        cmocka_unit_test(every_kind_of_argument_reaches_the_kernel_bit_for_bit),
        cmocka_unit_test(no_file_is_written_outside_the_folder_and_none_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
