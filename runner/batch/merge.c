#include "batch/merge.h"

#include "base/journal.h"
#include "base/path.h"
#include "batch/record.h"

typedef struct {
    Arena *arena;
    Batch *batch;
    Heading first;
    const char **directories; /* by shard */
} Merger;

static void warn_once(Merger *merger, const char *warning)
{
    if (!words_contain(merger->batch->warnings, warning))
        words_add(merger->arena, &merger->batch->warnings, warning);
}

static bool belongs(Merger *merger, const Heading *heading, const char *directory, Error *error)
{
    Arena *arena = merger->arena;
    const Heading *first = &merger->first;
    if (!merger->directories) {
        merger->first = *heading;
        merger->directories = arena_alloc(arena, (size_t)(heading->shards + 1) * sizeof(char *));
    }
    if (heading->shards != first->shards || !text_equal(heading->digest, first->digest))
        return FAIL(error, CAUSE_BAD_INPUT,
                    "%s and %s are not shards of one batch: their work units or their numbers of "
                    "shards differ",
                    merger->directories[first->shard], directory);
    if (merger->directories[heading->shard])
        return FAIL(error, CAUSE_BAD_INPUT, "%s and %s are both shard %ld",
                    merger->directories[heading->shard], directory, heading->shard);
    if (!words_equal(heading->builds, first->builds))
        return FAIL(error, CAUSE_BAD_INPUT, "%s and %s ran different builds of the program",
                    merger->directories[first->shard], directory);
    if (!words_equal(heading->command, first->command))
        warn_once(merger, "the shards were not all run with the same options");
    merger->directories[heading->shard] = directory;
    return true;
}

static bool add_shard(Merger *merger, const char *directory, Error *error)
{
    Arena *arena = merger->arena;
    Record record;
    if (!record_read(arena, path_real(arena, directory), &record, error))
        return false;
    const Heading *heading = &record.heading;
    if (!heading->sitting)
        return FAIL(error, CAUSE_BAD_INPUT, "%s has an empty journal", directory);
    if (!belongs(merger, heading, directory, error))
        return false;
    FOR_EACH (note, heading->notes)
        warn_once(merger, *note);
    FOR_EACH (job, record.jobs)
        *LIST_ADD(arena, &merger->batch->jobs) = *job;
    if ((long)record.jobs.count != heading->jobs)
        words_format(arena, &merger->batch->missing,
                     "shard %ld/%ld is unfinished: %zu of its %ld runs are in %s", heading->shard,
                     heading->shards, record.jobs.count, heading->jobs, directory);
    return true;
}

bool merge_shards(Arena *arena, Words paths, Batch *batch, Error *error)
{
    Merger merger = {.arena = arena, .batch = batch};
    FOR_EACH (path, paths) {
        Words journals =
            paths_matching(arena, path_join(arena, glob_escape(arena, *path), JOURNAL_FILE));
        if (!journals.count)
            journals = paths_matching(
                arena, path_join(arena, glob_escape(arena, *path), "*/" JOURNAL_FILE));
        if (!journals.count)
            words_format(arena, &batch->missing, "%s holds no batch", *path);
        FOR_EACH (journal, journals)
            if (!add_shard(&merger, path_directory(arena, *journal), error))
                return false;
    }
    if (!merger.directories)
        return FAIL(error, CAUSE_MISSING_INPUT, "found no batch in %s",
                    words_join(arena, paths, ", "));
    for (long shard = 1; shard <= merger.first.shards; shard++)
        if (!merger.directories[shard])
            words_format(arena, &batch->missing, "shard %ld/%ld is missing", shard,
                         merger.first.shards);
    jobs_sort(&batch->jobs);
    return true;
}
