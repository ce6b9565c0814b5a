#include "experiment/directory_kind.h"

#include "base/file.h"
#include "base/path.h"
#include "experiment/journal.h"
#include "replay/run_directory.h"

#include <string.h>

static bool is_first_release_bisect(const char *path)
{
    AUTO_JSON json_t *header = journal_header(path);
    const json_t *command = json_at(header, "bisect");
    const char *last = json_string_value(json_array_get(command, json_array_size(command) - 1));
    return !directory_is_marked(path) && json_number_at(header, "format") == 1 && last &&
           matches_any("range *..*", last);
}

bool is_batch_header(json_t *header)
{
    return json_unpack_ex(header, NULL, JSON_VALIDATE_ONLY,
                          "{s:i s:[] s:[] s:s s:i s:i s:i s:i s:[]}", "format", "batch", "builds",
                          "work_units", "shard", "shards", "jobs", "sitting", "notes") == 0 &&
           json_number_at(header, "format") == 1;
}

/* The first release kept a second batch out by a lock on the file ".lock". */
static bool is_first_release_batch(const char *path)
{
    SCOPED_ARENA(scratch);
    AUTO_JSON json_t *header = journal_header(path);
    return !directory_is_marked(path) && is_batch_header(header) &&
           !file_is_locked(path_join(&scratch, path, ".lock"));
}

static bool is_first_release_slurm(const char *path)
{
    SCOPED_ARENA(scratch);
    const char *script = path_join(&scratch, path, SLURM_SCRIPT);
    const char *text = is_symbolic_link(script) ? "" : file_head(&scratch, script, 4 << 20);
    const char *shard_option = strstr(text, " --shard \"$SLURM_ARRAY_TASK_ID/");
    /* The script names its own directory. That tells it from a copy in a folder of the user's. */
    return !directory_is_marked(path) && starts_with(text, SLURM_SCRIPT_START) && shard_option &&
           (strstr(shard_option, path_join(&scratch, path, "shard-")) ||
            is_first_release_batch(path_join(&scratch, path, "shard-1")));
}

const DirectoryKind batch_kind = {"batch", true, is_first_release_batch};
const DirectoryKind bisect_kind = {"bisect", true, is_first_release_bisect};
const DirectoryKind slurm_kind = {"Slurm batch", true, is_first_release_slurm};
const DirectoryKind explain_kind = {.name = "explain", .resumable = true};
const DirectoryKind stress_kind = {.name = "stress", .resumable = true};
const DirectoryKind tune_kind = {.name = "tune", .resumable = true};
const DirectoryKind merge_kind = {.name = "merge"};

bool directory_is_of_kind(const char *path, const DirectoryKind *kind)
{
    return directory_has_mark(path, kind) ||
           (kind->is_of_first_release && kind->is_of_first_release(path));
}

static bool is_first_release_run(const char *path)
{
    SCOPED_ARENA(scratch);
    AUTO_JSON json_t *record =
        json_loads(file_head(&scratch, path_join(&scratch, path, "run.json"), 4 << 20), 0, NULL);
    return json_is_array(json_at(record, "there_before")) &&
           is_directory(path_join(&scratch, path, "data/slots"));
}

bool directory_is_our_output(const char *path)
{
    const DirectoryKind *const kinds[] = {&batch_kind, &bisect_kind, &explain_kind, &merge_kind,
                                          &slurm_kind, &stress_kind, &tune_kind};
    FOR_EACH_ROW (kind, kinds)
        if (directory_is_of_kind(path, *kind))
            return true;
    return run_directory_is_ours(path) || is_first_release_run(path);
}

bool refuse_symbolic_link(const char *path, Error *error)
{
    return !is_symbolic_link(path) ||
           FAIL(error, CAUSE_BAD_INPUT,
                "%s is refused: it is a symbolic link, and nothing is written through one", path);
}
