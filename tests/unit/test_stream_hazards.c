#include "base/path.h"
#include "host_side/host_calls.h"
#include "host_side/overtaking.h"
#include "probe/cuda_entry.h"
#include "recording/writer.h"

#include "in_folder.h"

enum { CONTEXT = 1, FIRST, SECOND, MODULE, PRODUCER, CONSUMER, BLIND, SHARED, SPARE };
enum { SIZE = 256, SHARED_AT = 1 << 20, SPARE_AT = 2 << 20 };

static const char *folder;
static RecordingWriter *writer;
static Recording *recording;
static EntryNumber entries;
static Hazards hazards;

static EntryNumber add(NewEntry entry)
{
    assert_true(writer_add(writer, &entry, &error));
    return ++entries;
}

#define ADD(...) add((NewEntry){__VA_ARGS__})
#define AFTER(entry) .list = (uint64_t[]){entry}, .list_count = 1
#define BYTES_OF(value) .data = {(const unsigned char *)&(value), sizeof(value)}
#define LAUNCH(kernel, stream)                                                                     \
    .fields = {ENTRY_LAUNCH, kernel, stream, .range = {3, .global = {1, 1, 1}, .local = {1, 1, 1}}}
#define WRITE(buffer, stream) .fields = {.type = ENTRY_WRITE, buffer, stream}, BYTES_OF(entries)
#define READ(buffer, stream) .fields = {ENTRY_READ, buffer, stream, .size = 8}

/* The pointer is inside its buffer, and not the first member of its structure. */
static void set_pointer(ObjectId kernel, uint64_t address)
{
    uint64_t structure[] = {7, address + 16};
    ADD(.fields = {.type = ENTRY_ARGUMENT, kernel}, BYTES_OF(structure));
}

static void begin(void)
{
    folder = path_join(&arena, parent, unique_name(&arena));
    entries = 0;
    assert_true(writer_open(&arena, folder, &writer, &error));
    ADD(.fields = {.type = ENTRY_PROCESS}, .text = "CUDA");
    ADD(.fields = {ENTRY_CONTEXT, CONTEXT, .index = 90},
        .text = "NVIDIA CUDA\n13.0\nCard\nNVIDIA\n580");
    ADD(.fields = {.type = ENTRY_QUEUE, FIRST, CONTEXT});
    ADD(.fields = {.type = ENTRY_QUEUE, SECOND, CONTEXT});
    ADD(.fields = {.type = ENTRY_BINARY, MODULE, CONTEXT}, BYTES_OF(entries));
    ADD(.fields = {.type = ENTRY_KERNEL, PRODUCER, MODULE}, .text = "_Z7producePf");
    ADD(.fields = {.type = ENTRY_KERNEL, CONSUMER, MODULE}, .text = "consume");
    ADD(.fields = {.type = ENTRY_KERNEL, BLIND, MODULE}, .text = "blind");
    ADD(.fields = {ENTRY_BUFFER, SHARED, CONTEXT, .offset = SHARED_AT, .size = SIZE});
    ADD(.fields = {ENTRY_BUFFER, SPARE, CONTEXT, .offset = SPARE_AT, .size = SIZE});
    set_pointer(PRODUCER, SHARED_AT);
    set_pointer(CONSUMER, SHARED_AT);
}

static void end(void)
{
    assert_true(writer_close(writer, 0, &error));
    assert_true(recording_open(&arena, folder, &recording, &error));
    assert_int_equal(recording_facts(recording)->unsupported.count, 0);
    assert_true(find_hazards(recording, &hazards, &error));
}

static Overtaking overtaking_of(uint64_t call)
{
    PendingCommands pending = pending_commands(&arena, recording, call);
    assert_int_not_equal(pending.count, 0);
    return find_overtaking(recording, pending.items[pending.count - 1], call);
}

TEST(of_two_unordered_launches_the_earlier_is_named)
{
    begin();
    ADD(LAUNCH(PRODUCER, FIRST));
    EntryNumber later = ADD(LAUNCH(CONSUMER, SECOND));
    end();
    HostCall call;
    assert_string_equal(describe_hazard(&arena, recording, &hazards, HAZARD_UNORDERED, &call),
                        "No stream, event or wait orders launch 1 (kernel produce) and launch 2 "
                        "(kernel consume), which share argument 0 of launch 1 (kernel produce).");
    assert_int_equal(call.launch, 1);
    assert_int_equal(overtaking_of(1).later, later);
    assert_int_equal(overtaking_of(1).buffer, SHARED);
}

