#include "batch/batch_journal.h"

#include "base/path.h"

#include <string.h>

#define LINE_NAME "part of a batch of this boinc-replay"

long header_number(const json_t *header, const char *key)
{
    return (long)json_integer_value(json_object_get(header, key));
}

/* Only the form is checked, since a merge wants no particular header, and a resume may allow some
 * differences. */
static bool check_header(const char *path, json_t *found, const json_t *wanted, Error *error)
{
    (void)wanted;
    long shard = header_number(found, "shard"), shards = header_number(found, "shards");
    if (!is_batch_header(found) || header_number(found, "sitting") < 1 || shards > MOST_SHARDS ||
        shard < !!shards || shard > shards)
        return FAIL(error, CAUSE_BAD_INPUT, "%s:1: this is not " LINE_NAME, path);
    return true;
}

json_t *batch_journal_line(const char *directory, const Job *job)
{
    const Measurements *measured = &job->measured;
    return json_pack(
        "{s:o s:o s:I s:I s:s s:o s:o s:s s:I s:b s:o s:o s:o s:o s:o s:o* s:o*}", "work_unit",
        json_text(job->work_unit), "variant", json_text(job->variant), "variant_index",
        (json_int_t)job->variant_index, "round", (json_int_t)job->round, "cause",
        cause_word(job->cause), "summary", json_text(job->summary), "run",
        json_text(job->run_directory + strlen(directory) + 1), "fingerprint", job->fingerprint,
        "attempts", (json_int_t)job->attempts, "compared", job->was_compared, "wall",
        json_known_real(measured->wall), "work", json_known_real(measured->work), "cpu",
        json_known_real(measured->cpu), "memory_bytes", json_known_count(measured->memory_bytes),
        "joules", json_known_real(measured->joules), "bug_report",
        job->bug_report ? json_text(job->bug_report) : NULL, "undecided",
        job->is_undecided ? json_true() : NULL);
}

static const char *job_key(Arena *arena, const Job *job)
{
    return text_format(arena, "%zu %ld %s", job->variant_index, job->round, job->work_unit);
}

/* A resumed batch may remove a run that its journal lists, so no other path is accepted. */
static bool is_name_of_run(const char *run)
{
    return matches_any(RUNS_FOLDER "/[0-9][0-9][0-9][0-9][0-9]*-*", run) &&
           strchr(run, '/') == strrchr(run, '/');
}

static bool read_result(Arena *arena, const char *directory, json_t *line, JournalEntry *entry)
{
    const char *name, *variant, *cause, *summary, *run;
    json_int_t round, attempts;
    int compared;
    if (json_unpack(line, "{s:s s:s s:I s:s s:s s:s s:I s:b}", "work_unit", &name, "variant",
                    &variant, "round", &round, "cause", &cause, "summary", &summary, "run", &run,
                    "attempts", &attempts, "compared", &compared) ||
        !entry->fingerprint || !is_name_of_run(run))
        return false;
    Job *job = arena_alloc(arena, sizeof *job);
    *job = (Job){.work_unit = text_copy(arena, name),
                 .variant = text_copy(arena, variant),
                 .round = round,
                 .variant_index = (size_t)json_integer_value(json_at(line, "variant_index")),
                 .done = true,
                 .summary = text_copy(arena, summary),
                 .run_directory = path_join(arena, directory, run),
                 .fingerprint = entry->fingerprint,
                 .bug_report = json_member_text(arena, line, "bug_report"),
                 .attempts = attempts,
                 .was_compared = compared,
                 .is_undecided = json_is_true(json_at(line, "undecided")),
                 .measured = {json_number_at(line, "wall"), json_number_at(line, "work"),
                              json_number_at(line, "cpu"), json_number_at(line, "memory_bytes"),
                              json_number_at(line, "joules")}};
    entry->key = job_key(arena, job);
    entry->result = job;
    return cause_from_word(cause, &job->cause);
}

const JournalFormat batch_journal = {LINE_NAME, check_header, read_result};

bool batch_journal_check(const Journal *journal, const char *directory, Error *error)
{
    FOR_EACH (entry, journal->entries)
        if ((*entry)->next)
            return FAIL(error, CAUSE_BAD_INPUT, "%s/" JOURNAL_FILE " lists %s twice", directory,
                        ((const Job *)(*entry)->result)->work_unit);
    return true;
}

const JournalEntry *batch_journal_find(const Journal *journal, const Job *job)
{
    SCOPED_ARENA(scratch);
    return journal_find(journal, job_key(&scratch, job));
}

bool job_is_of_first_release(const Job *job)
{
    enum { DIGITS_OF_ITS_FINGERPRINTS = 16 };
    return job->done && strlen(job->fingerprint) == DIGITS_OF_ITS_FINGERPRINTS;
}

void warn_of_first_release(Arena *arena, Batch *batch)
{
    size_t count = 0;
    FOR_EACH (job, batch->jobs)
        count += job_passed(job) && job_is_of_first_release(job);
    if (count)
        words_format(arena, &batch->warnings,
                     "%zu of the passes are kept from an earlier release, which checked less; a "
                     "batch with a new --out judges them afresh",
                     count);
}
