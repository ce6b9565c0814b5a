#include "unit.h"
#include "values/difference.h"
#include "values/source_traits.h"

#include <math.h>
#include <string.h>

enum { COUNT = 256, TRIALS = 300 };

#define BYTES(value) ((Bytes){(const unsigned char *)&(value), sizeof(value)})
#define KIND(expected, actual, hints) kind_of(BYTES(expected), BYTES(actual), hints)

static const ValueHints floats = {"float2*", .uses_float = true};
static const ValueHints cells = {"struct cell*", .uses_double = true};

static ValueDifferenceKind kind_of(Bytes expected, Bytes actual, ValueHints hints)
{
    SCOPED_ARENA(arena);
    return difference_between(&arena, expected, actual, hints).kind;
}

static void flip_bit(void *bytes, size_t bit)
{
    ((unsigned char *)bytes)[bit / 8] ^= (unsigned char)(1U << bit % 8);
}

TEST(integers_never_round)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint32_t expected[COUNT], actual[COUNT];
        for (int i = 0; i < COUNT; i++)
            expected[i] = actual[i] = 0x3f800000 + next_random(&seed, 1000);
        unsigned bit = next_random(&seed, COUNT * 32);
        flip_bit(actual, bit);
        SCOPED_ARENA(arena);
        ValueDifference found = difference_between(&arena, BYTES(expected), BYTES(actual),
                                                   (ValueHints){"unsigned int*", true, true, true});
        assert_int_equal(found.kind, OTHER_VALUES);
        assert_int_equal(found.differing, 1);
        assert_int_equal(found.values.items[0].element, bit / 32);
    }
}

TEST(one_wrong_float_stands_out_among_rounded_ones)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        float expected[COUNT], actual[COUNT];
        for (int i = 0; i < COUNT; i++) {
            expected[i] = i % 50 ? 1 + (float)next_random(&seed, 3000) / 1000 : 1e12F;
            actual[i] = next_random(&seed, 2) ? nextafterf(expected[i], 0) : expected[i];
        }
        assert_int_equal(KIND(expected, actual, floats), ROUNDING_ONLY);
        unsigned wrong = next_random(&seed, COUNT);
        flip_bit(&actual[wrong], 12 + next_random(&seed, 20));
        SCOPED_ARENA(arena);
        Elements found = elements_beyond_rounding(&arena, BYTES(expected), BYTES(actual), floats);
        assert_int_equal(found.count, 1);
        assert_int_equal(found.items[0], wrong);
    }
}

/* The sums run in opposite orders. Those of a pure tone are all noise, but for its own bin. */
TEST(a_transform_rounds_even_where_it_loses_all_digits)
{
    uint64_t seed = 3;
    for (int noise = 0; noise < 2; noise++) {
        float samples[COUNT], upward[COUNT] = {0}, downward[COUNT] = {0};
        for (int i = 0; i < COUNT; i++)
            samples[i] = noise ? (float)next_random(&seed, 999) / 7 - 71
                               : (float)cos(2 * M_PI * 9 * i / COUNT);
        for (int bin = 0; bin < COUNT; bin++) {
            for (int i = 0, j = COUNT - 1; i < COUNT; i++, j--) {
                upward[bin] += samples[i] * (float)cos(2 * M_PI * bin * i / COUNT);
                downward[bin] += samples[j] * (float)cos(2 * M_PI * bin * j / COUNT);
            }
        }
        assert_int_equal(KIND(upward, downward, floats), ROUNDING_ONLY);
    }
}

TEST(zeros_and_nans_have_several_forms)
{
    uint32_t expected[] = {0, 0x7fc00000, 5}, actual[] = {0x80000000, 0xffc00123, 0};
    assert_int_equal(KIND(expected, actual, floats), ROUNDING_ONLY);
    assert_int_equal(KIND(expected, actual, (ValueHints){.type_name = "float*"}), OTHER_VALUES);
    actual[1] = 0x3f800000;
    assert_int_equal(KIND(expected, actual, floats), OTHER_VALUES);
}

TEST(integers_in_a_struct_are_not_taken_for_reals)
{
    struct {
        double x;
        int32_t count, sign;
    } expected = {0.1, 7, 0}, actual = {nextafter(0.1, 1), 7, 0};
    assert_int_equal(KIND(expected, actual, cells), ROUNDING_ONLY);
    actual.count = 8;
    assert_int_equal(KIND(expected, actual, cells), OTHER_VALUES);
    expected.sign = actual.sign = -1;
    assert_int_equal(KIND(expected, actual, cells), OTHER_VALUES);
    assert_int_equal(KIND(expected, actual, hints_of_source("", "", NULL)), OTHER_VALUES);
}

