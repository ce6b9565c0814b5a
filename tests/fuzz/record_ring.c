/* The input is what an app has put in the ring. Whatever it is, the recording must open. */
#include "fuzz.h"

#include "recording/recording.h"
#include "recording/ring.h"

enum { MOST_BYTES = 2000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    Error error;
    static RecordRing *ring;
    ring = ring ? ring : ring_create(0, NULL, &(int){0}, &error);
    REQUIRE(ring);
    if (size > RING_BYTES)
        return 0;
    memcpy(ring->bytes, data, size);
    ring->written = size;

    const char *folder = path_join(&arena, scratch_directory(), RECORDING_FOLDER);
    RecordingWriter *writer;
    remove_tree(folder);
    REQUIRE(writer_open(&arena, folder, &writer, &error));
    writer_set_limit(writer, MOST_BYTES);
    RingReader *reader = ring_reader_new(&arena, ring, writer);
    REQUIRE(ring_drain(reader, &error) != RING_WRITE_FAILED);
    REQUIRE(writer_close(writer, 0, &error));

    Recording *recording;
    REQUIRE(recording_open(&arena, folder, &recording, &error));
    REQUIRE(!recording_facts(recording)->is_cut_short);
    REQUIRE(recording_facts(recording)->stored_bytes <= MOST_BYTES);
    return 0;
}
