#include "base/path.h"
#include "base/write.h"
#include "host_side/command_order.h"
#include "host_side/host_calls.h"
#include "recording/writer.h"

#include "in_folder.h"

enum { CONTEXT = 1, FIRST, SECOND, UNORDERED, PROGRAM, KERNEL, BUFFER, TABLE, SPARE };
enum { OUT_OF_ORDER = 1, READ_ONLY = 4 };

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
#define FOUR_BYTES .data = {(const unsigned char *)"1234", 4}
#define WRITE(queue, ...)                                                                          \
    .fields = {.type = ENTRY_WRITE, .parent = (queue), .object = __VA_ARGS__}, FOUR_BYTES
#define READ(queue, ...)                                                                           \
    .fields = {.type = ENTRY_READ, .parent = (queue), .size = 4, .object = __VA_ARGS__}
#define LAUNCH(queue) .fields = {ENTRY_LAUNCH, KERNEL, queue, .range = {1, .global = {64}}}
#define FINISH(queue) .fields = {.type = ENTRY_WAIT, .parent = (queue)}
#define CHANGE(write) .fields = {ENTRY_HOST_CHANGE, BUFFER, .offset = 2, .refers_to = (write)}

static void begin(void)
{
    folder = path_join(&arena, parent, unique_name(&arena));
    entries = 0;
    assert_true(writer_open(&arena, folder, &writer, &error));
    ADD(.fields = {.type = ENTRY_CONTEXT, .object = CONTEXT},
        .text = "Platform\n3.0\nCard\nVendor\n1.2");
    ADD(.fields = {.type = ENTRY_QUEUE, .object = FIRST, .parent = CONTEXT});
    ADD(.fields = {.type = ENTRY_QUEUE, .object = SECOND, .parent = CONTEXT});
    ADD(.fields = {ENTRY_QUEUE, UNORDERED, CONTEXT, .flags = OUT_OF_ORDER});
    ADD(.fields = {.type = ENTRY_SOURCE, .object = PROGRAM, .parent = CONTEXT}, FOUR_BYTES);
    ADD(.fields = {.type = ENTRY_BUILD, .object = PROGRAM});
    ADD(.fields = {.type = ENTRY_KERNEL, .object = KERNEL, .parent = PROGRAM}, .text = "k");
    ADD(.fields = {ENTRY_BUFFER, BUFFER, CONTEXT, .size = 8});
    ADD(.fields = {ENTRY_BUFFER, TABLE, CONTEXT, .flags = READ_ONLY, .size = 8});
    ADD(.fields = {ENTRY_BUFFER, SPARE, CONTEXT, .size = 8});
    ADD(.fields = {ENTRY_ARGUMENT, KERNEL, .other = TABLE, .index = 0, .flags = FLAG_BUFFER});
    ADD(.fields = {ENTRY_ARGUMENT, KERNEL, .other = BUFFER, .index = 1, .flags = FLAG_BUFFER});
}

static uint64_t count_after_closing(HazardKind kind, uint64_t end_flags)
{
    assert_true(writer_close(writer, end_flags, &error));
    assert_true(recording_open(&arena, folder, &recording, &error));
    assert_int_equal(recording_facts(recording)->unsupported.count, 0);
    assert_true(find_hazards(recording, &hazards, &error));
    return hazards.of_kind[kind].count;
}

static uint64_t count_of(HazardKind kind)
{
    return count_after_closing(kind, 0);
}

TEST(two_queues_without_an_event_are_unordered)
{
    begin();
    ADD(LAUNCH(FIRST));
    ADD(FINISH(FIRST));
    ADD(WRITE(SECOND, BUFFER));
    ADD(LAUNCH(FIRST));
    assert_int_equal(count_of(HAZARD_UNORDERED), 1);
    assert_int_equal(hazards.of_kind[HAZARD_UNORDERED].calls.first, 2);
    HostCall call;
    assert_string_equal(describe_hazard(&arena, recording, &hazards, HAZARD_UNORDERED, &call),
                        "No queue, event or wait orders write 1 (4 bytes, non-blocking) and launch "
                        "2 (kernel k), which share argument 1 of launch 2 (kernel k).");
    assert_int_equal(call.launch, 2);
}

TEST(events_waits_and_blocking_calls_give_an_order)
{
    begin();
    EntryNumber write = ADD(WRITE(SECOND, BUFFER));
    ADD(LAUNCH(FIRST), AFTER(write));
    EntryNumber marker = ADD(.fields = {.type = ENTRY_MARKER, .parent = FIRST});
    ADD(WRITE(SECOND, TABLE), AFTER(marker));
    ADD(READ(SECOND, SPARE, .flags = FLAG_BLOCKING));
    EntryNumber launch = ADD(LAUNCH(FIRST));
    ADD(.fields = {.type = ENTRY_WAIT}, AFTER(launch));
    ADD(LAUNCH(SECOND));
    count_of(HAZARD_UNORDERED);
    assert_false(has_hazards(&hazards));
}

