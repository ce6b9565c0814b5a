/* Checks a snapshot's pages, and the reproducer that is written from them, without a player. */
#include "base/child.h"
#include "base/path.h"
#include "base/variables.h"
#include "recording/walk.h"
#include "recording/writer.h"
#include "snapshot/end_pointers.h"
#include "snapshot/reproducer.h"

#include <string.h>

#include "in_folder.h"

enum { CONTEXT = 1, QUEUE, MODULE, VARIABLE, HUGE_BUFFER, KERNEL };
enum { ADDRESS = 1 << 30, FAR_PAGE = 1 << 20, BACKGROUND = 0xa5 };

#define HOSTILE "*/ \n#error escaped\n\" ?\?/\n /* \xff\x1b %s \\"
#define BYTES(value) ((Bytes){(const unsigned char *)&(value), sizeof(value)})

static const Recording *hostile_recording(void)
{
    static const char ptx[] = ".version 8.0\n.target sm_75\n.visible .entry k()\n{\nret;\n}\n";
    static const uint64_t pointer = ADDRESS + 8;
    static const unsigned char odd[3] = {1, 2, 3};
    static const TextureBinding binding = {ADDRESS, 64, .format = UINT32_MAX};
    const NewEntry entries[] = {
        {{.type = ENTRY_PROCESS}, .text = "CUDA"},
        {{ENTRY_CONTEXT, CONTEXT, .index = 90}, .text = HOSTILE},
        {.fields = {ENTRY_QUEUE, QUEUE, .parent = CONTEXT}},
        {{ENTRY_BINARY, MODULE, .parent = CONTEXT}, .data = BYTES(ptx)},
        {{ENTRY_BUFFER, VARIABLE, CONTEXT, MODULE, .offset = 8192, .size = 4}, .text = HOSTILE},
        {.fields = {ENTRY_BUFFER, HUGE_BUFFER, CONTEXT, .offset = ADDRESS,
                    .size = (6ULL << 30) + 4}},
        {{ENTRY_TEXTURE, .object = MODULE}, HOSTILE, .data = BYTES(binding)},
        {{ENTRY_TEXTURE, CONTEXT, .offset = 2}, .data = BYTES(binding)},
        {{ENTRY_KERNEL, KERNEL, .parent = MODULE}, .text = HOSTILE},
        {.fields = {ENTRY_SETTING, KERNEL, .index = 8, .size = UINT64_MAX}},
        {{ENTRY_ARGUMENT, KERNEL, .index = 0}, .data = BYTES(pointer)},
        {{ENTRY_ARGUMENT, KERNEL, .index = 1, .offset = 8}, .data = BYTES(odd)},
        {.fields = {ENTRY_LAUNCH, KERNEL, QUEUE, .range = {3, {2, 1, 1}, {4, 1, 1}, {1, 1, 1}}}}};
    const char *folder = path_join(&arena, parent, unique_name(&arena));
    RecordingWriter *writer;
    Recording *recording;
    assert_true(writer_open(&arena, folder, &writer, &error));
    FOR_EACH_ROW (entry, entries)
        assert_true(writer_add(writer, entry, &error));
    assert_true(writer_close(writer, 0, &error));
    assert_true(recording_open(&arena, folder, &recording, &error));
    assert_int_equal(recording_facts(recording)->unsupported.count, 0);
    return recording;
}

/* Each page holds the number 1, but for its first float. */
static Patches pages(uint64_t first, size_t count, float value)
{
    float *numbers = arena_alloc(&arena, count * PAGE_BYTES);
    for (size_t i = 0; i < count * PAGE_BYTES / sizeof *numbers; i++)
        numbers[i] = i % (PAGE_BYTES / sizeof *numbers) ? 1 : value;
    Patches patches = {0};
    *LIST_ADD(&arena, &patches) =
        (Patch){HUGE_BUFFER, first * PAGE_BYTES, {(unsigned char *)numbers, count * PAGE_BYTES}};
    return patches;
}

static Patches both(Patches first, Patches second)
{
    LIST_EXTEND(&arena, &first, second);
    return first;
}

static Snapshot some_snapshot(void)
{
    const Recording *recording = hostile_recording();
    Walk walk = walk_begin(&arena, recording);
    while (walk_next(&walk)->fields.type != ENTRY_LAUNCH)
        continue;
    DeviceMemory *memory = memory_new(&arena, BACKGROUND);
    memory_track(memory, walk.state);
    memory_apply(memory, pages(FAR_PAGE, 3, 1));
    Snapshot snapshot = snapshot_take(&arena, recording, walk.state, walk.entry, memory);
    snapshot.hints = (ValueHints){.uses_float = true};
    snapshot.has_expected = true;
    snapshot.expected = pages(FAR_PAGE, 2, 2);
    return snapshot;
}

TEST(a_page_is_in_use_while_it_differs_from_the_background)
{
    DeviceMemory *memory = (DeviceMemory *)some_snapshot().before;
    Patches blank = pages(FAR_PAGE + 1, 1, 0);
    memset((void *)blank.items->bytes.start, BACKGROUND, PAGE_BYTES);
    assert_true(patches_equal(memory_used(&arena, memory), pages(FAR_PAGE, 3, 1)));
    memory_apply(memory, blank);
    assert_true(patches_equal(memory_used(&arena, memory),
                              both(pages(FAR_PAGE, 1, 1), pages(FAR_PAGE + 2, 1, 1))));
    Bytes range = memory_range(&arena, memory, pages(FAR_PAGE, 1, 2), HUGE_BUFFER,
                               (ByteRange){(uint64_t)FAR_PAGE * PAGE_BYTES - 1, 5});
    assert_memory_equal(range.start, "\xa5\0\0\0\x40", 5);
}