TEST(an_event_leaves_nothing_to_overtake)
{
    begin();
    ADD(LAUNCH(PRODUCER, FIRST));
    EntryNumber marker = ADD(.fields = {.type = ENTRY_MARKER, .parent = FIRST});
    ADD(.fields = {.type = ENTRY_BARRIER, .parent = SECOND}, AFTER(marker));
    ADD(LAUNCH(CONSUMER, SECOND));
    end();
    assert_int_equal(hazards.patterns.count, 0);
    assert_int_equal(overtaking_of(1).later, 0);
}

TEST(a_wait_behind_the_late_command_ends_what_can_overtake_it)
{
    begin();
    ADD(LAUNCH(PRODUCER, FIRST));
    ADD(LAUNCH(BLIND, FIRST));
    ADD(LAUNCH(CONSUMER, SECOND));
    end();
    assert_int_equal(overtaking_of(1).later, 0);
    assert_int_equal(hazards.patterns.items[0].calls.first, 1);
    assert_int_equal(hazards.patterns.items[0].calls.last, 2);
}

TEST(launches_without_a_common_buffer_are_no_hazard_but_can_be_tried)
{
    begin();
    ADD(LAUNCH(BLIND, FIRST));
    ADD(LAUNCH(CONSUMER, SECOND));
    end();
    assert_false(has_hazards(&hazards));
    assert_int_equal(hazards.patterns.count, 1);
    assert_int_equal(hazards.patterns.items[0].rank, PATTERN_NO_BUFFER);
}

TEST(a_copy_under_a_texture_comes_before_launches_that_share_a_buffer)
{
    begin();
    for (int round = 0; round < 3; round++) {
        ADD(LAUNCH(PRODUCER, FIRST));
        ADD(LAUNCH(CONSUMER, SECOND));
    }
    TextureBinding binding = {.address = SPARE_AT, .size = SIZE};
    ADD(.fields = {.type = ENTRY_TEXTURE, MODULE}, .text = "table", BYTES_OF(binding));
    ADD(.fields = {.type = ENTRY_WAIT, .parent = FIRST});
    ADD(.fields = {.type = ENTRY_WAIT, .parent = SECOND});
    EntryNumber write = ADD(WRITE(SPARE, FIRST));
    ADD(LAUNCH(BLIND, SECOND));
    end();
    assert_int_equal(hazards.patterns.items[0].rank, PATTERN_COPY);
    assert_int_equal(hazards.patterns.items[0].calls.first, 7);
    assert_string_equal(describe_call(&arena, recording, write, 0).buffer,
                        "a texture of launch 7 (kernel blind)");
}

TEST(a_copy_bears_on_the_launch_that_names_its_buffer_or_else_on_the_nearest)
{
    begin();
    EntryNumber named_write = ADD(WRITE(SHARED, FIRST)), other_write = ADD(WRITE(SPARE, FIRST));
    ADD(LAUNCH(BLIND, FIRST));
    ADD(LAUNCH(PRODUCER, FIRST));
    ADD(LAUNCH(BLIND, FIRST));
    EntryNumber named_read = ADD(READ(SHARED, FIRST)), other_read = ADD(READ(SPARE, FIRST));
    ADD(LAUNCH(CONSUMER, FIRST));
    end();
    assert_int_equal(describe_call(&arena, recording, named_write, 0).launch, 2);
    assert_int_equal(describe_call(&arena, recording, other_write, 0).launch, 1);
    assert_int_equal(describe_call(&arena, recording, named_read, 0).launch, 2);
    assert_int_equal(describe_call(&arena, recording, other_read, 0).launch, 3);
}

TEST(a_command_that_the_app_has_waited_for_is_not_pending)
{
    begin();
    ADD(LAUNCH(PRODUCER, FIRST));
    ADD(LAUNCH(BLIND, SECOND));
    ADD(.fields = {.type = ENTRY_WAIT, .parent = FIRST});
    ADD(LAUNCH(CONSUMER, FIRST));
    end();
    PendingCommands pending = pending_commands(&arena, recording, 3);
    assert_int_equal(pending.count, 2);
    assert_int_equal(pending.items[0].call, 2);
    assert_int_equal(pending_commands(&arena, recording, 4).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_two_unordered_launches_the_earlier_is_named),
        cmocka_unit_test(an_event_leaves_nothing_to_overtake),
        cmocka_unit_test(a_wait_behind_the_late_command_ends_what_can_overtake_it),
        cmocka_unit_test(launches_without_a_common_buffer_are_no_hazard_but_can_be_tried),
        cmocka_unit_test(a_copy_under_a_texture_comes_before_launches_that_share_a_buffer),
        cmocka_unit_test(a_copy_bears_on_the_launch_that_names_its_buffer_or_else_on_the_nearest),
        cmocka_unit_test(a_command_that_the_app_has_waited_for_is_not_pending),
    };
    return RUN_IN_FOLDER(tests);
}
