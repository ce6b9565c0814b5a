/* Steers real players over recordings that no app would make. Oclgrind's driver compiles fastest.
 */
#include "base/interrupt.h"
#include "base/path.h"
#include "player/player.h"
#include "recording/writer.h"
#include "values/partial_sums.h"

#include <string.h>

#include "in_folder.h"

enum { CONTEXT = 1, QUEUE, PROGRAM, KERNEL, BUFFER };
enum { ITEMS = 4, BUFFER_BYTES = ITEMS * sizeof(uint32_t), FIRST_ENTRIES = 7 };
enum { USE_HOST_PTR = 1 << 3, HOST_NO_ACCESS = 1 << 9, INVALID_VALUE = -30 };

static const char *folder;
static RecordingWriter *writer;
static OpenclChoice choice;
static Player player;

#define COUNT_UP "kernel void k(global uint *out) { out[get_global_id(0)] += 1; }"
#define DATA(array) .data = {(const unsigned char *)(array), sizeof(array)}
#define ADD(...) assert_true(writer_add(writer, &(NewEntry){__VA_ARGS__}, &error))
#define COMMAND(kind, ...) .fields = {.type = kind, .parent = QUEUE, .object = __VA_ARGS__}

static void begin_context(void)
{
    if (!choice.drivers.count) {
        print_message("Oclgrind's driver or the player is missing\n");
        skip();
    }
    folder = path_join(&arena, parent, unique_name(&arena));
    assert_true(writer_open(&arena, folder, &writer, &error));
    ADD(.fields = {.type = ENTRY_CONTEXT, CONTEXT}, .text = "NVIDIA CUDA\n3.0\nCard\nNVIDIA\n1");
    ADD(.fields = {.type = ENTRY_QUEUE, QUEUE, CONTEXT});
}

static void begin(const char *source, const char *options, uint64_t flags)
{
    begin_context();
    ADD(.fields = {.type = ENTRY_SOURCE, PROGRAM, CONTEXT},
        .data = {(const unsigned char *)source, strlen(source)});
    ADD(.fields = {.type = ENTRY_BUILD, PROGRAM}, .text = options);
    ADD(.fields = {.type = ENTRY_KERNEL, KERNEL, PROGRAM}, .text = "k");
    ADD(.fields = {.type = ENTRY_BUFFER, BUFFER, CONTEXT, .size = BUFFER_BYTES, .flags = flags});
    ADD(.fields = {.type = ENTRY_ARGUMENT, KERNEL, .other = BUFFER, .flags = FLAG_BUFFER});
}

static void add_launch(uint64_t items, uint64_t group)
{
    ADD(COMMAND(ENTRY_LAUNCH, KERNEL, .range = {1, .global = {items}, .local = {group}}));
}

static void start(PlayerOptions options)
{
    assert_true(writer_close(writer, 0, &error));
    assert_true(player_start(&arena, folder, &(PlayerDriver){.opencl = &choice}, &options, parent,
                             &player));
}

static PlayEnding played(PlayerOptions options)
{
    start(options);
    player_play(&player, LAST_ENTRY);
    return player.stop.ending;
}

static void assert_holds(const uint32_t expected[ITEMS])
{
    Bytes content;
    assert_true(player_read(&player, BUFFER, &content));
    assert_int_equal(content.size, BUFFER_BYTES);
    assert_memory_equal(content.start, expected, BUFFER_BYTES);
}

TEST(a_buffer_can_be_changed_between_launches_even_if_the_host_may_not_touch_it)
{
    static const uint32_t given[ITEMS] = {10, 20, 30, 40};
    begin(COUNT_UP, "", HOST_NO_ACCESS);
    add_launch(ITEMS, 0);
    add_launch(ITEMS, 0);
    start((PlayerOptions){.fills = true, .fill = 1});
    assert_true(player_play(&player, FIRST_ENTRIES + 1));
    assert_holds((uint32_t[]){0x1010102, 0x1010102, 0x1010102, 0x1010102});
    assert_true(player_write(&player, BUFFER, (Bytes){(const unsigned char *)given, sizeof given}));
    assert_true(player_play(&player, LAST_ENTRY));
    assert_holds((uint32_t[]){11, 21, 31, 41});
}

