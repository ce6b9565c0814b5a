#include "batch/merge.h"

#include "base/access.h"
#include "base/path.h"
#include "batch/batch_journal.h"

typedef struct {
    Arena *arena;
    Batch *batch;
    BatchHeader first;
    CommonInputs common;      /* Each is taken from the first shard that has it. */
    const char **directories; /* The index is the shard's number. */
} Merger;

static void warn_once(Merger *merger, const char *warning)
{
    if (!words_contain(merger->batch->warnings, warning))
        words_add(merger->arena, &merger->batch->warnings, warning);
}

/* Shards that were given other options may well have been given other files on purpose. */
static bool has_same_inputs(Merger *merger, const BatchHeader *header, const char *directory,
                            Error *error)
{
    FOR_EACH (input, header->common) {
        if (!common_input_differs(merger->common, input))
            *LIST_ADD(merger->arena, &merger->common) = *input;
        else if (input->may_differ_by_host || !words_equal(header->command, merger->first.command))
            warn_once(merger, text_format(merger->arena, "the shards differ in %s", input->name));
        else
            return FAIL(error, CAUSE_BAD_INPUT,
                        "%s differs from the shards before it in %s; resume each shard to bring it "
                        "up to date",
                        directory, input->name);
    }
    return true;
}

static bool check_shard_header(Merger *merger, const BatchHeader *header, const char *directory,
                               Error *error)
{
    Arena *arena = merger->arena;
    const BatchHeader *first = &merger->first;
    if (!merger->directories) {
        merger->first = *header;
        merger->directories = arena_alloc(arena, (size_t)(header->shards + 1) * sizeof(char *));
    }
    if (header->shards != first->shards || !text_equal(header->digest, first->digest))
        return FAIL(error, CAUSE_BAD_INPUT,
                    "%s and %s are not shards of one batch: their work units or their numbers of "
                    "shards differ",
                    merger->directories[first->shard], directory);
    if (merger->directories[header->shard])
        return FAIL(error, CAUSE_BAD_INPUT, "%s and %s are both shard %ld",
                    merger->directories[header->shard], directory, header->shard);
    if (!words_equal(header->builds, first->builds))
        return FAIL(error, CAUSE_BAD_INPUT, "%s and %s ran different builds of the program",
                    merger->directories[first->shard], directory);
    if (!words_equal(header->command, first->command))
        warn_once(merger, "the shards were not all run with the same options");
    merger->directories[header->shard] = directory;
    merger->batch->was_blessed |= words_contain(header->command, "--bless");
    return has_same_inputs(merger, header, directory, error);
}

static bool add_shard(Merger *merger, const char *directory, Error *error)
{
    Arena *arena = merger->arena;
    const char *real = path_real(arena, directory);
    BatchHeader header = {0};
    CLEANUP(journal_release) Journal journal = {0};
    if (!journal_load(arena, real, &batch_journal, &header, &journal, error) ||
        !batch_journal_check(&journal, real, error))
        return false;
    if (!header.invocation)
        return FAIL(error, CAUSE_BAD_INPUT, "%s has an empty journal", directory);
    if (!check_shard_header(merger, &header, directory, error))
        return false;
    FOR_EACH (note, header.notes)
        warn_once(merger, *note);
    FOR_EACH (entry, journal.entries)
        *LIST_ADD(arena, &merger->batch->jobs) = *(const Job *)(*entry)->result;
    if ((long)journal.entries.count != header.jobs)
        words_format(arena, &merger->batch->missing,
                     "shard %ld/%ld is unfinished: %zu of its %ld runs are in %s", header.shard,
                     header.shards, journal.entries.count, header.jobs, directory);
    return true;
}

/* A user may collect shards by links. In a Slurm directory of ours a link is refused, because we
 * never make one there. */
static bool add_shards_in(Merger *merger, const char *path, Error *error)
{
    Arena *arena = merger->arena;
    const char *pattern = glob_escape(arena, path);
    Words journals = paths_matching(arena, path_join(arena, pattern, JOURNAL_FILE));
    if (!journals.count)
        journals = paths_matching(arena, path_join(arena, pattern, "*/" JOURNAL_FILE));
    if (!journals.count)
        words_format(arena, &merger->batch->missing, "%s holds no batch", path);
    bool is_ours = directory_is_of_kind(path_real(arena, path), &slurm_kind);
    FOR_EACH (journal, journals)
        if ((is_ours && !check_stays_inside(*journal, path, error)) ||
            !add_shard(merger, path_directory(arena, *journal), error))
            return false;
    return true;
}

bool merge_shards(Arena *arena, Words paths, Batch *batch, Error *error)
{
    Merger merger = {.arena = arena, .batch = batch};
    FOR_EACH (path, paths)
        if (!add_shards_in(&merger, *path, error))
            return false;
    if (!merger.directories)
        return FAIL(error, CAUSE_MISSING_INPUT, "found no batch in %s",
                    words_join(arena, paths, ", "));
    for (long shard = 1; shard <= merger.first.shards; shard++)
        if (!merger.directories[shard])
            words_format(arena, &batch->missing, "shard %ld/%ld is missing", shard,
                         merger.first.shards);
    jobs_sort(&batch->jobs);
    warn_of_first_release(arena, batch);
    return true;
}
