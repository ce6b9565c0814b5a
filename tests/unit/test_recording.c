#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "recording/checker.h"
#include "recording/format.h"
#include "recording/state.h"
#include "recording/writer.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "in_folder.h"

enum { CONTEXT = 1, QUEUE, PROGRAM, KERNEL, BUFFER, NEXT_OBJECT, FIRST_ENTRIES = 6 };

static const char *folder;
static RecordingWriter *writer;

#define TEXT_DATA(text) .data = {(const unsigned char *)(text), sizeof(text) - 1}
#define ADD(...) assert_true(writer_add(writer, &(NewEntry){__VA_ARGS__}, &error))
#define LAUNCH(kernel)                                                                             \
    .fields = {.type = ENTRY_LAUNCH, kernel, QUEUE, .range = {.dimensions = 1, .global = {64}}}

static void begin(void)
{
    folder = path_join(&arena, parent, unique_name(&arena));
    assert_true(writer_open(&arena, folder, &writer, &error));
    ADD(.fields = {.type = ENTRY_CONTEXT, CONTEXT}, .text = "Platform\n3.0\nCard\nVendor\n1.2");
    ADD(.fields = {.type = ENTRY_QUEUE, QUEUE, CONTEXT});
    ADD(.fields = {.type = ENTRY_SOURCE, PROGRAM, CONTEXT}, TEXT_DATA("kernel void k() {}"));
    ADD(.fields = {.type = ENTRY_BUILD, PROGRAM}, .text = "-DN=1");
    ADD(.fields = {.type = ENTRY_KERNEL, KERNEL, PROGRAM}, .text = "k");
    ADD(.fields = {.type = ENTRY_BUFFER, BUFFER, CONTEXT, .size = 4});
}

static Recording *opened(void)
{
    Recording *recording;
    assert_true(recording_open(&arena, folder, &recording, &error));
    return recording;
}

static Recording *closed(void)
{
    assert_true(writer_close(writer, 0, &error));
    return opened();
}

static const Entry *entry_numbered(const Recording *recording, EntryNumber number)
{
    Cursor *cursor = recording_cursor(&arena, recording);
    const Entry *entry = NULL;
    while (number--)
        entry = cursor_next(cursor);
    assert_non_null(entry);
    return entry;
}

static void assert_refused(const char *words)
{
    assert_false(recording_open(&arena, folder, &(Recording *){0}, &error));
    assert_non_null(strstr(error.text, words));
}

static uint64_t random_number(uint64_t *seed)
{
    next_random(seed, 1);
    return *seed >> next_random(seed, 64);
}

static Bytes random_bytes(uint64_t *seed, size_t size)
{
    unsigned char *bytes = arena_alloc(&arena, size + 1);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)next_random(seed, 256);
    return (Bytes){bytes, size};
}

static NewEntry random_command(uint64_t *seed, EntryNumber number)
{
    uint64_t *list = arena_alloc(&arena, 3 * sizeof *list);
    NewEntry entry = {{ENTRY_WRITE, BUFFER, QUEUE, .flags = random_number(seed),
                       .offset = random_number(seed), .size = random_number(seed)},
                      next_random(seed, 2) ? "" : "text",
                      list,
                      next_random(seed, 4),
                      random_bytes(seed, next_random(seed, 3 * INLINE_BYTES))};
    for (size_t i = 0; i < entry.list_count; i++)
        list[i] = 1 + next_random(seed, (unsigned)number - 1);
    if (next_random(seed, 2))
        return entry;
    entry.data.size = 0;
    entry.fields = (EntryFields){ENTRY_LAUNCH, KERNEL, QUEUE,
                                 .range = {.dimensions = 1 + next_random(seed, 3)}};
    for (size_t i = 0; i < 3; i++) {
        entry.fields.range.offset[i] = random_number(seed);
        entry.fields.range.global[i] = random_number(seed);
        entry.fields.range.local[i] = random_number(seed);
    }
    return entry;
}

enum { COMMANDS = 120, COMMANDS_IN_BLOCK = 10 };
static NewEntry commands[COMMANDS];

static void write_commands(uint64_t seed)
{
    begin();
    for (size_t i = 0; i < COMMANDS; i++) {
        commands[i] = random_command(&seed, FIRST_ENTRIES + i + 1);
        assert_true(writer_add(writer, &commands[i], &error));
        if ((i + 1) % COMMANDS_IN_BLOCK == 0)
            assert_true(writer_flush(writer, &error));
    }
}

