#include "unit.h"

#include "recording/state.h"

#include <string.h>

static Arena arena;
static Error error;
static Recording *recording;

static int open_sample(void **state __attribute__((unused)))
{
    return recording_open(&arena, FROZEN_FOLDER "/recording-1", &recording, &error) ? 0 : -1;
}

TEST(the_facts_are_those_of_its_run)
{
    const RecordingFacts *facts = recording_facts(recording);
    assert_string_equal(facts->api, "OpenCL");
    assert_string_equal(facts->platform, "rusticl");
    assert_string_equal(facts->verdict, "pass");
    assert_int_equal(facts->entries, 106);
    assert_int_equal(facts->last_launch, 10);
    assert_int_equal(facts->read_backs, 10);
    assert_int_equal(facts->unsupported.count, 0);
    assert_false(facts->is_cut_short);
}

static void check_launch(const RecordingState *objects, const Entry *entry)
{
    const ProgramState *program = state_kernel(objects, entry->fields.object)->program;
    assert_int_equal(entry->fields.range.global[0], 1024);
    assert_non_null(strstr(program_all_source(&arena, program),
                           state_kernel(objects, entry->fields.object)->name));
    if (entry->launch == 4)
        assert_string_equal(program->includes.items[0].name, "salt.h");
    if (entry->launch == 5)
        assert_string_equal(program->parts.items[0].program->options, "-DFACTOR=5");
    if (entry->launch == 6)
        assert_non_null(program->origin);
}

TEST(every_entry_and_all_its_data_can_be_read)
{
    RecordingState *objects = state_new(&arena, recording);
    Cursor *cursor = recording_cursor(&arena, recording);
    EntryNumber count = 0;
    for (const Entry *entry; (entry = cursor_next(cursor)); count++) {
        assert_true(state_apply(objects, entry, &error));
        assert_true(
            recording_data(recording, entry->data, arena_alloc(&arena, entry->data.size), &error));
        if (entry->fields.type == ENTRY_LAUNCH)
            check_launch(objects, entry);
    }
    assert_int_equal(count, 106);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_facts_are_those_of_its_run),
        cmocka_unit_test(every_entry_and_all_its_data_can_be_read),
    };
    int failures = cmocka_run_group_tests(tests, open_sample, NULL);
    arena_release(&arena);
    return failures;
}
