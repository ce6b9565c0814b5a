/* Examines launches on PoCL. The suspect is PoCL too, with a macro that stands for what another
 * correct driver may do. */
#include "base/temporary.h"
#include "examine/examine.h"
#include "examine/variants.h"
#include "unit.h"

#include <string.h>

enum { ITEMS = 256, GROUP = 16 };

static const char source[] =
    "kernel void bin(global const float *in, global int *out)\n"
    "{\n"
    "    out[get_global_id(0)] = 100 * (int)(in[get_global_id(0)] * (1 + OTHER * 0x1p-22f) * "
    "1e6f);\n"
    "}\n"
    "kernel void offsets(global const float *in, global int *out)\n"
    "{\n"
    "    size_t i = OTHER ? get_global_id(0) ^ 5 : get_global_id(0);\n"
    "    if (i)\n"
    "        out[i] = atomic_add(out, i * i);\n"
    "}\n"
    "kernel void place(global const float *in, global int *out)\n"
    "{\n"
    "    out[get_global_id(0)] = 1 + get_group_id(0) + 100 * get_num_groups(0) +\n"
    "                            10000 * (get_global_size(0) + get_global_offset(0));\n"
    "}\n";

static Arena arena;
static Experiment experiment;
static OpenclChoice pocl;
static PlayerDriver suspect = {"suspect", .opencl = &pocl},
                    reference = {"reference", .opencl = &pocl};
static const PlayerOptions options = {.stall_seconds = 50};

static void ignore(void *context __attribute__((unused)), const char *text __attribute__((unused)))
{
}

static Excerpt launch_of(const char *kernel)
{
    static const RecordingFacts facts = {"", API_OPENCL, "", "", "", "", "", .entries = 1};
    static const ProgramState program = {1, source, .made_by = ENTRY_BUILD, .options = ""};
    static float in[ITEMS];
    static const int out[ITEMS];
    if (!opencl_choose(&arena, "pocl", (Words){0}, &pocl, IGNORED_ERROR)) {
        print_message("PoCL is not installed.\n");
        skip();
    }
    uint64_t seed = 1;
    FOR_EACH_ROW (value, in)
        *value = 1 + (float)next_random(&seed, 100000) / 100001;
    Excerpt excerpt = {.call = {ENTRY_LAUNCH, .range = {1, .global = {ITEMS}, .local = {GROUP}}},
                       .entry = 1,
                       .launch = 1,
                       .kernel = kernel,
                       .program = &program,
                       .facts = &facts};
    for (ObjectId id = 1; id <= 2; id++) {
        Bytes before = {id == 1 ? (const void *)in : (const void *)out, sizeof in};
        *LIST_ADD(&arena, &excerpt.buffers) = (ExcerptBuffer){id, .before = before};
        *LIST_ADD(&arena, &excerpt.arguments) =
            (ExcerptArgument){{ARGUMENT_BUFFER, .buffer = id}, .type = id == 1 ? "float*" : "int*"};
    }
    return excerpt;
}

static Contents result_of(const Excerpt *excerpt, const PlayerDriver *driver)
{
    ExcerptRun run = excerpt_run(&arena, excerpt, driver, &options, 1, experiment.temporary);
    assert_string_equal(run.stop.text, "");
    return *run.rounds.items;
}

static Conclusion examined(const char *kernel)
{
    Excerpt excerpt = launch_of(kernel);
    Contents expected = result_of(&excerpt, &reference);
    for (size_t i = 0; i < expected.count; i++)
        excerpt.buffers.items[i].expected = expected.items[i];
    Inquiry inquiry = {.arena = &arena,
                       .experiment = &experiment,
                       .suspect = &suspect,
                       .reference = &reference,
                       .stall_seconds = options.stall_seconds};
    return examine_difference(&inquiry, &excerpt, result_of(&excerpt, &suspect));
}

TEST(rounding_that_changes_an_integer_is_still_rounding)
{
    Conclusion conclusion = examined("bin");
    assert_int_equal(conclusion.kind, FAULT_ROUNDING);
    assert_true(conclusion.is_harmless);
}

TEST(the_order_of_atomics_may_change_more_than_places)
{
    Conclusion conclusion = examined("offsets");
    assert_non_null(strstr(*conclusion.summary.items, "order of its atomics"));
    assert_true(conclusion.is_harmless);
}

TEST(some_work_groups_by_themselves_see_the_whole_range)
{
    Excerpt whole = launch_of("place"), part;
    assert_true(variant_of_groups(&arena, &whole, (GroupBox){{3}, {2, 1, 1}}, &part));
    int out[ITEMS];
    memcpy(out, result_of(&part, &reference).items[1].start, sizeof out);
    for (int i = 0, group = 0; i < ITEMS; group = ++i / GROUP) {
        int value = 1 + group + 100 * ITEMS / GROUP + 10000 * ITEMS;
        assert_int_equal(out[i], group == 3 || group == 4 ? value : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_that_changes_an_integer_is_still_rounding),
        cmocka_unit_test(the_order_of_atomics_may_change_more_than_places),
        cmocka_unit_test(some_work_groups_by_themselves_see_the_whole_range),
    };
    experiment.progress = (ProgressCallbacks){.note = ignore, .status = ignore};
    /* With several threads, the order of the atomics would be left to chance. */
    const char *one_thread = "POCL_MAX_PTHREAD_COUNT=1";
    suspect.variables = WORDS(&arena, "POCL_EXTRA_BUILD_FLAGS=-DOTHER=1", one_thread);
    reference.variables = WORDS(&arena, "POCL_EXTRA_BUILD_FLAGS=-DOTHER=0", one_thread);
    if (!make_temporary_directory(&arena, NULL, &experiment.temporary, IGNORED_ERROR))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_temporary_directory(&experiment.temporary);
    arena_release(&arena);
    return failures;
}