TEST(a_read_back_that_differs_is_marked_and_one_that_matches_is_not)
{
    static const uint32_t zeros[ITEMS], ones[ITEMS] = {1, 1, 1, 1};
    begin(COUNT_UP, "", 0);
    ADD(.fields = {.type = ENTRY_CONTENTS, BUFFER}, DATA(zeros));
    for (EntryNumber read = FIRST_ENTRIES + 3; read < FIRST_ENTRIES + 7; read += 3) {
        add_launch(ITEMS, 0);
        ADD(COMMAND(ENTRY_READ, BUFFER, .size = BUFFER_BYTES));
        ADD(.fields = {.type = ENTRY_READ_BACK, .refers_to = read}, DATA(ones));
    }
    assert_int_equal(played((PlayerOptions){0}), PLAY_OK);
    assert_int_equal(player.read_backs.count, 2);
    assert_true(player.read_backs.items[0].is_as_recorded);
    assert_false(player.read_backs.items[1].is_as_recorded);
}

TEST(a_write_past_the_end_is_laid_to_its_launch)
{
    begin(COUNT_UP, "", 0);
    add_launch(ITEMS, 0);
    add_launch(ITEMS + 1, 0);
    add_launch(ITEMS, 0);
    assert_int_equal(played((PlayerOptions){.guard_bytes = 64, .waits_for_each = true}),
                     PLAY_LEFT_BUFFER);
    assert_int_equal(player.stop.entry, FIRST_ENTRIES + 2);
    assert_int_equal(player.stop.offset, BUFFER_BYTES);
}

TEST(ranges_outside_a_buffer_reach_no_memory_of_the_player)
{
    static const EntryFields commands[] = {
        {ENTRY_READ, BUFFER, QUEUE, .size = UINT64_MAX},
        {ENTRY_READ, BUFFER, QUEUE, .offset = BUFFER_BYTES, .size = 1 << 20},
        {ENTRY_MAP, BUFFER, QUEUE, .flags = FLAG_READS, .offset = 8, .size = BUFFER_BYTES},
        {ENTRY_MAP, BUFFER, QUEUE, .flags = FLAG_READS, .offset = UINT64_MAX - 3, .size = 8}};
    FOR_EACH_ROW (command, commands) {
        begin(COUNT_UP, "", USE_HOST_PTR);
        ADD(.fields = *command);
        assert_in_set(played((PlayerOptions){0}),
                      ((LargestIntegralType[]){PLAY_CANNOT, PLAY_CALL_FAILED}), 2);
        assert_int_equal(player.stop.entry, FIRST_ENTRIES + 1);
        player_end(&player);
    }
}

TEST(a_call_that_failed_for_the_app_is_repeated_and_stops_nothing)
{
    begin(COUNT_UP, "", 0);
    ADD(COMMAND(ENTRY_READ, BUFFER, .size = BUFFER_BYTES + 1));
    ADD(.fields = {.type = ENTRY_FAILED, .refers_to = FIRST_ENTRIES + 1, .status = -5});
    assert_int_equal(played((PlayerOptions){0}), PLAY_OK);
    assert_int_equal(player.repeated_calls.count, 1);
    assert_int_equal(player.repeated_calls.items[0].status, INVALID_VALUE);
}

TEST(another_vendors_option_and_group_size_are_left_out_with_a_remark)
{
    begin("kernel void k(global uint *out) { if (!get_global_id(0)) *out = N; }",
          "-cl-nv-maxrregcount=64 -DN=7", 0);
    add_launch(2048, 2048);
    assert_int_equal(played((PlayerOptions){.fills = true}), PLAY_OK);
    assert_holds((uint32_t[]){7, 0, 0, 0});
    assert_int_equal(player.remarks.count, 2);
}

TEST(what_the_device_lacks_is_no_failure)
{
    static const struct {
        const char *source, *words;
        uint64_t group;
    } cases[] = {
        {"kernel void k(global uint *out) { *out = get_local_size(0); }", "work-groups", 2048},
        {"kernel void k(global uint *out) { local uint a[1 << 20]; a[*out] = 1; barrier(1); "
         "*out = a[out[1]]; }",
         "local memory", 1},
        {"kernel void k(global uint *out) { asm(\"mov.u64 %0, 1;\" : \"=l\"(*out)); }", "assembly",
         1},
    };
    FOR_EACH_ROW (each, cases) {
        begin(each->source, "", 0);
        add_launch(each->group, each->group);
        assert_int_equal(played((PlayerOptions){0}), PLAY_CANNOT);
        assert_non_null(strstr(player.stop.text, each->words));
        player_end(&player);
    }
}

