#include "watch/state_digest.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>
#include <time.h>
#include <xxhash.h>

/* Reading more at each checkpoint would slow the run. */
enum { MOST_STATE_BYTES = 64 << 20, MOST_OUTPUT_BYTES = 1 << 20 };

StateDigests state_digests_begin(Arena *arena, const TracedFiles *files)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (StateDigests){*files, now.tv_sec * 1000000000LL + now.tv_nsec,
                          .outputs =
                              arena_alloc(arena, (files->outputs.count + 1) * sizeof(OutputSeen))};
}

static bool is_state(const StateDigests *digests, const char *path, const char *name)
{
    FOR_EACH (output, digests->files.outputs)
        if (text_equal(output->path, path))
            return false;
    return !traced_file_is_ignored(&digests->files, name) &&
           file_stamp(path).modified_ns > digests->began_ns;
}

/* An app may keep its state in the project's directory too. */
static uint64_t digest_of_state(const StateDigests *digests)
{
    SCOPED_ARENA(scratch);
    const char *data = digests->files.data_directory, *slot = digests->files.slot_directory;
    uint64_t digest = 0;
    int64_t bytes = 0;
    FOR_EACH (name, tree_names(&scratch, data)) {
        const char *path = path_join(&scratch, data, *name);
        if (!is_state(digests, path, path_is_below(path, slot) ? path + strlen(slot) + 1 : *name))
            continue;
        bytes += file_stamp(path).size;
        if (bytes > MOST_STATE_BYTES)
            return 0;
        Buffer content = file_part(&scratch, path, 0, MOST_STATE_BYTES);
        digest += content.count ? XXH3_64bits(content.items, content.count) : 0;
    }
    return digest;
}

static bool was_rewritten(const char *path, OutputSeen *seen)
{
    SCOPED_ARENA(scratch);
    Buffer content = file_part(&scratch, path, 0, MOST_OUTPUT_BYTES);
    bool has_changed =
        seen->size && ((int64_t)content.count < seen->size ||
                       XXH3_64bits(content.items, (size_t)seen->size) != seen->digest);
    *seen = (OutputSeen){(int64_t)content.count, XXH3_64bits(content.items, content.count)};
    return has_changed;
}

void state_digests_look(StateDigests *digests, DisturbanceLog *log)
{
    if (digests->reports_seen == log->reports.count)
        return;
    digests->reports_seen = log->reports.count;
    StatusReport *report = &log->reports.items[log->reports.count - 1];
    if (!report->checkpointed)
        return;
    report->state_digest = digest_of_state(digests);
    for (size_t i = 0; i < digests->files.outputs.count; i++) {
        const NamedOutput *output = &digests->files.outputs.items[i];
        OutputSeen *seen = &digests->outputs[i];
        int64_t size = file_stamp(output->path).size;
        if (log->made.count && digests->has_seen_checkpoint && size > seen->size)
            words_add_once(log->arena, &log->grown_outputs, output->name);
        if (was_rewritten(output->path, seen))
            words_add_once(log->arena, &log->rewritten_outputs, output->name);
    }
    digests->has_seen_checkpoint = true;
}
