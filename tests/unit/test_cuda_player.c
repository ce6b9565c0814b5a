/* Steers real players on the CUDA emulator, over recordings that use the kernels of cuda-bugs. */
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "player/outcome.h"
#include "player/player.h"
#include "recording/writer.h"

#include <string.h>
#include <sys/personality.h>

#include "in_folder.h"

enum { CONTEXT = 1, QUEUE, MODULE, COMBINE, COUNT_UP, TOTAL, POINTER, FIRST, SECOND, THIRD };
enum { THREADS = 128, SMALL = 4 * THREADS, MEGABYTE = 1 << 20, FILL = 0xa5, ILLEGAL_ADDRESS = 700 };
#define BASE ((uint64_t)0x300000000000)
#define VARIABLES (BASE + ((uint64_t)1 << 36))

static const char *folder;
static RecordingWriter *writer;
static EntryNumber entries;
static Player player;

#define BYTES(value) ((Bytes){(const unsigned char *)&(value), sizeof(value)})
#define ADD(...) (assert_true(writer_add(writer, &(NewEntry){__VA_ARGS__}, &error)), ++entries)
#define COMMAND(kind, ...) .fields = {.type = kind, .parent = QUEUE, .object = __VA_ARGS__}

static const char *built(const char *name)
{
    return path_real(&arena, installed_file(&arena, path_join(&arena, "../..", name)));
}

static void add_buffer(ObjectId id, uint64_t address, uint64_t size)
{
    ADD(.fields = {.type = ENTRY_BUFFER, id, CONTEXT, .offset = address, .size = size});
}

static void begin(void)
{
    Buffer image = file_part(&arena, built("cuda-modules/kernels.no-ptx.fatbin"), 0, MEGABYTE);
    folder = path_join(&arena, parent, unique_name(&arena));
    entries = 0;
    assert_true(writer_open(&arena, folder, &writer, &error));
    ADD(.fields = {.type = ENTRY_PROCESS}, .text = "CUDA");
    ADD(.fields = {.type = ENTRY_CONTEXT, CONTEXT, .index = 90},
        .text = "NVIDIA CUDA\n1.0\nCard\nNVIDIA\n1");
    ADD(.fields = {.type = ENTRY_QUEUE, QUEUE, CONTEXT});
    ADD(.fields = {.type = ENTRY_BINARY, MODULE, CONTEXT},
        .data = {(const unsigned char *)image.items, image.count});
    ADD(.fields = {.type = ENTRY_BUFFER, TOTAL, CONTEXT, MODULE, .offset = VARIABLES, .size = 4},
        .text = "total");
    ADD(.fields =
            {.type = ENTRY_BUFFER, POINTER, CONTEXT, MODULE, .offset = VARIABLES + 1024, .size = 8},
        .text = "total_pointer");
    ADD(.fields = {.type = ENTRY_KERNEL, COMBINE, MODULE}, .text = "combine");
    ADD(.fields = {.type = ENTRY_KERNEL, COUNT_UP, MODULE}, .text = "count_up");
}

static EntryNumber add_launch(ObjectId kernel, uint64_t threads)
{
    return ADD(COMMAND(ENTRY_LAUNCH, kernel,
                       .range = {3, .global = {threads, 1, 1}, .local = {threads, 1, 1}}));
}

/* It mixes the words from `source` on into those from `target` on. */
static EntryNumber add_combine(uint64_t target, uint64_t source, uint64_t threads)
{
    const uint64_t values[] = {target, source, 0, UINT32_MAX};
    for (uint32_t i = 0; i < COUNT_OF(values); i++)
        ADD(.fields = {.type = ENTRY_ARGUMENT, COMBINE, .index = i, .offset = sizeof *values * i},
            .data = {(const unsigned char *)&values[i], i == 3 ? 4 : 8});
    return add_launch(COMBINE, threads);
}

static bool play_again(const char *settings, PlayerOptions options, EntryNumber last)
{
    PlayerDriver driver = {
        .variables = WORDS(&arena, text_format(&arena, "CUDA_EMULATOR=%s", settings),
                           text_format(&arena, "LD_LIBRARY_PATH=%s", built("cuda-emulator")))};
    player_end(&player);
    assert_true(player_start(&arena, folder, &driver, &options, parent, &player));
    return player_play(&player, last);
}

