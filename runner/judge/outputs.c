/* Are the results there, from this run, and whole? */
#include "archive/archive.h"
#include "base/lines.h"
#include "base/path.h"
#include "judge/hearing.h"
#include "task/profile.h"
#include "task/slot_files.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    char text[256];
} LastLine;

static void keep_last_line(void *context, const char *line)
{
    LastLine *last = context;
    if (line[strspn(line, " \t")])
        snprintf(last->text, sizeof last->text, "%s", line);
}

/* Gives NULL, or what shows that the file is not whole. */
static const char *incompleteness(const Hearing *hearing, const TaskFile *file, const char *path)
{
    Arena *arena = hearing->arena;
    const ProfileOutput *rules = profile_output(hearing->slot->task->profile, logical_name(file));
    const char *marker = rules ? rules->last_line : NULL;
    if (rules && rules->not_empty && !file_stamp(path).size)
        return "it is empty";
    if (!marker && packing_of(path) != PACKED_GZIP)
        return NULL;
    LastLine last = {""};
    if (!for_each_line(path, 0, keep_last_line, &last))
        return "it cannot be read or unpacked to its end";
    return marker && !text_equal(text_trim(arena, last.text), marker)
               ? text_format(arena, "it does not end with %s", marker)
               : NULL;
}

static bool is_fresh(const Hearing *hearing, const TaskFile *file)
{
    FileStamp now = file_stamp(slot_output_path(hearing->arena, hearing->slot, file));
    FileStamp before = slot_baseline(hearing->slot, logical_name(file));
    return now.inode && (now.size != before.size || now.modified_ns != before.modified_ns);
}

static void check_absent_output(Hearing *hearing, const char *check, const TaskFile *file)
{
    Arena *arena = hearing->arena;
    const char *entry =
        slot_path(arena, hearing->slot, slot_entry_name(arena, hearing->slot->task, file));
    if (!file->optional)
        add_check(hearing, check, CAUSE_MISSING_OUTPUT, "the output %s was not written%s",
                  logical_name(file),
                  is_file(entry) && !link_target(arena, entry)
                      ? ": the app wrote over its link in the slot, where the client does not look"
                      : "");
}

static void check_output(Hearing *hearing, const TaskFile *file, bool may_be_old)
{
    const char *name = logical_name(file), *check = text_format(hearing->arena, "output:%s", name);
    const char *path = slot_output_path(hearing->arena, hearing->slot, file), *problem;
    double size = (double)file_stamp(path).size;
    if (!is_file(path))
        check_absent_output(hearing, check, file);
    else if (!may_be_old && !is_fresh(hearing, file))
        add_check(hearing, check, CAUSE_STALE_OUTPUT,
                  "the output %s was there before the run, which did not touch it", name);
    else if (size > file->max_nbytes)
        add_check(hearing, check, CAUSE_OUTPUT_TOO_LARGE,
                  "the output %s has %.0f bytes, and its max_nbytes is %.0f", name, size,
                  file->max_nbytes);
    else if ((problem = incompleteness(hearing, file, path)))
        add_check(hearing, check, CAUSE_INCOMPLETE_OUTPUT, "the output %s is incomplete: %s", name,
                  problem);
    else
        add_check(hearing, check, CAUSE_OK, "%s has %.0f bytes", name, size);
    if (is_file(path) && size == 0)
        add_warning(hearing, "the output %s is empty", name);
}

static void check_tagged_results(Hearing *hearing, const char *tag)
{
    const AppLog *log = &hearing->log;
    size_t expected = log->results_expected ? log->results_expected : 1;
    size_t found = log->results + log->earlier_results;
    if (!log->results)
        add_check(hearing, "output:" STDERR_FILE, CAUSE_MISSING_OUTPUT,
                  "this run wrote no <%s> number to stderr.txt, where this app's result goes", tag);
    else
        add_check(hearing, "output:" STDERR_FILE,
                  found < expected ? CAUSE_INCOMPLETE_OUTPUT : CAUSE_OK,
                  "stderr.txt holds %zu of %zu <%s> results", found, expected, tag);
}

/* The client looks only every few minutes, so it might or might not have noticed. */
static void warn_of_disk_use(Hearing *hearing)
{
    Arena *arena = hearing->arena;
    const Slot *slot = hearing->slot;
    double bytes = 0, bound = slot->task->workunit.disk_bound;
    Words names = tree_names(arena, slot->directory);
    FOR_EACH (name, names)
        if (!is_symbolic_link(slot_path(arena, slot, *name)))
            bytes += (double)file_stamp(slot_path(arena, slot, *name)).size;
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_OUTPUT)
            bytes += (double)file_stamp(path_join(arena, slot->project_directory, file->name)).size;
    if (bound > 0 && bytes > bound)
        add_warning(hearing,
                    "the task uses %.0f bytes of disk, and the client aborts it above %.0f", bytes,
                    bound);
}

void check_outputs(Hearing *hearing)
{
    const Task *task = hearing->slot->task;
    size_t checks_before = hearing->verdict.checks.count;
    /* A resumed task may have completed some of its outputs before the checkpoint, but not all. */
    bool may_be_old = false;
    FOR_EACH (file, task->files)
        may_be_old |= task->resume && file->role == ROLE_OUTPUT && is_fresh(hearing, file);
    FOR_EACH (file, task->files)
        if (file->role == ROLE_OUTPUT)
            check_output(hearing, file, may_be_old);
    if (task->profile && task->profile->result_tag)
        check_tagged_results(hearing, task->profile->result_tag);
    if (hearing->verdict.checks.count == checks_before)
        add_warning(hearing,
                    "no result was checked, as the task requires none; --output NAME adds one");
    warn_of_disk_use(hearing);
}
