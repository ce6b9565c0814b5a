#include "values/pages.h"

#include "unit.h"

#include <string.h>

enum { SIZE = 2 * PAGE_BYTES + 13 };

static unsigned char buffer[SIZE];

static uint64_t checksum(unsigned char masked_byte)
{
    return paged_checksum((Bytes){buffer, SIZE}, masked_byte);
}

static void fill_randomly(void)
{
    uint64_t seed = 1;
    FOR_EACH_ROW (byte, buffer)
        *byte = (unsigned char)next_random(&seed, 256);
}

TEST(the_checksums_that_recordings_store_never_change)
{
    for (size_t i = 0; i < SIZE; i++)
        buffer[i] = (unsigned char)(i % 251);
    assert_int_equal(checksum(0), 0xf9eecfbb4c53a4b5U);
}

TEST(any_one_bit_changes_the_checksum_of_zeros)
{
    memset(buffer, 0, SIZE);
    assert_int_equal(checksum(0), 0);
    for (size_t at = 0; at < SIZE; at += at < 2 * PAGE_BYTES ? 67 : 1)
        for (unsigned bit = 0; bit < 8; bit++) {
            buffer[at] = (unsigned char)(1 << bit);
            assert_int_not_equal(checksum(0), 0);
            buffer[at] = 0;
        }
}

TEST(the_place_of_a_word_counts_within_a_page_and_between_pages)
{
    static const size_t places[] = {8, PAGE_BYTES, 2 * PAGE_BYTES + 8};
    memset(buffer, 0, SIZE);
    buffer[0] = 1;
    uint64_t at_start = checksum(0);
    FOR_EACH_ROW (place, places) {
        memset(buffer, 0, SIZE);
        buffer[*place] = 1;
        assert_int_not_equal(checksum(0), at_start);
    }
}

TEST(a_buffer_has_the_sum_of_the_terms_of_its_pages)
{
    fill_randomly();
    uint64_t sum = 0;
    for (uint64_t page = 0; page < page_count(SIZE); page++)
        sum += page_term(
            page,
            page_checksum((Bytes){buffer + page * PAGE_BYTES, page < 2 ? PAGE_BYTES : 13}, 0));
    assert_int_equal(checksum(0), sum);
    assert_int_equal(page_count(0), 0);
    assert_int_equal(page_count(PAGE_BYTES), 1);
}

TEST(exactly_the_masked_byte_counts_as_zero)
{
    static const unsigned char masks[] = {0x01, 0x7f, 0x80, 0xa5, 0xff};
    FOR_EACH_ROW (mask, masks) {
        fill_randomly();
        buffer[SIZE - 1] = *mask;
        uint64_t masked = checksum(*mask);
        FOR_EACH_ROW (byte, buffer)
            *byte = *byte == *mask ? 0 : *byte;
        assert_int_equal(checksum(0), masked);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksums_that_recordings_store_never_change),
        cmocka_unit_test(any_one_bit_changes_the_checksum_of_zeros),
        cmocka_unit_test(the_place_of_a_word_counts_within_a_page_and_between_pages),
        cmocka_unit_test(a_buffer_has_the_sum_of_the_terms_of_its_pages),
        cmocka_unit_test(exactly_the_masked_byte_counts_as_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