static bool play(const char *settings, PlayerOptions options)
{
    assert_true(writer_close(writer, 0, &error));
    return play_again(settings, options, LAST_ENTRY);
}

static uint64_t word_of(ObjectId buffer, uint64_t offset, uint64_t size)
{
    Bytes content;
    uint64_t word = 0;
    assert_true(player_read_ranges(&player, buffer, (ByteRanges){&(ByteRange){offset, size}, 1, 1},
                                   &content));
    memcpy(&word, content.start, size);
    return word;
}

static uint64_t checksum_of(ObjectId buffer)
{
    uint64_t checksum;
    assert_true(player_ask(&player, LAST_ENTRY, (ObjectIds){&buffer, 1, 1}));
    assert_true(player_answer(&player, &checksum));
    return checksum;
}

TEST(pointers_to_variables_and_moved_buffers_are_translated_both_ways)
{
    static const uint64_t into_buffer = BASE + 8;
    begin();
    add_buffer(FIRST, BASE, SMALL);
    EntryNumber launch = add_launch(COUNT_UP, 1);
    ADD(COMMAND(ENTRY_WRITE, POINTER), .data = BYTES(into_buffer));
    add_launch(COUNT_UP, 1);
    assert_true(writer_close(writer, 0, &error));
    for (int moves = 0; moves < 2; moves++) {
        uint64_t address;
        assert_true(play_again("", (PlayerOptions){.moves_buffers = moves}, launch));
        assert_int_equal(word_of(POINTER, 0, 8), VARIABLES);
        assert_int_equal(checksum_of(POINTER), paged_checksum(BYTES(into_buffer), 0));
        assert_int_equal(word_of(TOTAL, 0, 4), 1);
        assert_int_equal(word_of(FIRST, 8, 4), 2);
        assert_true(player_buffer_address(&player, FIRST, &address));
        assert_int_equal(address != BASE, moves);
        assert_int_equal(player.doubtful_buffers.count, 0);
    }
}

TEST(large_scattered_contents_come_back_with_their_checksums)
{
    enum { SIZE = 21 * MEGABYTE + 13, RANGES = 1500, STRIDE = 8000 };
    unsigned char *bytes = arena_alloc(&arena, SIZE);
    ByteRanges ranges = {0};
    for (size_t at = 0; at + 8 <= SIZE; at += 1000)
        memcpy(bytes + at, &(uint64_t){at % 3 ? at : BASE + SMALL + at}, 8);
    begin();
    add_buffer(FIRST, BASE + SMALL, SIZE);
    ADD(.fields = {.type = ENTRY_PART, FIRST, .offset = 8}, .data = {bytes + 8, SIZE - 8});
    memset(bytes, 0, 8);
    assert_true(play("schedule=lazy", (PlayerOptions){.moves_buffers = true, .masked_byte = 7}));
    Buffer fresh = {0};
    for (size_t i = 0; i < RANGES; i++) {
        *LIST_ADD(&arena, &ranges) = (ByteRange){i * STRIDE + 16, 3};
        buffer_add(&arena, &fresh, memset(bytes + ranges.items[i].offset, (int)i, 3), 3);
    }
    assert_true(player_write_ranges(&player, FIRST, ranges,
                                    (Bytes){(unsigned char *)fresh.items, fresh.count}));
    Bytes content;
    assert_true(player_read(&player, FIRST, &content));
    assert_int_equal(memcmp(content.start, bytes, SIZE), 0);
    assert_int_equal(checksum_of(FIRST), paged_checksum((Bytes){bytes, SIZE}, 7));
    const uint64_t *pages;
    assert_true(player_page_checksums(&player, FIRST, &pages));
    assert_int_equal(pages[3000],
                     page_checksum((Bytes){bytes + 3000L * PAGE_BYTES, PAGE_BYTES}, 7));
    assert_int_equal(player.remarks.count, 0);
}