static void assert_data(const Recording *recording, DataRef data, Bytes expected)
{
    SCOPED_ARENA(scratch);
    assert_int_equal(data.size, expected.size);
    void *bytes = arena_alloc(&scratch, data.size + 1);
    assert_true(recording_data(recording, data, bytes, &error));
    assert_memory_equal(bytes, expected.start, expected.size);
}

/* Gives the number of commands that the recording has, all of which must be right. */
static size_t check_commands(void)
{
    SCOPED_ARENA(scratch);
    Recording *recording;
    assert_true(recording_open(&scratch, folder, &recording, &error));
    Cursor *cursor = recording_cursor(&scratch, recording);
    size_t count = 0;
    for (const Entry *entry; (entry = cursor_next(cursor));) {
        if (entry->number <= FIRST_ENTRIES || entry->fields.type == ENTRY_END)
            continue;
        const NewEntry *written = &commands[count++];
        assert_memory_equal(&entry->fields, &written->fields, sizeof entry->fields);
        assert_string_equal(entry->text, written->text);
        assert_int_equal(entry->list_count, written->list_count);
        assert_memory_equal(entry->list, written->list, entry->list_count * sizeof(uint64_t));
        assert_data(recording, entry->data, written->data);
    }
    assert_true(cursor_check(cursor, &error));
    return count;
}

static off_t size_of(const char *name)
{
    return file_stamp(path_join(&arena, folder, name)).size;
}

static void resize(const char *name, off_t size)
{
    assert_int_equal(truncate(path_join(&arena, folder, name), size), 0);
}

static void flip_bit(const char *name, off_t offset)
{
    AUTO_CLOSE int file = open(path_join(&arena, folder, name), O_RDWR);
    unsigned char byte;
    assert_int_equal(pread(file, &byte, 1, offset), 1);
    byte ^= 4;
    assert_int_equal(pwrite(file, &byte, 1, offset), 1);
}

TEST(entries_come_back_as_they_were_written)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        write_commands(seed);
        const RecordingFacts *facts = recording_facts(closed());
        assert_int_equal(check_commands(), COMMANDS);
        assert_false(facts->is_cut_short);
        assert_int_equal(facts->unsupported.count, 0);
        assert_string_equal(facts->device, "Card");
    }
}

TEST(a_file_that_is_cut_anywhere_gives_its_whole_blocks)
{
    const char *const names[] = {ENTRIES_FILE, DATA_FILE};
    FOR_EACH_ROW (name, names) {
        uint64_t seed = 7;
        write_commands(seed);
        closed();
        size_t before = COMMANDS, steps = 0;
        for (off_t size = size_of(*name) - 1; size > 0; size -= 1 + next_random(&seed, 150)) {
            resize(*name, size);
            size_t count = check_commands();
            assert_int_equal(count % COMMANDS_IN_BLOCK, 0);
            assert_true(count <= before);
            steps += count < before;
            before = count;
        }
        assert_true(steps >= COMMANDS / COMMANDS_IN_BLOCK - 2);
        assert_true(recording_facts(opened())->is_cut_short);
    }
}

TEST(data_that_a_power_cut_left_as_zeros_ends_the_recording)
{
    write_commands(8);
    off_t size = size_of(DATA_FILE);
    resize(DATA_FILE, size / 2);
    resize(DATA_FILE, size);
    assert_in_range(check_commands(), COMMANDS / 4, 3 * COMMANDS / 4);
}

TEST(a_damaged_middle_is_not_taken_for_a_cut_end)
{
    uint64_t seed = 9;
    write_commands(seed);
    const char *const names[] = {ENTRIES_FILE, DATA_FILE};
    for (int i = 0; i < 60; i++) {
        const char *name = names[i % 2];
        off_t offset = next_random(&seed, (unsigned)size_of(name) / 2);
        flip_bit(name, offset);
        assert_refused("is damaged at byte");
        flip_bit(name, offset);
    }
}

TEST(equal_data_is_stored_once_and_checked_when_it_is_read)
{
    Bytes data = random_bytes(&(uint64_t){3}, 2 * PIECE_BYTES + 5);
    begin();
    ADD(.fields = {.type = ENTRY_WRITE, BUFFER, QUEUE}, .data = data);
    assert_true(writer_add_data(writer, (Bytes){data.start, 1000}, &error));
    ADD(.fields = {.type = ENTRY_WRITE, BUFFER, QUEUE},
        .data = {data.start + 1000, data.size - 1000});
    Recording *recording = closed();
    assert_in_range(size_of(DATA_FILE), data.size, data.size + 1000);
    DataRef second = entry_numbered(recording, FIRST_ENTRIES + 2)->data;
    assert_data(recording, second, data);
    flip_bit(DATA_FILE, PIECE_BYTES + 500);
    assert_false(recording_data(recording, second, arena_alloc(&arena, data.size), &error));
}

