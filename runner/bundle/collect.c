#include "bundle/collect.h"

#include "base/clock.h"
#include "base/destination.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "bundle/place.h"
#include "slot/slot.h"
#include "task/adjust.h"
#include "task/catalog.h"
#include "task/data_directory.h"
#include "task/slot_source.h"

/* An app sleeps for 2 s between its last write and its exit. If we look at its outputs more often
 * than that, we see their final version before the client can delete them. */
static const double poll_seconds = 0.2, longest_safe_gap = 1.5;

/* Thousands of tasks may be waiting for their upload, but a process may open only 1,024 files. */
enum { MOST_HELD_OUTPUTS = 500 };

/* The client may upload and delete a result within a second, but an open file stays readable. */
typedef struct {
    const char *name;
    int descriptor;
} HeldOutput;

typedef struct {
    bool saved, has_results, has_failure, may_yet_succeed, name_is_shared;
    const char *last_problem;
    LIST(HeldOutput) held;
    double held_at;
} TrackedTask;

typedef LIST(TrackedTask *) TrackedTasks;

typedef struct {
    const Collection *collection;
    Arena *arena;
    CaptureOptions options;
    Profiles profiles;
    UnitFolder out;
    Index by_name; /* This finds each of `tracked` by project directory and name. */
    TrackedTasks tracked;
    double held_at;
    Arena state_arena;
    Catalog catalog;
    /* This has one item for each of the catalog's tasks, in the same order. */
    TrackedTasks current;
} Collector;

static void close_held_outputs(TrackedTask *tracked)
{
    FOR_EACH (output, tracked->held)
        close_descriptor(&output->descriptor);
}

/* The key includes the project, because a task's name is unique only within its project. */
static TrackedTask *find_tracked_task(Collector *collector, const Task *task)
{
    SCOPED_ARENA(scratch);
    Arena *arena = collector->arena;
    const char *key = path_join(&scratch, task->project.directory, task->name);
    TrackedTask *tracked = (TrackedTask *)index_find(&collector->by_name, key);
    if (tracked)
        return tracked;
    tracked = *LIST_ADD(arena, &collector->tracked) = arena_alloc(arena, sizeof *tracked);
    index_add(arena, &collector->by_name, text_copy(arena, key), tracked);
    return tracked;
}

static void find_shared_names(Collector *collector)
{
    SCOPED_ARENA(scratch);
    Index first_of_name = {0};
    for (size_t i = 0; i < collector->current.count; i++) {
        const char *name = collector->catalog.tasks.items[i].name;
        TrackedTask *tracked = collector->current.items[i],
                    *first = (TrackedTask *)index_find(&first_of_name, name);
        if (first && first != tracked)
            first->name_is_shared = tracked->name_is_shared = true;
        index_add(&scratch, &first_of_name, name, tracked);
    }
}

static HeldOutput *held_output(Collector *collector, TrackedTask *tracked, const char *name)
{
    FOR_EACH (output, tracked->held)
        if (text_equal(output->name, name))
            return output;
    HeldOutput *output = LIST_ADD(collector->arena, &tracked->held);
    *output = (HeldOutput){text_copy(collector->arena, name), -1};
    return output;
}

/* Opens the task's outputs. After a long gap the files that we hold are closed first, since the app
 * may have replaced them with the real result, and the client may have deleted that. */
static void hold_outputs(Collector *collector, const Task *task, TrackedTask *tracked)
{
    SCOPED_ARENA(scratch);
    if (monotonic_seconds() - tracked->held_at > longest_safe_gap)
        close_held_outputs(tracked);
    tracked->held_at = monotonic_seconds();
    FOR_EACH (file, task->files) {
        if (file->role != ROLE_OUTPUT)
            continue;
        int descriptor = open_regular(file->source);
        if (descriptor < 0 && is_copied_into_slot(task, file) &&
            slot_is_of_task(task, task->checkpoint.directory))
            descriptor = open_regular(path_join(&scratch, task->checkpoint.directory,
                                                slot_entry_name(&scratch, task, file)));
        if (descriptor < 0)
            continue;
        HeldOutput *output = held_output(collector, tracked, file->name);
        close_descriptor(&output->descriptor);
        output->descriptor = descriptor;
    }
}