TEST(memory_is_given_back_and_a_new_buffer_holds_no_old_bytes)
{
    static const unsigned char byte = 9;
    begin();
    for (ObjectId id = FIRST; id < FIRST + 40; id++) {
        uint64_t size = id % 2 ? SMALL : 7 * MEGABYTE;
        add_buffer(id, BASE + (uint64_t)id / 2 * 3 * MEGABYTE + SMALL, size);
        ADD(COMMAND(ENTRY_FILL, id, .size = SMALL), .data = BYTES(byte));
        ADD(.fields = {.type = ENTRY_RELEASE, id});
    }
    add_buffer(99, BASE + 72L * MEGABYTE + SMALL, SMALL);
    assert_true(play("megabytes=64", (PlayerOptions){0}));
    assert_int_equal(checksum_of(99), 0);
    assert_false(play_again("megabytes=6", (PlayerOptions){0}, LAST_ENTRY));
    assert_int_equal(player.stop.ending, PLAY_CANNOT);
    assert_non_null(strstr(player.stop.text, "has no memory left"));
}

TEST(a_fill_takes_the_place_of_leftovers_and_can_be_masked)
{
    static const uint32_t left = 77;
    begin();
    add_buffer(FIRST, BASE, SMALL);
    ADD(.fields = {.type = ENTRY_PART, FIRST, .flags = FLAG_UNINITIALISED}, .data = BYTES(left));
    EntryNumber read = ADD(COMMAND(ENTRY_READ, FIRST, .offset = 4, .size = 4));
    ADD(.fields = {.type = ENTRY_READ_BACK, .refers_to = read}, .data = BYTES((uint32_t){0}));
    assert_true(play("", (PlayerOptions){.fills = true, .fill = FILL, .masked_byte = FILL}));
    assert_int_equal(word_of(FIRST, 0, 2), 0xa5a5);
    assert_int_equal(word_of(TOTAL, 0, 4), 0);
    assert_int_equal(checksum_of(FIRST), 0);
    assert_true(player.read_backs.items[0].is_as_recorded);
    assert_true(play_again("leftover=3", (PlayerOptions){0}, LAST_ENTRY));
    assert_int_equal(word_of(FIRST, 0, 8), left);
}

TEST(a_write_past_the_end_is_laid_to_its_launch_and_a_pointer_in_a_gap_is_doubted)
{
    begin();
    add_buffer(FIRST, BASE, SMALL);
    add_buffer(SECOND, BASE + SMALL, SMALL - 12);
    add_buffer(THIRD, BASE + 2L * SMALL, SMALL);
    EntryNumber good = add_combine(BASE, BASE + 2L * SMALL, THREADS);
    EntryNumber bad = add_combine(BASE, BASE + 2L * SMALL - 4, THREADS + 1);
    add_launch(COUNT_UP, 1);
    assert_true(writer_close(writer, 0, &error));
    assert_true(play_again(
        "", (PlayerOptions){.guard_bytes = 64, .guard_fill = 3, .waits_for_each = true}, good));
    assert_int_equal(player.doubtful_buffers.count, 0);
    assert_false(player_play(&player, LAST_ENTRY));
    assert_int_equal(player.stop.ending, PLAY_LEFT_BUFFER);
    assert_int_equal(player.stop.entry, bad);
    assert_int_equal(player.stop.buffer, FIRST);
    assert_int_equal(player.stop.offset, SMALL);
    assert_int_equal(player.doubtful_buffers.count, 2);
}

TEST(a_fault_is_laid_to_its_launch_and_a_range_outside_a_buffer_to_nobody)
{
    begin();
    add_buffer(FIRST, BASE, SMALL);
    EntryNumber bad = add_combine(BASE, BASE + 8L * MEGABYTE, 1);
    add_launch(COUNT_UP, 1);
    assert_false(play("schedule=lazy", (PlayerOptions){.waits_for_each = true}));
    assert_int_equal(player.stop.ending, PLAY_CRASHED);
    assert_int_equal(player.stop.status, ILLEGAL_ADDRESS);
    assert_int_equal(player.stop.entry, bad);
    begin();
    add_buffer(FIRST, BASE, SMALL);
    ADD(COMMAND(ENTRY_READ, FIRST, .offset = 1, .size = SMALL));
    assert_false(play("", (PlayerOptions){0}));
    assert_int_equal(player.stop.ending, PLAY_CANNOT);
}