TEST(a_later_format_is_refused)
{
    begin();
    assert_true(
        file_write(path_join(&arena, folder, MANIFEST_FILE), "{\"format\": 2}", 0666, &error));
    assert_refused("format 2");
}

TEST(an_invalid_call_that_failed_leaves_the_recording_complete)
{
    begin();
    ADD(LAUNCH(0));
    ADD(.fields = {.type = ENTRY_FAILED, .status = -48, .refers_to = FIRST_ENTRIES + 1});
    ADD(LAUNCH(KERNEL));
    Recording *recording = closed();
    const Entry *invalid = entry_numbered(recording, FIRST_ENTRIES + 1);
    assert_int_equal(invalid->fields.type, ENTRY_UNSUPPORTED);
    assert_int_equal(invalid->status, -48);
    assert_int_equal(recording_facts(recording)->unsupported.count, 0);
    assert_int_equal(recording_facts(recording)->last_launch, 2);
}

TEST(a_second_release_does_not_stop_a_play)
{
    begin();
    ADD(.fields = {.type = ENTRY_RELEASE, BUFFER});
    ADD(.fields = {.type = ENTRY_RELEASE, BUFFER});
    Recording *recording = closed();
    assert_int_equal(entry_numbered(recording, FIRST_ENTRIES + 2)->fields.type, ENTRY_WAIT);
    assert_int_equal(recording_facts(recording)->unsupported.count, 0);
}

TEST(an_entry_that_cannot_be_played_makes_the_recording_incomplete)
{
    const NewEntry invalid[] = {
        {LAUNCH(BUFFER)},
        {.fields = {.type = ENTRY_LAUNCH, KERNEL, QUEUE, .range = {.dimensions = 4}}},
        {LAUNCH(KERNEL), .list = (uint64_t[]){FIRST_ENTRIES + 1}, .list_count = 1},
        {.fields = {.type = ENTRY_BUFFER, UINT32_MAX, CONTEXT}},
        {.fields = {.type = ENTRY_BUFFER, BUFFER, CONTEXT}},
        {.fields = {.type = ENTRY_CONTENTS, BUFFER}, TEXT_DATA("too long")},
        {.fields = {.type = ENTRY_ARGUMENT, KERNEL, .index = UINT32_MAX}},
        {.fields = {.type = ENTRY_INCLUDE, PROGRAM}, .text = "../escapes.h"},
        {.fields = {.type = ENTRY_READ_BACK, .refers_to = 1}},
        {.fields = {.type = ENTRY_UNMAP, BUFFER, QUEUE, .refers_to = FIRST_ENTRIES}},
        {.fields = {.type = ENTRY_FAILED, .status = -5, .refers_to = 1}},
    };
    FOR_EACH_ROW (entry, invalid) {
        begin();
        assert_true(writer_add(writer, entry, &error));
        Recording *recording = closed();
        assert_int_equal(entry_numbered(recording, FIRST_ENTRIES + 1)->fields.type,
                         ENTRY_UNSUPPORTED);
        assert_int_equal(recording_facts(recording)->unsupported.count, 1);
    }
}

TEST(programs_that_would_fill_the_memory_are_refused)
{
    Bytes zeros = {arena_alloc(&arena, 60 << 20), 60 << 20};
    begin();
    for (ObjectId id = NEXT_OBJECT; id < NEXT_OBJECT + 18; id++)
        ADD(.fields = {.type = ENTRY_SOURCE, id, CONTEXT}, .data = zeros);
    assert_true(writer_close(writer, 0, &error));
    assert_refused("GiB of memory");
}

TEST(a_released_kernel_costs_next_to_nothing)
{
    enum { KERNELS = 10000, ARGUMENTS = 10, MOST_BYTES_EACH = 40 };
    Checker *checker = checker_new(&arena);
    EntryNumber number = 0;
#define CHECK(...) assert_true(checker_add(checker, &(Entry){{__VA_ARGS__}, ++number, .text = "k"}))
    CHECK(.type = ENTRY_CONTEXT, CONTEXT);
    CHECK(.type = ENTRY_SOURCE, PROGRAM, CONTEXT);
    for (ObjectId id = NEXT_OBJECT; id < NEXT_OBJECT + KERNELS; id++) {
        CHECK(.type = ENTRY_KERNEL, id, PROGRAM);
        for (uint32_t i = 0; i < ARGUMENTS; i++)
            CHECK(.type = ENTRY_ARGUMENT, id, .index = i);
        CHECK(.type = ENTRY_RELEASE, id);
    }
    assert_in_range(checker_held_bytes(checker), KERNELS, KERNELS * MOST_BYTES_EACH);
}

