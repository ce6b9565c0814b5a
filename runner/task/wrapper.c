#include "task/wrapper.h"

#include "base/file.h"
#include "base/mapped.h"
#include "base/path.h"
#include "task/slot_files.h"

bool is_stock_wrapper(const char *program)
{
    enum { LARGEST_WRAPPER_BYTES = 32 << 20 };
    if (file_stamp(program).size > LARGEST_WRAPPER_BYTES)
        return false;
    AUTO_UNMAP MappedFile file = file_map(program);
    return mapped_holds_any(file, "wrapper: running %s (%s)");
}

bool may_be_wrapper(const char *program)
{
    return matches_any("wrapper|wrapper.exe|wrapper_2[0-9][0-9][0-9][0-9]*", path_name(program)) ||
           is_stock_wrapper(program);
}

TaskFile *task_job_file(const Task *task)
{
    TaskFile *file = task_find_file(task, ROLE_APP, WRAPPER_JOB_FILE);
    return file ? file : task_find_file(task, ROLE_INPUT, WRAPPER_JOB_FILE);
}

/* With --app, the user may run a child in the wrapper's place. */
static bool is_child_of(const WrapperJob *job, const Task *task, const TaskFile *program)
{
    FOR_EACH (child, job->children) {
        const TaskFile *file = task_find_file(task, ROLE_APP, child->application);
        if (text_equal(path_name(child->application), path_name(program->source)) ||
            (file && same_file(file->source, program->source)))
            return true;
    }
    return false;
}

void task_read_job(Arena *arena, Task *task)
{
    const TaskFile *file = task_job_file(task), *program = task_program(task);
    task->job = NULL;
    if (!file || !program || !is_file(file->source))
        return;
    if (file_stamp(file->source).size > LARGEST_JOB_BYTES) {
        if (is_stock_wrapper(program->source))
            words_add_once(arena, &task->warnings,
                           "job.xml is above the limit of 1 MB, so what it names is not known");
        return;
    }
    WrapperJob job = job_parse(arena, file_head(arena, file->source, LARGEST_JOB_BYTES));
    /* Any app may have an input of this name, so a file that names no child proves nothing. */
    if ((job.children.count && !is_child_of(&job, task, program)) ||
        is_stock_wrapper(program->source))
        task->job = ARENA_COPY(arena, job);
}

bool task_is_wrapped(const Task *task)
{
    const TaskFile *program = task_program(task);
    return task->job || task->version.is_wrapper || (program && is_stock_wrapper(program->source));
}
