#include "base/path.h"
#include "recording/checker.h"
#include "recording/format.h"
#include "recording/titles.h"
#include "recording/walk.h"
#include "recording/writer.h"
#include "values/kernel_hints.h"

#include <string.h>

#include "in_folder.h"

enum { CONTEXT = 1, QUEUE, MODULE, VARIABLE, KERNEL, BUFFER, NEXT, FIRST_ENTRIES = 7 };
enum { VARIABLE_AT = 0x200000, BUFFER_AT = 0x400000, BUFFER_BYTES = 100 };

static const char ptx[] = ".version 7.0\n.target sm_75\n"
                          ".entry _ZN3fft4passILi8EEEvPf() { red.global.add.f32 [%rd1], %f1; }\n"
                          ".entry plain() { add.f64 %fd1, %fd1, %fd1; }\n";
static const TextureBinding binding = {.address = BUFFER_AT, .size = 8};
static const char *folder;
static RecordingWriter *writer;

#define DATA(value) .data = {(const unsigned char *)&(value), sizeof(value)}
#define ADD(...) assert_true(writer_add(writer, &(NewEntry){__VA_ARGS__}, &error))
#define NEW_BUFFER(id, at, bytes)                                                                  \
    .fields = {ENTRY_BUFFER, id, CONTEXT, .offset = (at), .size = (bytes)}
#define LAUNCH(threads, block)                                                                     \
    .fields = {ENTRY_LAUNCH, KERNEL, QUEUE,                                                        \
               .range = {3, .global = {threads, 1, 1}, .local = {block, 1, 1}}}

static void open_writer(void)
{
    folder = path_join(&arena, parent, unique_name(&arena));
    assert_true(writer_open(&arena, folder, &writer, &error));
}

static void add_cuda_objects(void)
{
    ADD(.fields.type = ENTRY_PROCESS, .text = "CUDA");
    ADD(.fields = {ENTRY_CONTEXT, CONTEXT, .index = 90}, .text = "NVIDIA CUDA\n13.0\nCard");
    ADD(.fields = {.type = ENTRY_QUEUE, QUEUE, CONTEXT});
    ADD(.fields = {.type = ENTRY_BINARY, MODULE, CONTEXT}, DATA(ptx));
    ADD(.fields = {ENTRY_BUFFER, VARIABLE, CONTEXT, MODULE, .offset = VARIABLE_AT, .size = 4},
        .text = "v");
    ADD(.fields = {.type = ENTRY_KERNEL, KERNEL, MODULE}, .text = "_ZN3fft4passILi8EEEvPf");
    ADD(NEW_BUFFER(BUFFER, BUFFER_AT, BUFFER_BYTES));
}

static void begin(void)
{
    open_writer();
    add_cuda_objects();
}

static void add_opencl_objects(void)
{
    ADD(.fields.type = ENTRY_PROCESS, .text = "OpenCL");
    ADD(.fields = {.type = ENTRY_CONTEXT, NEXT}, .text = "NVIDIA CUDA\n3.0\nOther");
    ADD(.fields = {.type = ENTRY_QUEUE, NEXT + 1, NEXT});
    ADD(.fields = {ENTRY_BUFFER, NEXT + 2, NEXT, .size = 8});
}

static Recording *closed(void)
{
    Recording *recording;
    assert_true(writer_close(writer, 0, &error));
    assert_true(recording_open(&arena, folder, &recording, &error));
    return recording;
}

static size_t omissions(const Recording *recording)
{
    return recording_facts(recording)->unsupported.count;
}

static const RecordingState *state_at_end(void)
{
    Recording *recording = closed();
    Walk walk = walk_begin(&arena, recording);
    assert_int_equal(omissions(recording), 0);
    assert_null(walk_to(&walk, UINT64_MAX));
    assert_true(walk_check(&walk, &error));
    return walk.state;
}

