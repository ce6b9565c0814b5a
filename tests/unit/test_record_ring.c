/* The tests play the probe's part, so that they can send what no real probe would. */
#include "base/clock.h"
#include "base/path.h"
#include "recording/recording.h"
#include "recording/storer.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "in_folder.h"

enum { CONTEXT = 1, QUEUE, BUFFER, PATIENCE_SECONDS = 30 };

static const char *folder;
static Storer storer;

static void put_bytes(uint64_t position, const void *bytes, size_t size)
{
    size_t start = position % RING_BYTES, first = MIN(size, RING_BYTES - start);
    memcpy(storer.ring->bytes + start, bytes, first);
    memcpy(storer.ring->bytes, (const char *)bytes + first, size - first);
}

/* Gives false once no more is wanted. */
static bool send_message(uint32_t kind, const void *bytes, size_t size)
{
    RecordRing *ring = storer.ring;
    size_t padded = sizeof(RingMessage) + (size + 7) / 8 * 8;
    double end = monotonic_seconds() + PATIENCE_SECONDS;
    while (!ring->is_closed && ring->written + padded - ring->consumed > RING_BYTES) {
        assert_true(monotonic_seconds() < end);
        sleep_seconds(0.001);
        storer_look(&storer);
    }
    if (ring->is_closed)
        return false;
    put_bytes(ring->written, &(RingMessage){kind, (uint32_t)size}, sizeof(RingMessage));
    put_bytes(ring->written + sizeof(RingMessage), bytes, size);
    ring->written += padded;
    return true;
}

#define SEND(...)                                                                                  \
    send_message(MESSAGE_ENTRY, &(RingEntry){.fields = {__VA_ARGS__}}, sizeof(RingEntry))

static void begin(uint64_t most_bytes)
{
    folder = path_join(&arena, parent, unique_name(&arena));
    assert_true(storer_start(&arena, folder, (RecordWindow){.most_bytes = most_bytes}, NULL,
                             &(Words){0}, &storer, &error));
    SEND(.type = ENTRY_CONTEXT, CONTEXT);
    SEND(.type = ENTRY_QUEUE, QUEUE, CONTEXT);
    SEND(.type = ENTRY_BUFFER, BUFFER, CONTEXT, .size = 1 << 20);
}

static RecordOutcome finish(void)
{
    RecordOutcome outcome = storer_finish(&arena, &storer, NULL);
    storer_close(&storer);
    return outcome;
}

static unsigned char noise[100003];

static void make_noise(uint64_t seed)
{
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (unsigned char)next_random(&seed, 256);
}

/* Gives how many writes were taken. */
static uint64_t send_writes(uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        make_noise(i);
        if (!send_message(MESSAGE_DATA, noise, sizeof noise) ||
            !SEND(.type = ENTRY_WRITE, BUFFER, QUEUE))
            return i;
    }
    return count;
}

/* Gives the number of writes in the recording, all of which must have the right data. */
static uint64_t check_writes(void)
{
    SCOPED_ARENA(scratch);
    Recording *recording;
    assert_true(recording_open(&scratch, folder, &recording, &error));
    Cursor *cursor = recording_cursor(&scratch, recording);
    unsigned char *data = arena_alloc(&scratch, sizeof noise);
    uint64_t count = 0;
    for (const Entry *entry; (entry = cursor_next(cursor));) {
        if (entry->fields.type != ENTRY_WRITE)
            continue;
        assert_int_equal(entry->data.size, sizeof noise);
        assert_true(recording_data(recording, entry->data, data, &error));
        make_noise(count++);
        assert_int_equal(memcmp(data, noise, sizeof noise), 0);
    }
    return count;
}

enum { MORE_THAN_THE_RING = RING_BYTES / sizeof noise + 20 };

TEST(messages_are_stored_across_the_end_of_the_ring)
{
    begin(0);
    send_message(MESSAGE_DATA, "of a sender that died", 21);
    send_message(MESSAGE_DISCARD, "", 0);
    assert_int_equal(send_writes(MORE_THAN_THE_RING), MORE_THAN_THE_RING);
    RecordOutcome outcome = finish();
    assert_null(outcome.reason);
    assert_int_equal(outcome.unsupported.count, 0);
    assert_int_equal(check_writes(), MORE_THAN_THE_RING);
}