TEST(a_buffer_larger_than_any_device_is_no_failure)
{
    begin_context();
    ADD(.fields = {.type = ENTRY_BUFFER, BUFFER, CONTEXT, .size = (uint64_t)1 << 50});
    assert_int_equal(played((PlayerOptions){0}), PLAY_CANNOT);
}

TEST(another_drivers_binary_is_never_loaded)
{
    begin_context();
    ADD(.fields = {.type = ENTRY_BINARY, PROGRAM, CONTEXT}, DATA("PTX"));
    assert_int_equal(played((PlayerOptions){0}), PLAY_CANNOT);
    assert_non_null(strstr(player.stop.text, "lacks its source"));
}

TEST(a_failed_build_comes_with_its_log)
{
    begin("kernel void k(global uint *out) { *out = missing; }", "", 0);
    assert_int_equal(played((PlayerOptions){0}), PLAY_BUILD_FAILED);
    assert_non_null(strstr(player.stop.log, "missing"));
}

TEST(nothing_is_blamed_in_an_incomplete_recording)
{
    begin("kernel void k(global uint *out) { *out = missing; }", "", 0);
    ADD(.fields = {.type = ENTRY_UNSUPPORTED}, .text = "an included file");
    assert_int_equal(played((PlayerOptions){0}), PLAY_CANNOT);
}

TEST(only_large_changes_that_keep_the_total_are_regrouped_sums)
{
    static const uint64_t sums[] = {5000000000, 7000000000, 3},
                          regrouped[] = {5123456789, 6876543211, 3},
                          wrong[] = {5123456789, 6876543212, 3},
                          other_bin[] = {5000000001, 6999999999, 3};
    Bytes expected = {(const unsigned char *)sums, sizeof sums};
    ValueHints hints = {"ulong*", .uses_atomics = true};
#define IS_EXCUSED(actual)                                                                         \
    are_regrouped_sums(expected, (Bytes){(const unsigned char *)(actual), sizeof(actual)}, hints)
    assert_true(IS_EXCUSED(regrouped));
    assert_false(IS_EXCUSED(wrong));
    assert_false(IS_EXCUSED(other_bin));
    hints.uses_atomics = false;
    assert_false(IS_EXCUSED(regrouped));
}

static int end_player(void **state)
{
    (void)state;
    player_end(&player);
    return 0;
}

#define PLAYER_TEST(name) cmocka_unit_test_teardown(name, end_player)

int main(void)
{
    interrupts_hold();
    if (!player_program(&arena, &(const char *){NULL}, &error) ||
        !opencl_choose(&arena, "liboclgrind-rt-icd.so", (Words){0}, &choice, &error))
        choice = (OpenclChoice){0};
    const struct CMUnitTest tests[] = {
        PLAYER_TEST(a_buffer_can_be_changed_between_launches_even_if_the_host_may_not_touch_it),
        PLAYER_TEST(a_read_back_that_differs_is_marked_and_one_that_matches_is_not),
        PLAYER_TEST(a_write_past_the_end_is_laid_to_its_launch),
        PLAYER_TEST(ranges_outside_a_buffer_reach_no_memory_of_the_player),
        PLAYER_TEST(a_call_that_failed_for_the_app_is_repeated_and_stops_nothing),
        PLAYER_TEST(another_vendors_option_and_group_size_are_left_out_with_a_remark),
        PLAYER_TEST(what_the_device_lacks_is_no_failure),
        PLAYER_TEST(a_buffer_larger_than_any_device_is_no_failure),
        PLAYER_TEST(another_drivers_binary_is_never_loaded),
        PLAYER_TEST(a_failed_build_comes_with_its_log),
        PLAYER_TEST(nothing_is_blamed_in_an_incomplete_recording),
        PLAYER_TEST(only_large_changes_that_keep_the_total_are_regrouped_sums),
    };
    return RUN_IN_FOLDER(tests);
}