TEST(another_order_needs_atomics)
{
    uint64_t expected[] = {1, 2, 3ULL << 40, 4}, actual[] = {3ULL << 40, 1, 2, 4};
    ValueHints list = {"ulong*", .uses_atomics = true};
    assert_int_equal(KIND(expected, actual, list), SAME_IN_OTHER_ORDER);
    assert_int_equal(KIND(expected, actual, (ValueHints){.type_name = "ulong*"}), OTHER_VALUES);
    assert_int_equal(checksums_of(BYTES(expected)).unordered,
                     checksums_of(BYTES(actual)).unordered);
    actual[1]--;
    actual[2]++;
    assert_int_equal(KIND(expected, actual, list), OTHER_VALUES);
}

TEST(rounding_is_given_with_its_size)
{
    SCOPED_ARENA(arena);
    float expected[] = {1, 2}, actual[] = {1 + 0x1p-22F, 2};
    ValueDifference found = difference_between(&arena, BYTES(expected), BYTES(actual), floats);
    assert_string_equal(value_difference_text(&arena, &found),
                        "1 of 2 float values differs by rounding, by at most 2 ulp");
}

TEST(a_kernel_has_the_traits_of_what_it_can_reach)
{
    const char *source = "#define NEXT(p) \\\n atomic_inc(p)\n"
                         "typedef struct { double x; } __attribute__((packed)) cell;\n"
                         "uint slot(global uint *p) { return NEXT(p); } // float\n"
                         "kernel void append(global uint *p) { p[slot(p)] = 0x1e; }\n"
                         "__attribute__((x(1))) kernel void move(global cell *c) { c[0] = c[1]; }\n"
                         "kernel void plain(global T *p) { /* atomic_inc */ *p = '}'; }\n";
    assert_int_equal(traits_of_source(source, "", "append"), TRAIT_ATOMICS | TRAIT_ATOMIC_ORDER);
    assert_int_equal(traits_of_source(source, "", "move"), TRAIT_DOUBLE);
    assert_int_equal(traits_of_source(source, "-DT=int", "plain"), 0);
    assert_int_equal(traits_of_source(source, "-DT=float4", "plain"), TRAIT_FLOAT);
    assert_int_equal(traits_of_source(source, "", "unseen"),
                     TRAIT_ATOMICS | TRAIT_ATOMIC_ORDER | TRAIT_DOUBLE);
}

TEST(what_a_macro_hides_counts)
{
    const char *made = "#define MAKE(name) int name(global int *p) { return atom_inc(p); }\n"
                       "MAKE(next)\nint other(void) { return 1; }\n"
                       "kernel void k(global int *p) { next(p); }\n";
    assert_int_equal(traits_of_source(made, "", "k"), TRAIT_ATOMICS | TRAIT_ATOMIC_ORDER);
}

TEST(only_an_atomic_whose_result_is_taken_excuses_another_order)
{
    static const struct {
        const char *body;
        bool excuses;
    } rows[] = {{"atomic_inc(p + (i >> 2));", false},
                {"if (f(i)) atom_max(p, i); else\n atomic_or(p, 1);", false},
                {"p[atomic_inc(p)] = i;", true},
                {"i = (uint)atomic_inc(p);", true},
                {"uint a[] = {atomic_inc(p)};", true},
                {"for (; atomic_dec(p);) i++;", true},
                {"atomic_xchg(p, i);", true},
                {"atomic_add_float(p, i);", true}};
    FOR_EACH_ROW (row, rows) {
        SCOPED_ARENA(scratch);
        const char *source = text_format(&scratch, "kernel void k() { %s }", row->body);
        if (hints_of_source(source, "", "k").uses_atomics != row->excuses)
            fail_msg("%s", row->body);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_never_round),
        cmocka_unit_test(one_wrong_float_stands_out_among_rounded_ones),
        cmocka_unit_test(a_transform_rounds_even_where_it_loses_all_digits),
        cmocka_unit_test(zeros_and_nans_have_several_forms),
        cmocka_unit_test(integers_in_a_struct_are_not_taken_for_reals),
        cmocka_unit_test(another_order_needs_atomics),
        cmocka_unit_test(rounding_is_given_with_its_size),
        cmocka_unit_test(a_kernel_has_the_traits_of_what_it_can_reach),
        cmocka_unit_test(what_a_macro_hides_counts),
        cmocka_unit_test(only_an_atomic_whose_result_is_taken_excuses_another_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
