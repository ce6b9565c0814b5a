/* Finds how much of a recording is whole. A kill or a power cut leaves only its end unfinished. */
#include "recording/block.h"
#include "recording/format.h"
#include "recording/opened.h"

#include <inttypes.h>
#include <sys/stat.h>

bool is_damaged_at(const Recording *recording, const char *name, uint64_t offset, Error *error)
{
    return FAIL(error, CAUSE_BAD_INPUT,
                "the recording %s is damaged at byte %" PRIu64
                " of its file '%s'; copy it again, or record the task again",
                recording->facts.path, offset, name);
}

static uint64_t size_of(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static bool walk_blocks(Recording *recording, Room *block, bool *is_closed, Error *error)
{
    uint64_t offset = 0, entries = 0, data_end = 0, data_size = size_of(recording->data_file),
             size = size_of(recording->entries_file);
    *is_closed = false;
    for (BlockHeader header; !*is_closed && offset < size;) {
        if (!block_read(recording->entries_file, offset, &header, block)) {
            /* A block that was still being written a moment ago may be whole by now. */
            bool is_growing = size_of(recording->entries_file) != size;
            return is_growing || !block_follows(recording->entries_file, offset, block) ||
                   is_damaged_at(recording, ENTRIES_FILE, offset, error);
        }
        if (header.entries_before != entries || !header.entry_count || header.data_end < data_end)
            return is_damaged_at(recording, ENTRIES_FILE, offset, error);
        if (header.data_end > data_size)
            return true;
        entries += header.entry_count;
        if (entries > MOST_ENTRIES)
            return FAIL(error, CAUSE_BAD_INPUT, "the recording %s has more than %d million entries",
                        recording->facts.path, MOST_ENTRIES / 1000000);
        data_end = header.data_end;
        recording->entries_end = offset += BLOCK_HEADER_BYTES + header.stored_size;
        *is_closed = header.is_last;
    }
    return true;
}

/* After a power cut, a block may be on the disk although the data that it needs is not. */
static bool drop_blocks_without_data(Recording *recording, Room *block, Error *error)
{
    uint64_t end = recording->entries_end, data_start = 0, first_bad = UINT64_MAX;
    BlockHeader header;
    for (uint64_t offset = 0;
         offset < end && block_read(recording->entries_file, offset, &header, block);
         offset += BLOCK_HEADER_BYTES + header.stored_size) {
        if (header.data_end == data_start)
            continue;
        bool is_whole =
            pieces_have_hash(recording->data_file, data_start, header.data_end, header.data_hash);
        if (is_whole && first_bad != UINT64_MAX)
            return is_damaged_at(recording, DATA_FILE, first_bad, error);
        if (!is_whole && first_bad == UINT64_MAX) {
            first_bad = data_start;
            recording->entries_end = offset;
        }
        data_start = header.data_end;
    }
    return true;
}

bool find_whole_blocks(Recording *recording, Error *error)
{
    SCOPED_ARENA(scratch);
    Room *block = room_new(&scratch);
    bool is_closed;
    bool found = walk_blocks(recording, block, &is_closed, error) &&
                 (is_closed || drop_blocks_without_data(recording, block, error));
    recording->facts.is_cut_short = !is_closed;
    recording->facts.stored_bytes =
        size_of(recording->entries_file) + size_of(recording->data_file);
    return found;
}
