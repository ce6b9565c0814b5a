/* Checks that the results are there, that this run wrote them, and that they are whole. */
#include "archive/archive.h"
#include "base/lines.h"
#include "base/path.h"
#include "judge/assessment.h"
#include "task/profile.h"
#include "task/slot_files.h"

#include <stdio.h>
#include <string.h>

/* Says what shows that the file is not whole, or gives NULL if nothing does. */
static const char *incompleteness(const Assessment *assessment, const TaskFile *file,
                                  const char *path)
{
    Arena *arena = assessment->arena;
    const ProfileOutput *rules =
        profile_output(assessment->slot->task->profile, logical_name(file));
    const char *marker = rules ? rules->last_line : NULL;
    const char *pattern = rules ? rules->last_line_pattern : NULL;
    if (rules && rules->not_empty && !file_stamp(path).size)
        return "it is empty";
    if (!marker && !pattern && packing_of(path) != PACKED_GZIP)
        return NULL;
    char last[256] = "";
    SCOPED_LINES(lines, path, 0);
    FOR_EACH_LINE (line, lines)
        if (line[strspn(line, " \t")])
            snprintf(last, sizeof last, "%s", line);
    if (!lines.reached_end)
        return "it cannot be read or unpacked to its end";
    if (pattern && !matches_any(pattern, text_trim(arena, last)))
        return text_format(arena, "its last line, \"%s\", is not how this app ends a result", last);
    return marker && !text_equal(text_trim(arena, last), marker)
               ? text_format(arena, "it does not end with %s", marker)
               : NULL;
}

static bool is_fresh(const Assessment *assessment, const TaskFile *file)
{
    FileStamp now = file_stamp(slot_output_path(assessment->arena, assessment->slot, file));
    FileStamp before = slot_baseline(assessment->slot, logical_name(file));
    return now.inode && (now.size != before.size || now.modified_ns != before.modified_ns);
}

static const char *entry_of(const Assessment *assessment, const TaskFile *file)
{
    return slot_path(assessment->arena, assessment->slot,
                     slot_entry_name(assessment->arena, assessment->slot->task, file));
}

/* An app that appends to a link file leaves the link's line intact, so the whole text must
 * match. */
static bool link_was_written_to(const Assessment *assessment, const TaskFile *file)
{
    const char *entry = entry_of(assessment, file);
    return !is_copied_into_slot(assessment->slot->task, file) && !is_symbolic_link(entry) &&
           is_file(entry) &&
           !matches_any("<soft_link>*</soft_link>\n", file_head(assessment->arena, entry, 8192));
}

static void check_absent_output(Assessment *assessment, const char *check, const TaskFile *file)
{
    const char *why =
        link_was_written_to(assessment, file)
            ? ": the app wrote over its link in the slot, where the client does not look"
        : is_symbolic_link(slot_output_path(assessment->arena, assessment->slot, file))
            ? ": it is only a symbolic link that leads to no file on this host"
            : "";
    if (!file->optional)
        add_check(assessment, check, CAUSE_MISSING_OUTPUT, "the output %s was not written%s",
                  logical_name(file), *why ? why : quote_complaint(assessment));
    else if (*why)
        add_warning(assessment, "the optional output %s was not written%s", logical_name(file),
                    why);
}

static bool is_given_file(const Assessment *assessment, const char *path)
{
    const Slot *slot = assessment->slot;
    FOR_EACH (file, slot->task->files)
        if (file->role != ROLE_OUTPUT &&
            (same_file(path, entry_of(assessment, file)) ||
             same_file(path, path_join(assessment->arena, slot->project_directory, file->name))))
            return true;
    return slot->task->resume;
}

static bool links_to_older_file(const Assessment *assessment, const char *path)
{
    Arena *arena = assessment->arena;
    const char *real = path_real(arena, path);
    if (text_equal(real, path))
        return false;
    FileStamp launch = file_stamp(
        slot_path(arena, assessment->slot, assessment->slot->task->layout->last_given_file));
    return !path_is_below(real, path_real(arena, assessment->slot->data_directory)) ||
           is_client_file(path_name(real)) ||
           (file_stamp(real).modified_ns <= launch.modified_ns && is_given_file(assessment, real));
}

