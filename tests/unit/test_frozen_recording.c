#include "unit.h"

#include "cuda_image/image.h"
#include "player/launch_checksums.h"
#include "recording/walk.h"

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

static Recording *cuda_sample(void)
{
    Recording *sample;
    assert_true(recording_open(&arena, FROZEN_FOLDER "/recording-1-cuda", &sample, &error));
    return sample;
}

TEST(the_facts_of_the_cuda_sample_are_those_of_its_run)
{
    const RecordingFacts *facts = recording_facts(cuda_sample());
    assert_int_equal(facts->api_row, RECORDED_CUDA);
    assert_int_equal(facts->capability, 90);
    assert_int_equal(facts->entries, 126);
    assert_int_equal(facts->first_launch, 3);
    assert_int_equal(facts->last_launch, 40);
    assert_int_equal(facts->read_backs, 2);
    assert_int_equal(facts->unsupported.count, 0);
}

TEST(the_frozen_checksums_belong_to_the_cuda_sample_and_no_other)
{
    const char *path = FROZEN_FOLDER "/checksums-1/checksums";
    LaunchChecksums checksums;
    uint64_t checksum;
    assert_true(launch_checksums_read(&arena, path, cuda_sample(), &checksums, &error));
    assert_true(checksum_after_launch(&checksums, 40, 9, &checksum));
    assert_int_equal(checksum, 0x291674c6b2a8d059);
    Recording *other;
    assert_true(recording_open(&arena, FROZEN_FOLDER "/recording-1", &other, &error));
    assert_false(launch_checksums_read(&arena, path, other, &checksums, &error));
}

TEST(the_cuda_sample_has_its_modules_variables_and_texture)
{
    Recording *sample = cuda_sample();
    Walk walk = walk_begin(&arena, sample);
    size_t parts = 0;
    for (const Entry *entry;
         (entry = walk_next(&walk)) && !text_equal(walk_kernel(&walk), "add_from_texture");) {
        assert_true(
            recording_data(sample, entry->data, arena_alloc(&arena, entry->data.size), &error));
        parts += entry->fields.type == ENTRY_PART;
    }
    assert_int_equal(parts, 7);
    const TextureState *texture = state_textures(walk.state).items;
    assert_string_equal(texture->name, "table");
    assert_int_equal(state_buffer_at(walk.state, texture->binding.address)->size,
                     texture->binding.size);

    const BufferState *variable =
        state_buffer(walk.state, *state_buffers(&arena, walk.state).items);
    assert_string_equal(variable->name, "_ZZ8count_upE5calls");
    CudaImage *image =
        image_open(variable->module->binary.start, variable->module->binary.size, 90);
    assert_non_null(image);
    assert_true(image_has_kernel(image, "scramble"));
    image_close(image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_facts_are_those_of_its_run),
        cmocka_unit_test(every_entry_and_all_its_data_can_be_read),
        cmocka_unit_test(the_facts_of_the_cuda_sample_are_those_of_its_run),
        cmocka_unit_test(the_frozen_checksums_belong_to_the_cuda_sample_and_no_other),
        cmocka_unit_test(the_cuda_sample_has_its_modules_variables_and_texture),
    };
    int failures = cmocka_run_group_tests(tests, open_sample, NULL);
    arena_release(&arena);
    return failures;
}