TEST(a_launch_has_a_title_hints_placed_arguments_and_all_buffers)
{
    begin();
    ADD(.fields = {ENTRY_ARGUMENT, KERNEL, .index = 1, .offset = 8}, DATA(binding.size));
    ADD(LAUNCH(64, 32));
    Recording *recording = closed();
    Walk walk = walk_begin(&arena, recording);
    const Entry *launch = walk_to(&walk, FIRST_ENTRIES + 2);
    const KernelState *kernel = state_kernel(walk.state, KERNEL);
    assert_int_equal(recording_facts(recording)->api_row, RECORDED_CUDA);
    assert_int_equal(recording_facts(recording)->capability, 90);
    assert_string_equal(walk_call_text(&arena, &walk), "launch 1 (kernel fft::pass)");
    assert_int_equal(kernel->arguments.items[1].offset, 8);
    assert_int_equal(buffers_of_command(&arena, walk.state, launch).count, 2);
    assert_true(hints_of_kernel(kernel->program, kernel->name).uses_atomics);
    assert_false(hints_of_kernel(kernel->program, kernel->name).uses_double);
    assert_false(hints_of_kernel(kernel->program, "plain").uses_atomics);
    assert_true(hints_of_kernel(kernel->program, "plain").uses_double);
}

TEST(what_would_hurt_a_player_makes_the_recording_incomplete)
{
    static const char three[3];
    const NewEntry invalid[] = {
        {NEW_BUFFER(NEXT, BUFFER_AT + BUFFER_BYTES - 1, 1)},
        {NEW_BUFFER(NEXT, VARIABLE_AT - 8, 16)},
        {NEW_BUFFER(NEXT, UINT64_MAX - 7, 16)},
        {NEW_BUFFER(NEXT, 0, 16)},
        {NEW_BUFFER(NEXT, 2 * BUFFER_AT, 0)},
        {NEW_BUFFER(NEXT, 2 * BUFFER_AT, MOST_BUFFER_BYTES + 1)},
        {.fields = {ENTRY_BUFFER, NEXT, CONTEXT, MODULE, .offset = 2 * BUFFER_AT, .size = 4}},
        {.fields = {ENTRY_BUFFER, NEXT, CONTEXT, QUEUE, .offset = 2 * BUFFER_AT, .size = 4},
         .text = "v"},
        {.fields = {ENTRY_PART, BUFFER, .offset = BUFFER_BYTES - 2}, DATA(three)},
        {.fields = {ENTRY_PART, BUFFER, .offset = UINT64_MAX}, DATA(three)},
        {LAUNCH(65, 32)},
        {LAUNCH(0, 0)},
        {LAUNCH((uint64_t)1 << 32, 1)},
        {.fields = {ENTRY_ARGUMENT, KERNEL, .offset = MOST_PARAMETER_BYTES - 2}, DATA(three)},
        {.fields = {ENTRY_ARGUMENT, KERNEL, .other = BUFFER, .flags = FLAG_BUFFER}},
        {.fields = {ENTRY_FILL, BUFFER, QUEUE, .size = 3}, DATA(three)},
        {.fields = {.type = ENTRY_TEXTURE, MODULE}, .text = "t", DATA(three)},
        {.fields = {.type = ENTRY_TEXTURE, MODULE}, DATA(binding)},
        {.fields = {.type = ENTRY_SETTING, BUFFER}},
        {.fields = {ENTRY_SETTING, KERNEL, .index = MOST_SETTINGS}},
        {.fields = {.type = ENTRY_CHECKSUM, KERNEL}},
        {.fields = {.type = ENTRY_BINARY, NEXT, CONTEXT}},
        {.fields = {.type = ENTRY_SOURCE, NEXT, CONTEXT}, DATA(ptx)},
        {.fields = {.type = ENTRY_BUILD, MODULE}},
        {.fields = {.type = ENTRY_MAP, BUFFER, QUEUE}}};
    FOR_EACH_ROW (entry, invalid) {
        begin();
        assert_true(writer_add(writer, entry, &error));
        assert_int_equal(omissions(closed()), 1);
    }
}

TEST(an_opencl_recording_has_none_of_the_entries_of_cuda)
{
    const EntryFields invalid[] = {{.type = ENTRY_PART, NEXT + 2},
                                   {.type = ENTRY_SETTING, NEXT},
                                   {.type = ENTRY_TEXTURE, NEXT},
                                   {.type = ENTRY_CHECKSUM, NEXT + 2}};
    FOR_EACH_ROW (fields, invalid) {
        open_writer();
        add_opencl_objects();
        ADD(.fields = *fields);
        assert_int_equal(omissions(closed()), 1);
    }
}

