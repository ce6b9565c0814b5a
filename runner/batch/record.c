#include "batch/record.h"

#include "base/journal.h"
#include "base/output.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const char *directory;
    Record *record;
} Reading;

static json_t *entry_of(const Batch *batch, const Job *job)
{
    const Measurements *measured = &job->measured;
    return json_pack("{s:o s:o s:I s:I s:s s:o s:o s:s s:I s:b s:o s:o s:o s:o s:o}", "work_unit",
                     json_text(job->work_unit), "variant", json_text(job->variant), "variant_index",
                     (json_int_t)job->variant_index, "round", (json_int_t)job->round, "cause",
                     cause_word(job->cause), "summary", json_text(job->summary), "run",
                     json_text(job->run_directory + strlen(batch->directory) + 1), "fingerprint",
                     job->fingerprint, "attempts", (json_int_t)job->attempts, "compared",
                     job->was_compared, "wall", json_known_real(measured->wall), "work",
                     json_known_real(measured->work), "cpu", json_known_real(measured->cpu),
                     "memory_bytes", json_known_count(measured->memory_bytes), "joules",
                     json_known_real(measured->joules));
}

/* What the journal lists may be removed, so it can list nothing else. */
static bool is_name_of_run(const char *run)
{
    return matches_any(RUNS_FOLDER "/[0-9][0-9][0-9][0-9][0-9]*-*", run) &&
           strchr(run, '/') == strrchr(run, '/');
}

static bool read_job(const Reading *reading, json_t *entry)
{
    Arena *arena = reading->arena;
    const char *name, *variant, *cause, *summary, *run, *fingerprint;
    json_int_t round, attempts;
    int compared;
    if (json_unpack(entry, "{s:s s:s s:I s:s s:s s:s s:s s:I s:b}", "work_unit", &name, "variant",
                    &variant, "round", &round, "cause", &cause, "summary", &summary, "run", &run,
                    "fingerprint", &fingerprint, "attempts", &attempts, "compared", &compared) ||
        !is_name_of_run(run))
        return false;
    Job *job = LIST_ADD(arena, &reading->record->jobs);
    *job =
        (Job){.work_unit = text_copy(arena, name),
              .variant = text_copy(arena, variant),
              .round = round,
              .done = true,
              .summary = text_copy(arena, summary),
              .run_directory = path_join(arena, reading->directory, run),
              .fingerprint = text_copy(arena, fingerprint),
              .attempts = attempts,
              .was_compared = compared,
              .variant_index = (size_t)json_integer_value(json_object_get(entry, "variant_index")),
              .measured = {json_number_at(entry, "wall"), json_number_at(entry, "work"),
                           json_number_at(entry, "cpu"), json_number_at(entry, "memory_bytes"),
                           json_number_at(entry, "joules")}};
    return cause_from_word(cause, &job->cause);
}

static json_t *parts_json(CommonParts parts)
{
    json_t *array = json_array();
    FOR_EACH (part, parts)
        json_array_append_new(array, json_pack("{s:s s:s s:b}", "name", part->name, "fingerprint",
                                               part->fingerprint, "may_differ_by_host",
                                               part->may_differ_by_host));
    return array;
}

static CommonParts parts_of_json(Arena *arena, const json_t *array)
{
    CommonParts parts = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *part = json_array_get(array, i);
        *LIST_ADD(arena, &parts) = (CommonPart){text_copy(arena, json_text_at(part, "name")),
                                                text_copy(arena, json_text_at(part, "fingerprint")),
                                                json_is_true(json_at(part, "may_differ_by_host"))};
    }
    return parts;
}

bool heading_differs_in(const Heading *heading, const CommonPart *part)
{
    FOR_EACH (own, heading->parts)
        if (text_equal(own->name, part->name))
            return !text_equal(own->fingerprint, part->fingerprint);
    return false;
}

static bool read_heading(const Reading *reading, json_t *entry)
{
    Arena *arena = reading->arena;
    json_t *command, *builds, *notes;
    const char *digest;
    json_int_t format, shard, shards, jobs, sitting;
    if (json_unpack(entry, "{s:I s:o s:o s:s s:I s:I s:I s:I s:o}", "format", &format, "batch",
                    &command, "builds", &builds, "work_units", &digest, "shard", &shard, "shards",
                    &shards, "jobs", &jobs, "sitting", &sitting, "notes", &notes) ||
        format != 1)
        return false;
    reading->record->heading = (Heading){words_of_json(arena, command),
                                         words_of_json(arena, builds),
                                         text_copy(arena, digest),
                                         shard,
                                         shards,
                                         jobs,
                                         sitting,
                                         words_of_json(arena, notes),
                                         parts_of_json(arena, json_at(entry, "common"))};
    return sitting > 0 && shards >= 0 && shards <= MOST_SHARDS && shard >= !!shards &&
           shard <= shards;
}

static bool read_entry(void *context, json_t *entry)
{
    const Reading *reading = context;
    return (reading->record->heading.sitting ? read_job : read_heading)(reading, entry);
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

bool record_read(Arena *arena, const char *directory, Record *record, Error *error)
{
    const char *path = path_join(arena, directory, JOURNAL_FILE);
    *record = (Record){0};
    if (!journal_visit(path, "a batch of this boinc-replay", read_entry,
                       &(Reading){arena, directory, record}, error))
        return false;
    jobs_sort(&record->jobs);
    FOR_EACH (job, record->jobs)
        if (job != record->jobs.items && job_order(job - 1, job) == 0)
            return FAIL(error, CAUSE_BAD_INPUT, "%s lists %s twice", path, job->work_unit);
    return true;
}

const Job *record_find(const Record *record, const Job *job)
{
    return record->jobs.count
               ? bsearch(job, record->jobs.items, record->jobs.count, sizeof(Job), job_order)
               : NULL;
}

bool record_begin(const Batch *batch, const Heading *heading, Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_JSON json_t *first = json_pack(
        "{s:i s:o s:o s:s s:I s:I s:I s:I s:o s:o}", "format", 1, "batch",
        json_words(heading->command), "builds", json_words(heading->builds), "work_units",
        heading->digest, "shard", (json_int_t)heading->shard, "shards", (json_int_t)heading->shards,
        "jobs", (json_int_t)heading->jobs, "sitting", (json_int_t)heading->sitting, "notes",
        json_words(heading->notes), "common", parts_json(heading->parts));
    SCOPED_OUTPUT(output);
    if (!output_begin(&scratch, path_join(&scratch, batch->directory, JOURNAL_FILE), &output,
                      error))
        return false;
    json_write_line(output.file, first);
    FOR_EACH (job, batch->jobs) {
        AUTO_JSON json_t *entry = job->done ? entry_of(batch, job) : NULL;
        if (entry)
            json_write_line(output.file, entry);
    }
    return output_commit(&output, error);
}

bool record_add(const Batch *batch, const Job *job, Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_JSON json_t *entry = entry_of(batch, job);
    return journal_append(path_join(&scratch, batch->directory, JOURNAL_FILE), entry, error);
}