static Task with_held_outputs(Arena *scratch, Collector *collector, const Task *original,
                              TrackedTask *tracked)
{
    Task task = task_copy(scratch, original);
    task.profile = profile_of_task(&collector->profiles, &task);
    FOR_EACH (file, task.files)
        FOR_EACH (output, tracked->held)
            if (file->role == ROLE_OUTPUT && output->descriptor >= 0 &&
                text_equal(output->name, file->name) && task_has_succeeded(&task))
                file->source = text_format(scratch, "/proc/self/fd/%d", output->descriptor);
    return task;
}

static bool has_failed(const Task *task)
{
    return task->state == STATE_COMPUTE_ERROR;
}

/* The task was saved before it failed. That copy may be in use, so it stays as it is. */
static bool save_failure_beside(Arena *scratch, const Collector *collector, const Task *task,
                                const char *saved, Captured *captured, Error *error)
{
    const char *ending = collector->out.as_archives ? ".tar.gz" : "";
    const char *path =
        text_format(scratch, "%.*s@failed%s", (int)(strlen(saved) - strlen(ending)), saved, ending);
    return path_exists(path) ||
           (task_validate(task, error) &&
            capture(scratch, task, &collector->options, path, captured, error));
}

/* The output folder is read again each time, since the user may have changed it. */
static bool save_at_its_place(Arena *scratch, const Collector *collector, const Task *task,
                              const TrackedTask *tracked, Captured *captured, Error *error)
{
    Place place;
    bool has_succeeded = task_has_succeeded(task);
    if (!place_of_task(scratch, &collector->out, task, tracked->name_is_shared,
                       has_succeeded || has_failed(task), &place, error))
        return false;
    if (!place.is_saved)
        return task_validate(task, error) &&
               capture(scratch, task, &collector->options, place.path, captured, error);
    if (has_failed(task) && !place.has_failure)
        return save_failure_beside(scratch, collector, task, place.path, captured, error);
    if (!has_succeeded || place.has_results)
        return true;
    captured->path = place.path;
    return capture_results(scratch, task, &collector->options, captured, error);
}

/* Returns false only for a failure that would hit every other task too. */
static bool save(Collector *collector, const Task *original, TrackedTask *tracked, Error *error)
{
    SCOPED_ARENA(scratch);
    Task task = with_held_outputs(&scratch, collector, original, tracked);
    Captured captured = {.name = task.name};
    bool done = check_interrupt(error) &&
                save_at_its_place(&scratch, collector, &task, tracked, &captured, error);
    if (!done && (error->cause == CAUSE_INTERRUPTED || error->cause == CAUSE_SYSTEM_ERROR))
        return false;
    tracked->saved |= done;
    tracked->has_results = tracked->saved && task_has_succeeded(&task);
    tracked->has_failure = done && has_failed(&task);
    if (tracked->has_results)
        close_held_outputs(tracked);
    if (done ? !captured.path : text_equal(tracked->last_problem, error->text))
        return true;
    if (!done)
        tracked->last_problem = captured.problem = text_copy(collector->arena, error->text);
    collector->collection->announce(collector->collection->context, &captured);
    return true;
}

static bool needs_saving(const Collector *collector, const Task *task, const TrackedTask *tracked)
{
    const Collection *collection = collector->collection;
    bool downloading = task->state < STATE_RUNNABLE;
    if (tracked->has_results || (collection->keeps_watching && downloading) ||
        (collection->app_name && !task_is_of_app(&collector->profiles, task, collection->app_name)))
        return false;
    return !tracked->saved || task_has_succeeded(task) ||
           (has_failed(task) && !tracked->has_failure);
}

/* The outputs of a running task are held whatever the limit, since they may be finished, uploaded
 * and deleted between two readings of the state file. */
