#include "batch/merge.h"

#include "base/access.h"
#include "base/path.h"
#include "batch/batch_journal.h"

typedef struct {
    Arena *arena;
    Batch *batch;
    json_t *first;            /* This is the header of the first shard. */
    json_t *common;           /* This array has each input from the first shard that has it. */
    const char **directories; /* The index is the shard's number. */
} Merger;

/* A differing input is only a warning if it depends on the host, or if the shards had different
 * options and so may have been given different files on purpose. */
static bool has_same_inputs(Merger *merger, const json_t *header, const char *directory,
                            Error *error)
{
    FOR_EACH_JSON (input, json_at(header, "common")) {
        const char *name = json_text_at(input, "name");
        if (!common_input_differs(merger->common, input))
            json_array_append(merger->common, input);
        else if (json_is_true(json_at(input, "may_differ_by_host")) ||
                 !same_member(header, merger->first, "batch"))
            words_add_once(merger->arena, &merger->batch->warnings,
                           text_format(merger->arena, "the shards differ in %s", name));
        else
            return FAIL(error, CAUSE_BAD_INPUT,
                        "%s differs from the shards before it in %s; resume each shard to bring it "
                        "up to date",
                        directory, name);
    }
    return true;
}

static bool check_shard_header(Merger *merger, json_t *header, const char *directory, Error *error)
{
    Arena *arena = merger->arena;
    json_t *first = merger->first;
    long shard = header_number(header, "shard"), shards = header_number(header, "shards");
    if (!merger->directories) {
        json_object_update(first, header);
        merger->directories = arena_alloc(arena, (size_t)(shards + 1) * sizeof(char *));
    }
    const char *first_directory = merger->directories[header_number(first, "shard")];
    if (!same_member(header, first, "shards") || !same_member(header, first, "work_units"))
        return FAIL(error, CAUSE_BAD_INPUT,
                    "%s and %s are not shards of one batch: their work units or their numbers of "
                    "shards differ",
                    first_directory, directory);
    if (merger->directories[shard])
        return FAIL(error, CAUSE_BAD_INPUT, "%s and %s are both shard %ld",
                    merger->directories[shard], directory, shard);
    if (!same_member(header, first, "builds"))
        return FAIL(error, CAUSE_BAD_INPUT, "%s and %s ran different builds of the program",
                    first_directory, directory);
    if (!same_member(header, first, "batch"))
        words_add_once(merger->arena, &merger->batch->warnings,
                       "the shards were not all run with the same options");
    merger->directories[shard] = directory;
    merger->batch->was_blessed |=
        words_contain(words_of_json(arena, json_at(header, "batch")), "--bless");
    return has_same_inputs(merger, header, directory, error);
}

static bool add_shard(Merger *merger, const char *directory, Error *error)
{
    Arena *arena = merger->arena;
    const char *real = path_real(arena, directory);
    CLEANUP(journal_release) Journal journal = {0};
    if (!journal_load(arena, real, &batch_journal, NULL, &journal, error) ||
        !batch_journal_check(&journal, real, error))
        return false;
    json_t *header = journal.header;
    if (!header)
        return FAIL(error, CAUSE_BAD_INPUT, "%s has an empty journal", directory);
    if (!check_shard_header(merger, header, directory, error))
        return false;
    FOR_EACH (note, words_of_json(arena, json_at(header, "notes")))
        words_add_once(merger->arena, &merger->batch->warnings, *note);
    FOR_EACH (entry, journal.entries)
        *LIST_ADD(arena, &merger->batch->jobs) = *(const Job *)(*entry)->result;
    if ((long)journal.entries.count != header_number(header, "jobs"))
        words_format(arena, &merger->batch->missing,
                     "shard %ld/%ld is unfinished: %zu of its %ld runs are in %s",
                     header_number(header, "shard"), header_number(header, "shards"),
                     journal.entries.count, header_number(header, "jobs"), directory);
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
    AUTO_JSON json_t *first = json_object();
    AUTO_JSON json_t *common = json_array();
    Merger merger = {.arena = arena, .batch = batch, .first = first, .common = common};
    FOR_EACH (path, paths)
        if (!add_shards_in(&merger, *path, error))
            return false;
    if (!merger.directories)
        return FAIL(error, CAUSE_MISSING_INPUT, "found no batch in %s",
                    words_join(arena, paths, ", "));
    for (long shard = 1, shards = header_number(first, "shards"); shard <= shards; shard++)
        if (!merger.directories[shard])
            words_format(arena, &batch->missing, "shard %ld/%ld is missing", shard, shards);
    jobs_sort(&batch->jobs);
    warn_of_first_release(arena, batch);
    return true;
}