TEST(a_recording_stays_within_its_limit)
{
    begin(1000000);
    send_writes(12);
    RecordOutcome outcome = finish();
    assert_true(outcome.reached_limit);
    assert_in_range(outcome.stored_bytes, 800000, 1000000);
    assert_int_equal(check_writes(), 9);
}

TEST(a_recording_that_ends_for_its_objects_does_not_point_to_the_size_limit)
{
    enum { PROGRAM = BUFFER + 1, KERNELS = 20 };
    begin(0);
    SEND(.type = ENTRY_SOURCE, PROGRAM, CONTEXT);
    for (ObjectId id = PROGRAM + 1; id <= PROGRAM + KERNELS; id++) {
        SEND(.type = ENTRY_KERNEL, id, PROGRAM);
        send_message(MESSAGE_DATA, noise, 64 << 10);
        SEND(.type = ENTRY_ARGUMENT, id, .index = 1023);
    }
    RecordOutcome outcome = finish();
    assert_true(outcome.reached_limit);
    assert_false(outcome.is_cut_short);
    assert_non_null(strstr(outcome.reason, "1 GiB of memory"));
}

TEST(a_ring_that_was_written_over_ends_the_recording_and_says_so)
{
    const RingEntry too_long = {.fields.type = ENTRY_MARKER, .list_count = UINT32_MAX},
                    unknown = {.fields.type = 99};
    for (int way = 0; way < 5; way++) {
        begin(0);
        send_writes(1);
        if (way < 2)
            send_message(MESSAGE_ENTRY, way ? &too_long : &unknown, sizeof(RingEntry));
        else if (way < 4)
            send_message(way == 2 ? MESSAGE_ENTRY : 77, "", 0);
        else
            storer.ring->written += 4;
        RecordOutcome outcome = finish();
        assert_int_equal(outcome.unsupported.count, 1);
        assert_non_null(strstr(outcome.unsupported.items[0], "wrote over"));
        assert_int_equal(check_writes(), 1);
    }
}

TEST(a_file_that_cannot_grow_frees_the_app_and_keeps_what_was_stored)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    /* The limit holds for the ring too, which is a file in memory. */
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof(RecordRing), usual.rlim_max});
    begin(0);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_true(send_writes(3 * MORE_THAN_THE_RING) < 3 * MORE_THAN_THE_RING);
    RecordOutcome outcome = finish();
    assert_true(outcome.is_cut_short);
    assert_non_null(strstr(outcome.reason, "cannot write"));
    assert_int_equal(check_writes(), sizeof(RecordRing) / (sizeof noise + 12));
}

TEST(a_storer_that_is_killed_frees_the_app_and_leaves_what_it_flushed)
{
    begin(0);
    send_writes(2);
    double end = monotonic_seconds() + PATIENCE_SECONDS;
    while (check_writes() < 2) {
        assert_true(monotonic_seconds() < end);
        sleep_seconds(0.05);
    }
    child_signal(&storer.child, SIGKILL);
    assert_true(send_writes(MORE_THAN_THE_RING) < MORE_THAN_THE_RING);
    assert_true(finish().is_cut_short);
    assert_int_equal(check_writes(), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_are_stored_across_the_end_of_the_ring),
        cmocka_unit_test(a_recording_stays_within_its_limit),
        cmocka_unit_test(a_recording_that_ends_for_its_objects_does_not_point_to_the_size_limit),
        cmocka_unit_test(a_ring_that_was_written_over_ends_the_recording_and_says_so),
        cmocka_unit_test(a_file_that_cannot_grow_frees_the_app_and_keeps_what_was_stored),
        cmocka_unit_test(a_storer_that_is_killed_frees_the_app_and_leaves_what_it_flushed),
    };
    return RUN_IN_FOLDER(tests);
}