TEST(buffers_are_found_by_address_and_may_touch)
{
    enum { COUNT = 10000, SIZE = 512, START = 2 * BUFFER_AT };
    begin();
    for (ObjectId i = COUNT; i--;)
        ADD(NEW_BUFFER(NEXT + i, START + i * SIZE, SIZE));
    ADD(.fields = {.type = ENTRY_RELEASE, NEXT});
    const RecordingState *objects = state_at_end();
    for (ObjectId i = 1; i < COUNT; i++) {
        assert_int_equal(state_buffer_at(objects, START + i * SIZE)->id, NEXT + i);
        assert_int_equal(state_buffer_at(objects, START + i * SIZE + SIZE - 1)->id, NEXT + i);
    }
    assert_null(state_buffer_at(objects, START));
    assert_null(state_buffer_at(objects, START + COUNT * SIZE));
    assert_string_equal(state_buffer_at(objects, VARIABLE_AT + 3)->name, "v");
    assert_int_equal(state_buffer_at(objects, VARIABLE_AT)->module->id, MODULE);
}

TEST(a_module_takes_its_variables_and_textures_with_it)
{
    begin();
    ADD(.fields = {.type = ENTRY_TEXTURE, MODULE}, .text = "t", DATA(binding));
    ADD(.fields = {.type = ENTRY_RELEASE, MODULE});
    ADD(.fields = {.type = ENTRY_RELEASE, VARIABLE});
    ADD(NEW_BUFFER(NEXT, VARIABLE_AT, 8));
    const RecordingState *objects = state_at_end();
    assert_null(state_buffer(objects, VARIABLE));
    assert_int_equal(state_buffer_at(objects, VARIABLE_AT)->id, NEXT);
    assert_int_equal(state_textures(objects).count, 0);

    begin();
    ADD(.fields = {.type = ENTRY_RELEASE, MODULE});
    ADD(LAUNCH(1, 1));
    assert_int_equal(omissions(closed()), 1);
}

TEST(addresses_are_free_again_after_a_call_that_failed)
{
    begin();
    ADD(.fields = {ENTRY_FAILED, .status = 2, .refers_to = FIRST_ENTRIES});
    ADD(NEW_BUFFER(NEXT, BUFFER_AT, 8));
    ADD(.fields = {.type = ENTRY_RELEASE, NEXT});
    ADD(.fields = {ENTRY_FAILED, .status = 700, .refers_to = FIRST_ENTRIES + 3});
    ADD(NEW_BUFFER(NEXT + 1, BUFFER_AT, 8));
    assert_int_equal(state_buffer_at(state_at_end(), BUFFER_AT)->id, NEXT + 1);
}

TEST(only_the_latest_settings_and_bindings_count)
{
    begin();
    for (uint64_t value = 1; value <= 2; value++) {
        ADD(.fields = {ENTRY_SETTING, KERNEL, .index = SETTING_CACHE_CONFIG, .size = value});
        ADD(.fields = {ENTRY_SETTING, CONTEXT, .index = 2, .size = 10 * value});
        ADD(.fields = {.type = ENTRY_TEXTURE, MODULE}, .text = "t", DATA(binding));
        ADD(.fields = {ENTRY_TEXTURE, CONTEXT, .offset = value}, DATA(binding));
    }
    ADD(.fields = {ENTRY_TEXTURE, CONTEXT, .offset = 1});
    const RecordingState *objects = state_at_end();
    Textures textures = state_textures(objects);
    assert_int_equal(state_kernel(objects, KERNEL)->settings.count, 1);
    assert_int_equal(state_kernel(objects, KERNEL)->settings.items[0].value, 2);
    assert_int_equal(state_context_settings(objects).items[0].value, 20);
    assert_int_equal(textures.count, 2);
    assert_string_equal(textures.items[0].name, "t");
    assert_int_equal(textures.items[1].handle, 2);
    assert_int_equal(textures.items[1].binding.address, BUFFER_AT);
}

TEST(only_textures_that_are_bound_at_once_are_limited)
{
    for (size_t unbinds = 0; unbinds <= 1; unbinds++) {
        begin();
        for (uint64_t handle = 0; handle <= MOST_TEXTURES; handle++) {
            ADD(.fields = {ENTRY_TEXTURE, CONTEXT, .offset = handle}, DATA(binding));
            if (unbinds)
                ADD(.fields = {ENTRY_TEXTURE, CONTEXT, .offset = handle});
        }
        assert_int_equal(omissions(closed()), !unbinds);
    }
}

