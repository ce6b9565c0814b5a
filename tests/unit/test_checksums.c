/* Tests the player's checksum kernel as plain C, and the file of `play --checksums`. */
#include "base/file.h"
#include "base/path.h"
#include "player/launch_checksums.h"
#include "player/program/cuda/checksum_kernel.h"
#include "values/pages.h"

#include <string.h>

#include "in_folder.h"

enum { MOST_BYTES = 4 * PAGE_BYTES, START = 0x100000, SHIFT = 0x7000000, FILL = 0xa5 };

static const Extent extents[] = {{START, 500, 1, 4096, 1},
                                 {START + 512, 512, 2, 4096, 2},
                                 {START + 1024, 16, 3, 4096, 3},
                                 {START + 4096, 16, SHIFT, 4096, 4}};
static const Translation translation = {extents, COUNT_OF(extents), 1, (Word)2 * START};

TEST(a_pointer_goes_with_its_likeliest_buffer)
{
    static const struct {
        int offset;
        unsigned buffer;
    } cases[] = {{-4097, 0}, {-8, 1},   {0, 1},    {500, 1},  {504, 2},  {512, 2},  {1016, 2},
                 {1024, 3},  {1048, 3}, {4000, 4}, {4112, 4}, {8208, 4}, {8209, 0}, {START, 0}};
    FOR_EACH_ROW (each, cases) {
        const Extent *extent = extent_of(&translation, START + (Word)each->offset);
        assert_int_equal(extent ? extent->buffer : 0, each->buffer);
    }
}

TEST(the_kernel_computes_what_the_host_does)
{
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        _Alignas(Word) unsigned char device[MOST_BYTES + 8], host[MOST_BYTES];
        size_t size = 1 + next_random(&seed, MOST_BYTES), lead = round % 2 ? (size_t)round % 8 : 0;
        unsigned char masked_byte = round % 3 ? 0 : FILL;
        memset(host, round % 5 ? 0 : FILL, sizeof host);
        for (unsigned count = next_random(&seed, 3) * next_random(&seed, 99); count--;)
            host[next_random(&seed, MOST_BYTES)] = count % 4 ? (unsigned char)count : FILL;
        memcpy(device + lead, host, sizeof host);
        size_t at = sizeof(Word) * next_random(&seed, MOST_BYTES / sizeof(Word));
        if (at + sizeof(Word) <= size) {
            memcpy(device + lead + at, &(Word){START + 4100}, sizeof(Word));
            memcpy(host + at, &(Word){START + 4100 + SHIFT}, sizeof(Word));
        }
        Word sums[2] = {0}, pages[1 + MOST_BYTES / PAGE_BYTES];
        SummedBuffer buffers[] = {{(const unsigned char *)"abc", 3, 0}, {device + lead, size, 1}};
        compute_checksums(&(ChecksumRequest){translation, buffers, 2, 1 + page_count(size),
                                             masked_byte, sums, pages});
        assert_int_equal(sums[1], paged_checksum((Bytes){host, size}, masked_byte));
        assert_int_equal(
            pages[1],
            page_checksum((Bytes){host, size < PAGE_BYTES ? size : PAGE_BYTES}, masked_byte));
    }
}

static const char *written_text(void)
{
    ChecksumChange changes[] = {
        {3, 7, true, 0xabc}, {5, 7, false, 0}, {9, 7, true, 0}, {4, 8, true, 1}};
    LaunchChecksums checksums = {42, "A \"card\"", "1.2", {changes, COUNT_OF(changes), 0}};
    const char *path = path_join(&arena, parent, LAUNCH_CHECKSUMS_FILE);
    assert_true(launch_checksums_write(&checksums, path, &error));
    assert_true(is_launch_checksums(path));
    return file_head(&arena, path, 4096);
}

TEST(a_checksum_holds_until_the_next_change_of_its_buffer)
{
    static const struct {
        uint64_t launch;
        ObjectId buffer;
        bool is_known;
        uint64_t checksum;
    } cases[] = {{2, 7, false, 0}, {3, 7, true, 0xabc}, {4, 7, true, 0xabc}, {8, 7, false, 0},
                 {9, 7, true, 0},  {3, 8, false, 0},    {99, 8, true, 1},    {99, 9, false, 0}};
    LaunchChecksums checksums;
    assert_true(launch_checksums_parse(&arena, "file", written_text(), &checksums, &error));
    assert_int_equal(checksums.recording, 42);
    assert_string_equal(checksums.device, "A \"card\"");
    FOR_EACH_ROW (each, cases) {
        uint64_t checksum = 0;
        assert_int_equal(checksum_after_launch(&checksums, each->launch, each->buffer, &checksum),
                         each->is_known);
        assert_int_equal(checksum, each->checksum);
    }
}

TEST(a_file_that_is_cut_short_or_newer_is_refused)
{
    const char *text = written_text();
    LaunchChecksums checksums;
    for (size_t length = 0; length < strlen(text); length++)
        assert_false(launch_checksums_parse(&arena, "file", text_slice(&arena, text, length),
                                            &checksums, &error));
    assert_false(launch_checksums_parse(&arena, "file",
                                        text_replace(&arena, text, "checksums 1", "checksums 2"),
                                        &checksums, &error));
    assert_non_null(strstr(error.text, "newer"));
}

TEST(other_line_ends_change_nothing)
{
    static const char *const ends[] = {"\r\n", "\r", " \n", "\n\n"};
    FOR_EACH_ROW (end, ends) {
        LaunchChecksums checksums;
        uint64_t checksum = 0;
        const char *text = text_replace(&arena, written_text(), "\n", *end);
        assert_true(launch_checksums_parse(&arena, "file", text, &checksums, &error));
        assert_true(checksum_after_launch(&checksums, 3, 7, &checksum));
        assert_int_equal(checksum, 0xabc);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pointer_goes_with_its_likeliest_buffer),
        cmocka_unit_test(the_kernel_computes_what_the_host_does),
        cmocka_unit_test(a_checksum_holds_until_the_next_change_of_its_buffer),
        cmocka_unit_test(a_file_that_is_cut_short_or_newer_is_refused),
        cmocka_unit_test(other_line_ends_change_nothing),
    };
    return RUN_IN_FOLDER(tests);
}