TEST(a_released_object_can_neither_come_back_nor_turn_out_to_have_failed)
{
    const NewEntry invalid[] = {
        {.fields = {.type = ENTRY_BUFFER, BUFFER, CONTEXT}},
        {.fields = {.type = ENTRY_FAILED, .status = -5, .refers_to = FIRST_ENTRIES}},
    };
    FOR_EACH_ROW (entry, invalid) {
        begin();
        ADD(.fields = {.type = ENTRY_RELEASE, BUFFER});
        assert_true(writer_add(writer, entry, &error));
        assert_int_equal(entry_numbered(closed(), FIRST_ENTRIES + 2)->fields.type,
                         ENTRY_UNSUPPORTED);
    }
}

TEST(the_state_follows_a_binary_to_its_source_and_a_launch_to_its_buffers)
{
    enum { COPY = NEXT_OBJECT, SECOND };
    begin();
    ADD(.fields = {.type = ENTRY_INCLUDE, PROGRAM}, .text = "a.h", TEXT_DATA("int a;"));
    ADD(.fields = {.type = ENTRY_BINARY_TAKEN, PROGRAM}, TEXT_DATA("code"));
    ADD(.fields = {.type = ENTRY_BUILD, PROGRAM}, .text = "-DN=2");
    ADD(.fields = {.type = ENTRY_BINARY, COPY, CONTEXT}, TEXT_DATA("code"));
    ADD(.fields = {.type = ENTRY_KERNEL, SECOND, COPY}, .text = "k");
    ADD(.fields = {.type = ENTRY_RELEASE, COPY});
    for (uint32_t i = 0; i < 2; i++)
        ADD(.fields = {
                .type = ENTRY_ARGUMENT, SECOND, .other = BUFFER, .index = i, .flags = FLAG_BUFFER});
    ADD(.fields = {.type = ENTRY_ARGUMENT, SECOND, .index = 3}, TEXT_DATA("1234"));
    ADD(LAUNCH(SECOND));
    Recording *recording = closed();
    RecordingState *objects = state_new(&arena, recording);
    Cursor *cursor = recording_cursor(&arena, recording);
    const Entry *entry;
    while ((entry = cursor_next(cursor))->fields.type != ENTRY_LAUNCH)
        assert_true(state_apply(objects, entry, &error));

    const KernelState *kernel = state_kernel(objects, SECOND);
    assert_null(state_program(objects, COPY));
    assert_string_equal(kernel->program->origin->options, "-DN=1");
    assert_string_equal(program_all_source(&arena, kernel->program),
                        "int a;\nkernel void k() {}\n");
    assert_int_equal(kernel->arguments.items[2].kind, ARGUMENT_UNSET);
    assert_memory_equal(kernel->arguments.items[3].value.start, "1234", 4);
    assert_int_equal(buffers_of_command(&arena, objects, entry).count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_come_back_as_they_were_written),
        cmocka_unit_test(a_file_that_is_cut_anywhere_gives_its_whole_blocks),
        cmocka_unit_test(data_that_a_power_cut_left_as_zeros_ends_the_recording),
        cmocka_unit_test(a_damaged_middle_is_not_taken_for_a_cut_end),
        cmocka_unit_test(equal_data_is_stored_once_and_checked_when_it_is_read),
        cmocka_unit_test(a_later_format_is_refused),
        cmocka_unit_test(an_invalid_call_that_failed_leaves_the_recording_complete),
        cmocka_unit_test(a_second_release_does_not_stop_a_play),
        cmocka_unit_test(an_entry_that_cannot_be_played_makes_the_recording_incomplete),
        cmocka_unit_test(programs_that_would_fill_the_memory_are_refused),
        cmocka_unit_test(a_released_kernel_costs_next_to_nothing),
        cmocka_unit_test(a_released_object_can_neither_come_back_nor_turn_out_to_have_failed),
        cmocka_unit_test(the_state_follows_a_binary_to_its_source_and_a_launch_to_its_buffers),
    };
    return RUN_IN_FOLDER(tests);
}
