#include "bundle/expected.h"

#include "archive/archive.h"
#include "archive/checksums.h"
#include "base/copy.h"
#include "base/destination.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "bundle/saved.h"
#include "compare/results.h"

Results results_in(Arena *arena, const Task *task, const char *folder)
{
    Results results = {0};
    FOR_EACH (name, result_names(arena, task))
        if (is_file(path_join(arena, folder, *name)))
            *LIST_ADD(arena, &results) = (Result){*name, path_join(arena, folder, *name), NULL};
    return results;
}

/* Tells whether the scrubbed result still matches the original under the task's rule. A validator
 * is not asked, since saving a task must run nothing. */
static bool still_matches(Rules rules, const char *name, const char *before, const char *after)
{
    SCOPED_ARENA(scratch);
    const Rule *rule = rule_for(rules, name);
    if (!rule || *rule->command || !path_exists(before))
        return false;
    Comparison comparison = compare_files(&scratch, rule, name, before, after);
    return comparison_matches(&comparison) == YES;
}

static bool scrub_result(const char *folder, const char *name, const ResultScrubbing *scrubbing,
                         Error *error)
{
    static const char
        harmless[] =
            "private text was replaced in the expected result {}, in a part that is not compared",
        harmful[] = "private text was replaced in the expected result {}, so a replay may differ "
                    "from it; `batch --bless` would then take the replay's result";
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, folder, name),
               *before = path_join(&scratch, folder, unique_name(&scratch));
    bool changed = false;
    make_hard_link(path, before);
    bool done = scrub_file(scrubbing->scrubber, scrubbing->treatment, path, name, &changed, error);
    if (done && changed && !scrubbing->treatment->warning)
        scrubber_note(scrubbing->scrubber,
                      still_matches(scrubbing->rules, name, before, path) ? harmless : harmful,
                      name);
    remove_file(before);
    return done;
}

bool results_scrub(const char *folder, Results results, const ResultScrubbing *scrubbing,
                   Error *error)
{
    FOR_EACH (result, results)
        if (!scrub_result(folder, result->name, scrubbing, error))
            return false;
    return checksums_write(folder, error);
}

bool results_write(const char *folder, Results results, const ResultScrubbing *scrubbing,
                   Error *error)
{
    SCOPED_ARENA(scratch);
    if (!make_directories(folder, 0777, error))
        return false;
    FOR_EACH (result, results) {
        const char *to = path_join(&scratch, folder, result->name);
        if (!make_parent_directories(to, 0777, error) ||
            !(result->path ? file_copy(result->path, to, 0644, error)
                           : file_write(to, result->text, 0666, error)))
            return false;
    }
    if (!scrubbing)
        return checksums_write(folder, error);
    do {
        if (!results_scrub(folder, results, scrubbing, error))
            return false;
    } while (scrubber_must_repeat(scrubbing->scrubber));
    return true;
}

/* NFS cannot exchange two folders, so there the old one is first moved aside. */
static bool replace_in_folder(const char *work, const char *folder, Results results,
                              const ResultScrubbing *scrubbing, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *fresh = path_join(&scratch, work, "new"), *old = path_join(&scratch, work, "old");
    const char *target = path_join(&scratch, folder, EXPECTED_FOLDER);
    if (!results_write(fresh, results, scrubbing, error) || !sync_tree(fresh, error))
        return false;
    Error ignored;
    if (move_path(fresh, target, MOVE_EXCHANGING, &ignored))
        return true;
    move_path(target, old, MOVE_TO_NEW_NAME, &ignored);
    if (move_path(fresh, target, MOVE_TO_NEW_NAME, error))
        return true;
    move_path(old, target, MOVE_TO_NEW_NAME, &ignored);
    return false;
}

bool expected_store(const char *work, const char *path, Results results,
                    const ResultScrubbing *scrubbing, Error *error)
{
    SCOPED_ARENA(scratch);
    if (!destination_folder(&scratch, "the work unit", path, &path, error))
        return false;

    AUTO_REMOVE const char *own = NULL;
    if (!make_temporary_directory(&scratch, work, &own, error))
        return false;
    if (is_directory(path))
        return replace_in_folder(own, path, results, scrubbing, error);
    const char *inside = path_join(&scratch, own, "inside"),
               *packed = path_join(&scratch, own, "packed");
    return archive_unpack(path, inside, error) &&
           replace_in_folder(own, work_unit_inside(&scratch, inside), results, scrubbing, error) &&
           archive_pack(inside, packing_of(path) == PACKED_ZIP ? ".zip" : path, packed, error) &&
           sync_tree(packed, error) && move_path(packed, path, MOVE_REPLACING, error);
}
