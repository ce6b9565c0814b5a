/* Fuzzes the file of `play --checksums`, which comes from another host. */
#include "player/launch_checksums.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    LaunchChecksums checksums;
    if (!launch_checksums_parse(&arena, "file", text_slice(&arena, (const char *)data, size),
                                &checksums, IGNORED_ERROR))
        return 0;
    FOR_EACH (change, checksums.changes) {
        uint64_t checksum = 0;
        REQUIRE(checksum_after_launch(&checksums, change->launch, change->buffer, &checksum) ==
                change->is_steady);
        REQUIRE(checksum == change->checksum);
    }
    return 0;
}