static void hold_all_outputs(Collector *collector)
{
    size_t held = 0;
    collector->held_at = monotonic_seconds();
    for (size_t i = 0; collector->collection->keeps_watching && i < collector->current.count; i++) {
        const Task *task = &collector->catalog.tasks.items[i];
        TrackedTask *tracked = collector->current.items[i];
        if (tracked->has_results || !tracked->may_yet_succeed)
            continue;
        if (*task->checkpoint.directory || tracked->held.count ||
            (task_has_succeeded(task) && held < MOST_HELD_OUTPUTS))
            hold_outputs(collector, task, tracked);
        held += tracked->held.count;
    }
}

static bool read_state(Collector *collector, Error *error)
{
    Arena fresh = {0};
    Catalog catalog;
    if (!catalog_load(&fresh, collector->collection->data_directory, &catalog, error)) {
        arena_release(&fresh);
        return false;
    }
    CLEANUP(arena_release) Arena stale = collector->state_arena;
    TrackedTasks before = collector->current;
    FOR_EACH (tracked, before)
        (*tracked)->may_yet_succeed = false;
    collector->state_arena = fresh;
    collector->catalog = catalog;
    collector->current = (TrackedTasks){0};
    FOR_EACH (task, catalog.tasks) {
        TrackedTask *tracked = *LIST_ADD(&collector->state_arena, &collector->current) =
            find_tracked_task(collector, task);
        tracked->may_yet_succeed = task->state <= STATE_RUNNABLE || task_has_succeeded(task);
    }
    find_shared_names(collector);
    FOR_EACH (tracked, before)
        if (!(*tracked)->may_yet_succeed)
            close_held_outputs(*tracked);
    return true;
}

static bool save_new_work(Collector *collector, Error *error)
{
    hold_all_outputs(collector);
    for (size_t i = 0; i < collector->current.count; i++) {
        const Task *task = &collector->catalog.tasks.items[i];
        if (!needs_saving(collector, task, collector->current.items[i]))
            continue;
        if (monotonic_seconds() - collector->held_at > poll_seconds)
            hold_all_outputs(collector);
        if (!save(collector, task, collector->current.items[i], error))
            return false;
    }
    return true;
}

/* If the state file cannot be read, the client is probably writing it, so it is tried again. */
static bool keep_watching(Collector *collector, FileStamp seen, const char *state_file,
                          Error *error)
{
    for (Error ignored; check_interrupt(error); sleep_seconds(poll_seconds)) {
        FileStamp now = file_stamp(state_file);
        hold_all_outputs(collector);
        if (same_stamp(now, seen) || !read_state(collector, &ignored))
            continue;
        seen = now;
        if (!save_new_work(collector, error))
            break;
    }
    return error->cause == CAUSE_INTERRUPTED;
}

bool collect_tasks(const Collection *collection, Error *error)
{
    SCOPED_ARENA(arena);
    Collector collector = {.collection = collection,
                           .arena = &arena,
                           .options = collection->options,
                           .out = {collection->out, collection->as_archives}};
    const char *state_file = file_of_latest_state(&arena, collection->data_directory);
    FileStamp seen = file_stamp(state_file);
    AUTO_REMOVE const char *work = NULL;
    const char *out = NULL;
    bool done =
        profiles_load(&arena, &collector.profiles, error) && read_state(&collector, error) &&
        destination_folder(&arena, "--out", collection->out, &out, error) &&
        check_outside_work_unit(path_join(&arena, out, "unit"), error) &&
        make_directories(out, 0777, error) && make_temporary_directory(&arena, out, &work, error);
    collector.options.series = &(CaptureSeries){.arena = &arena, .work = work};
    done = done && save_new_work(&collector, error) &&
           (!collection->keeps_watching || keep_watching(&collector, seen, state_file, error));
    FOR_EACH (tracked, collector.tracked)
        close_held_outputs(*tracked);
    arena_release(&collector.state_arena);
    return done;
}