TEST(an_image_that_is_loaded_again_is_held_once)
{
    static const unsigned char image[100000] = {1};
    begin();
    for (ObjectId id = NEXT; id < NEXT + 10; id++)
        ADD(.fields = {.type = ENTRY_BINARY, id, CONTEXT}, DATA(image));
    Recording *recording = closed();
    Checker *checker = checker_new(&arena);
    Walk walk = walk_begin(&arena, recording);
    while (walk_next(&walk))
        assert_true(checker_add(checker, walk.entry));
    assert_in_range(checker_held_bytes(checker), sizeof image, 2 * sizeof image);
    assert_ptr_equal(state_program(walk.state, NEXT)->binary.start,
                     state_program(walk.state, NEXT + 9)->binary.start);
    assert_int_equal(state_program(walk.state, MODULE)->binary.size, sizeof ptx);
}

TEST(an_api_that_does_no_work_is_hidden)
{
    for (RecordedApi working = 0; working < RECORDED_API_COUNT; working++) {
        bool is_cuda = working == RECORDED_CUDA;
        begin();
        add_opencl_objects();
        ADD(.fields = {ENTRY_MARKER, .parent = is_cuda ? QUEUE : NEXT + 1});
        Recording *recording = closed();
        const RecordingFacts *facts = recording_facts(recording);
        Walk walk = walk_begin(&arena, recording);
        walk_to(&walk, facts->entries);
        assert_int_equal(facts->api_row, working);
        assert_string_equal(facts->api, is_cuda ? "CUDA" : "OpenCL");
        assert_string_equal(facts->device, is_cuda ? "Card" : "Other");
        assert_int_equal(omissions(recording), 0);
        assert_int_equal(state_buffers(&arena, walk.state).items[0], is_cuda ? VARIABLE : NEXT + 2);
        assert_int_equal(state_buffers(&arena, walk.state).count, is_cuda ? 2 : 1);
    }
}

TEST(work_with_both_apis_is_named)
{
    begin();
    add_opencl_objects();
    ADD(LAUNCH(1, 1));
    ADD(.fields = {ENTRY_READ, NEXT + 2, NEXT + 1, .size = 8});
    Recording *recording = closed();
    assert_int_equal(omissions(recording), 1);
    assert_string_equal(recording_facts(recording)->unsupported.items[0],
                        "work with both OpenCL and CUDA");
}

TEST(a_title_is_the_name_in_the_source)
{
    static const char *const cases[][2] = {{"plain", "plain"},
                                           {"_Z3addPfi", "add"},
                                           {"_ZL6hidden", "hidden"},
                                           {"_ZN31_GLOBAL__N__6af2997d_4_m_cu_str2akEPi", "ak"},
                                           {"_ZZ3addE5local", "add::local"},
                                           {"_ZZN2ns2tkILi8EEEvPfE1s_0", "ns::tk::s"},
                                           {"__nv_static_20__6af2997d_4_m_cu_str__Z2stPd", "st"},
                                           {"_Z99short", "_Z99short"},
                                           {"_ZZ3add", "_ZZ3add"}};
    FOR_EACH_ROW (each, cases)
        assert_string_equal(symbol_title(&arena, (*each)[0]), (*each)[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_has_a_title_hints_placed_arguments_and_all_buffers),
        cmocka_unit_test(what_would_hurt_a_player_makes_the_recording_incomplete),
        cmocka_unit_test(an_opencl_recording_has_none_of_the_entries_of_cuda),
        cmocka_unit_test(buffers_are_found_by_address_and_may_touch),
        cmocka_unit_test(a_module_takes_its_variables_and_textures_with_it),
        cmocka_unit_test(addresses_are_free_again_after_a_call_that_failed),
        cmocka_unit_test(only_the_latest_settings_and_bindings_count),
        cmocka_unit_test(only_textures_that_are_bound_at_once_are_limited),
        cmocka_unit_test(an_image_that_is_loaded_again_is_held_once),
        cmocka_unit_test(an_api_that_does_no_work_is_hidden),
        cmocka_unit_test(work_with_both_apis_is_named),
        cmocka_unit_test(a_title_is_the_name_in_the_source),
    };
    return RUN_IN_FOLDER(tests);
}