TEST(a_wrong_checksum_names_its_buffer)
{
    const char *text;
    begin();
    add_launch(COUNT_UP, 1);
    ADD(.fields = {.type = ENTRY_CHECKSUM,
                   POINTER,
                   .offset = paged_checksum(BYTES((uint64_t){VARIABLES}), 0)});
    ADD(.fields = {.type = ENTRY_CHECKSUM, TOTAL});
    assert_true(play("", (PlayerOptions){.compares_values = true}));
    assert_true(player_outcome(&player, &text));
    const PlayOutcome *outcome = outcome_parse(&arena, text);
    assert_int_equal(outcome->compared, 2);
    assert_int_equal(outcome->last_compared_launch, 1);
    assert_int_equal(outcome->mismatches[MISMATCH_VALUES].count, 1);
    assert_string_equal(outcome->mismatches[MISMATCH_VALUES].buffer, "variable total");
}

TEST(what_the_host_lacks_is_no_failure_and_a_later_texture_gets_its_handle)
{
    static const char *const cases[][2] = {{"hint=refuse", "their recorded addresses"},
                                           {"capability=86", "has no code for this card"},
                                           {"devices=0", "has no device"}};
    static const TextureBinding binding = {BASE, SMALL, .format = 0x20, .channels = 1};
    begin();
    add_buffer(FIRST, BASE, SMALL);
    ADD(.fields = {.type = ENTRY_TEXTURE, CONTEXT, .offset = 5}, .data = BYTES(binding));
    add_launch(COUNT_UP, 1);
    assert_true(play("hint=needs-context", (PlayerOptions){0}));
    FOR_EACH_ROW (each, cases) {
        assert_false(play_again((*each)[0], (PlayerOptions){0}, LAST_ENTRY));
        assert_int_equal(player.stop.ending, PLAY_CANNOT);
        assert_non_null(strstr(player.stop.text, (*each)[1]));
    }
}

/* Without randomisation, the libraries of each process lie just below this. */
TEST(the_player_starts_afresh_if_its_libraries_have_the_addresses)
{
    int persona = personality(ADDR_NO_RANDOMIZE);
    if (persona == -1) {
        print_message("Addresses cannot be made the same for each process here\n");
        skip();
    }
    begin();
    add_buffer(FIRST, 0x7ffff7f00000, SMALL);
    add_combine(0x7ffff7f00000, 0x7ffff7f00000, THREADS);
    bool has_played = play("", (PlayerOptions){0});
    personality((unsigned)persona);
    assert_true(has_played);
}

static int end_player(void **state __attribute__((unused)))
{
    player_end(&player);
    return 0;
}

#define PLAYER_TEST(name) cmocka_unit_test_teardown(name, end_player)

int main(void)
{
    interrupts_hold();
    const struct CMUnitTest tests[] = {
        PLAYER_TEST(pointers_to_variables_and_moved_buffers_are_translated_both_ways),
        PLAYER_TEST(large_scattered_contents_come_back_with_their_checksums),
        PLAYER_TEST(memory_is_given_back_and_a_new_buffer_holds_no_old_bytes),
        PLAYER_TEST(a_fill_takes_the_place_of_leftovers_and_can_be_masked),
        PLAYER_TEST(a_write_past_the_end_is_laid_to_its_launch_and_a_pointer_in_a_gap_is_doubted),
        PLAYER_TEST(a_fault_is_laid_to_its_launch_and_a_range_outside_a_buffer_to_nobody),
        PLAYER_TEST(a_wrong_checksum_names_its_buffer),
        PLAYER_TEST(what_the_host_lacks_is_no_failure_and_a_later_texture_gets_its_handle),
        PLAYER_TEST(the_player_starts_afresh_if_its_libraries_have_the_addresses),
    };
    return RUN_IN_FOLDER(tests);
}