TEST(patches_are_equal_however_they_are_cut)
{
    assert_true(patches_equal(pages(5, 2, 2), both(pages(5, 1, 2), pages(6, 1, 2))));
    assert_false(patches_equal(pages(5, 2, 2), both(pages(5, 1, 2), pages(7, 1, 2))));
    assert_false(patches_equal(pages(5, 2, 2), pages(5, 2, 3)));
    assert_false(patches_equal(pages(5, 1, 2), pages(5, 2, 2)));
}

TEST(a_difference_is_placed_in_the_whole_buffer)
{
    Snapshot snapshot = some_snapshot();
    Patches actual = both(pages(FAR_PAGE, 2, 2), pages(FAR_PAGE + 2, 1, -1));
    PatchDifferences found = snapshot_differences(&arena, &snapshot, snapshot.expected, actual);
    assert_int_equal(found.count, 1);
    assert_int_equal(found.items->first_offset, (FAR_PAGE + 2ULL) * PAGE_BYTES + 3);
    assert_int_equal(found.items->differing_bits, 1);
    assert_true(found.items->is_in_unchanged_page);
    assert_int_equal(found.items->difference.kind, OTHER_VALUES);
    assert_int_equal(found.items->difference.values.items->element, (FAR_PAGE + 2) * 1024);
    assert_int_equal(snapshot_differences(&arena, &snapshot, actual, actual).count, 0);
}

TEST(rounding_is_allowed_only_in_the_pages_that_should_change)
{
    Snapshot snapshot = some_snapshot();
    CudaReproducer reproducer = cuda_reproducer_of(&snapshot);
    Patches rounded = pages(FAR_PAGE, 2, 2.0000002F);
    Patches stray = both(pages(FAR_PAGE, 2, 2), pages(FAR_PAGE + 2, 1, 1.0000001F));
    assert_true(cuda_reproducer_accepts(&reproducer, rounded));
    assert_false(cuda_reproducer_accepts(&reproducer, pages(FAR_PAGE, 2, 2.5F)));
    assert_false(cuda_reproducer_accepts(&reproducer, pages(FAR_PAGE, 1, 2)));
    assert_false(cuda_reproducer_accepts(&reproducer, stray));
    reproducer.is_exact = true;
    assert_false(cuda_reproducer_accepts(&reproducer, rounded));
    assert_null(cuda_reproducer_lack(&reproducer));
    *LIST_ADD(&arena, &reproducer.not_compared) = HUGE_BUFFER;
    assert_true(cuda_reproducer_accepts(&reproducer, stray));
    assert_non_null(cuda_reproducer_lack(&reproducer));
}

TEST(hostile_names_stay_text_in_a_program_that_has_every_part)
{
    Snapshot snapshot = some_snapshot();
    CudaReproducer reproducer = cuda_reproducer_of(&snapshot);
    reproducer.guard_bytes = 100;
    reproducer.unchecked = 3;
    reproducer.notes = WORDS(&arena, HOSTILE);
    const char *folder = path_join(&arena, parent, "hostile");
    assert_true(cuda_reproducer_write(&reproducer, folder, &error));
    int status;
    ChildCommand compiler = {
        WORDS(&arena, "/bin/sh", "-c",
              "cd \"$0\" && cc -std=gnu11 -Wall -Wextra -pedantic -Werror "
              "-fsyntax-only reproduce.c && ! grep -q '\x1b' README reproduce.c",
              folder),
        environment_with(&arena, (Words){0}), .seconds = 120};
    print_message("%s", command_output(&arena, &compiler, &status));
    assert_int_equal(status, 0);
}

static size_t doubts_with_end_after(uint64_t word)
{
    Snapshot snapshot = some_snapshot();
    uint64_t end = ADDRESS + snapshot_buffer(&snapshot, HUGE_BUFFER)->size;
    *LIST_ADD(&arena, &snapshot.buffers) =
        (BufferState){.id = KERNEL + 1, .address = end, .size = 8};
    Patches page = pages(0, 1, 1);
    memcpy((void *)page.items->bytes.start, (uint64_t[]){word, end}, 2 * sizeof end);
    memory_apply((DeviceMemory *)snapshot.before, page);
    SnapshotRun run = {.stop = {.ending = PLAY_LEFT_BUFFER, .entry = snapshot.entry}};
    doubt_end_pointers(&arena, &(MovedLaunch){.snapshot = &snapshot}, &run);
    return run.doubtful_buffers.count;
}

TEST(a_start_and_an_end_in_memory_make_both_neighbours_doubtful)
{
    assert_int_equal(doubts_with_end_after(ADDRESS), 2);
    assert_int_equal(doubts_with_end_after(0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_is_in_use_while_it_differs_from_the_background),
        cmocka_unit_test(patches_are_equal_however_they_are_cut),
        cmocka_unit_test(a_difference_is_placed_in_the_whole_buffer),
        cmocka_unit_test(rounding_is_allowed_only_in_the_pages_that_should_change),
        cmocka_unit_test(hostile_names_stay_text_in_a_program_that_has_every_part),
        cmocka_unit_test(a_start_and_an_end_in_memory_make_both_neighbours_doubtful),
    };
    return RUN_IN_FOLDER(tests);
}