TEST(reads_and_separate_ranges_need_no_order)
{
    begin();
    ADD(LAUNCH(FIRST));
    ADD(READ(SECOND, TABLE));
    ADD(WRITE(FIRST, SPARE));
    ADD(WRITE(SECOND, SPARE, .offset = 4));
    assert_int_equal(count_of(HAZARD_UNORDERED), 0);
}

TEST(only_a_barrier_orders_a_queue_that_is_out_of_order)
{
    static const EntryType between[] = {ENTRY_BARRIER, ENTRY_MARKER};
    FOR_EACH_ROW (type, between) {
        begin();
        ADD(WRITE(UNORDERED, BUFFER));
        ADD(.fields = {.type = *type, .parent = UNORDERED});
        ADD(LAUNCH(UNORDERED));
        assert_int_equal(count_of(HAZARD_UNORDERED), *type == ENTRY_MARKER);
    }
}

TEST(passing_the_limits_raises_no_alarm)
{
    begin();
    EntryNumber write = ADD(WRITE(SECOND, SPARE));
    for (int i = 0; i < 2 * ORDER_LANES; i++)
        ADD(READ(UNORDERED, TABLE));
    for (int i = 0; i <= COMMANDS_REMEMBERED; i++)
        ADD(.fields = {.type = ENTRY_MARKER, .parent = FIRST});
    ADD(WRITE(FIRST, SPARE), AFTER(write));
    assert_int_equal(count_of(HAZARD_UNORDERED), 0);
}

TEST(a_read_needs_a_wait_for_its_own_queue)
{
    for (int variant = 0; variant < 3; variant++) {
        begin();
        ADD(READ(FIRST, BUFFER));
        ADD(FINISH(variant == 1 ? FIRST : SECOND));
        uint64_t end_flags = variant == 2 ? FLAG_AT_LIMIT : 0;
        assert_int_equal(count_after_closing(HAZARD_UNAWAITED_READ, end_flags), variant == 0);
    }
}

TEST(a_change_is_legal_behind_a_blocking_write_of_the_same_queue)
{
    for (ObjectId queue = FIRST; queue <= SECOND; queue++) {
        begin();
        EntryNumber write = ADD(WRITE(FIRST, BUFFER));
        ADD(WRITE(queue, SPARE, .flags = FLAG_BLOCKING));
        ADD(LAUNCH(FIRST));
        ADD(CHANGE(write));
        assert_int_equal(count_of(HAZARD_TRUSTED_WRITE), queue == FIRST);
        assert_int_equal(hazards.of_kind[HAZARD_CHANGED_SOURCE].count, queue == SECOND);
    }
}

TEST(a_changed_source_names_the_first_launch_that_gets_it)
{
    begin();
    ADD(WRITE(FIRST, TABLE));
    ADD(LAUNCH(FIRST));
    EntryNumber write = ADD(WRITE(FIRST, BUFFER));
    ADD(LAUNCH(FIRST));
    ADD(LAUNCH(FIRST));
    ADD(CHANGE(write));
    ADD(WRITE(FIRST, SPARE, .flags = FLAG_BLOCKING));
    assert_int_equal(count_of(HAZARD_CHANGED_SOURCE), 1);
    assert_int_equal(hazards.of_kind[HAZARD_CHANGED_SOURCE].calls.first, 2);
    assert_int_equal(entry_of_call(recording, FORCE_BLOCKING_WRITES, 2), write);
    assert_string_equal(describe_call(&arena, recording, write, 0).buffer,
                        "argument 1 of launch 2 (kernel k)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_queues_without_an_event_are_unordered),
        cmocka_unit_test(events_waits_and_blocking_calls_give_an_order),
        cmocka_unit_test(reads_and_separate_ranges_need_no_order),
        cmocka_unit_test(only_a_barrier_orders_a_queue_that_is_out_of_order),
        cmocka_unit_test(passing_the_limits_raises_no_alarm),
        cmocka_unit_test(a_read_needs_a_wait_for_its_own_queue),
        cmocka_unit_test(a_change_is_legal_behind_a_blocking_write_of_the_same_queue),
        cmocka_unit_test(a_changed_source_names_the_first_launch_that_gets_it),
    };
    return RUN_IN_FOLDER(tests);
}