static void check_output(Assessment *assessment, const TaskFile *file, bool may_be_old)
{
    const char *name = logical_name(file),
               *check = text_format(assessment->arena, "output:%s", name);
    const char *path = slot_output_path(assessment->arena, assessment->slot, file), *problem;
    const Orphans *orphans = &assessment->observation->orphans;
    double size = (double)file_stamp(path).size;
    if (!is_file(path))
        check_absent_output(assessment, check, file);
    else if (links_to_older_file(assessment, path))
        add_check(assessment, check, CAUSE_MISSING_OUTPUT,
                  "the output %s is only a symbolic link to %s, which is no result of this run",
                  name, path_real(assessment->arena, path));
    else if (text_equal(name, orphans->output))
        add_check(
            assessment, check, CAUSE_INCOMPLETE_OUTPUT,
            "the output %s is incomplete: its writer (%s) outlived the app and had to be killed",
            name, orphans->writer);
    else if (!may_be_old && !is_fresh(assessment, file))
        add_check(assessment, check, CAUSE_STALE_OUTPUT,
                  "the output %s was there before the run, which did not touch it", name);
    else if (size > file->max_nbytes)
        add_check(assessment, check, CAUSE_OUTPUT_TOO_LARGE,
                  "the output %s has %.0f bytes, and its max_nbytes is %.0f", name, size,
                  file->max_nbytes);
    else if ((problem = incompleteness(assessment, file, path)))
        add_check(assessment, check, CAUSE_INCOMPLETE_OUTPUT, "the output %s is incomplete: %s",
                  name, problem);
    else
        add_check(assessment, check, CAUSE_OK, "%s has %.0f bytes", name, size);
    if (is_file(path) && size == 0)
        add_caveat(assessment, "the output %s is empty", name);
    if (link_was_written_to(assessment, file) && same_file(path, entry_of(assessment, file)))
        add_warning(assessment,
                    "the app wrote %s over its link file in the slot; the client would find no "
                    "result there unless the task has <copy_file/> for it",
                    name);
}

/* Where standard output is kept, it may be the result even though the task names no output. */
static void check_orphans(Assessment *assessment, bool has_results)
{
    const Orphans *orphans = &assessment->observation->orphans;
    const Protocol *protocol = assessment->protocol;
    if (orphans->busy && !orphans->writer && (has_results || protocol->stdout_file))
        add_unknown_check(assessment, "writers-done", true,
                          "a process (%s) outlived the app and was still active when it "
                          "had to be killed, so the result may not be whole; the app "
                          "must wait for its children, or end them",
                          orphans->busy);
    if (orphans->wrote_late && protocol->finish_file)
        add_warning(assessment,
                    "an output was written after the app had exited; the client would not "
                    "have waited for that");
}

static void check_tagged_results(Assessment *assessment, const char *tag)
{
    const AppLog *log = &assessment->log;
    size_t expected = log->results_expected ? log->results_expected : 1;
    size_t found = log->results + log->earlier_results;
    if (!log->results)
        add_check(assessment, "output:" STDERR_FILE, CAUSE_MISSING_OUTPUT,
                  "this run wrote no <%s> number to stderr.txt, where this app's result goes%s",
                  tag, quote_complaint(assessment));
    else
        add_check(assessment, "output:" STDERR_FILE,
                  found < expected ? CAUSE_INCOMPLETE_OUTPUT : CAUSE_OK,
                  "stderr.txt holds %zu of %zu <%s> results", found, expected, tag);
}

static bool task_has_results(const Task *task)
{
    FOR_EACH (file, task->files)
        if (file->role == ROLE_OUTPUT)
            return true;
    return *task->expected || (task->profile && task->profile->result_tag);
}

void check_outputs(Assessment *assessment)
{
    const Task *task = assessment->slot->task;
    size_t checks_before = assessment->verdict.checks.count;
    /* A resumed task may have completed some of its outputs before the checkpoint, but not all. */
    bool may_be_old = false;
    FOR_EACH (file, task->files)
        may_be_old |= task->resume && file->role == ROLE_OUTPUT && is_fresh(assessment, file);
    FOR_EACH (file, task->files)
        if (file->role == ROLE_OUTPUT && !file->uploaded)
            check_output(assessment, file, may_be_old);
    if (task->profile && task->profile->result_tag)
        check_tagged_results(assessment, task->profile->result_tag);
    if (assessment->verdict.checks.count == checks_before &&
        !assessment->protocol->checks_own_results)
        add_caveat(assessment,
                   "no result was checked, as the task requires none; --output NAME adds one");
    check_orphans(assessment, task_has_results(task));
}
