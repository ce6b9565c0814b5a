#include "task/container.h"

#include "base/mapped.h"
#include "inspect/binary.h"

/* Each of these wrappers names its container or VM after the task. It takes over one that already
 * has that name, destroys it at the end, and reports success. */
typedef struct {
    const char *kind, *resource;
    const char *plan_classes, *programs; /* These are shell patterns, in lower case. */
    const char *marker_texts;            /* A wrapper that was renamed still holds these texts. */
} Wrapper;

static const Wrapper wrappers[] = {
    {"Docker", "container", "*docker*|*podman*", "*docker_wrapper*",
     "docker_wrapper config:|docker_wrapper %d starting"},
    {"VirtualBox", "virtual machine", "*vbox*", "*vboxwrapper*",
     "vbox_job.xml|vbox_checkpoint.xml|vboxwrapper version %d"},
};

static bool is_wrapper_file(const Wrapper *wrapper, const TaskFile *file)
{
    SCOPED_ARENA(scratch);
    if (file->is_unlisted || (file->role != ROLE_APP && !file->executable) ||
        !is_program(file->source))
        return false;
    AUTO_UNMAP MappedFile program = file_map(file->source);
    return matches_any(wrapper->programs, text_lower(&scratch, file->name)) ||
           matches_any(wrapper->programs, text_lower(&scratch, file->open_name)) ||
           mapped_holds_any(program, wrapper->marker_texts);
}

/* Returns what shows that the task uses this wrapper, or NULL if nothing does. */
static const char *evidence_of(Arena *arena, const Wrapper *wrapper, const Task *task)
{
    const char *plan_class = task->version.usage.plan_class;
    if (matches_any(wrapper->plan_classes, text_lower(arena, plan_class)))
        return text_format(arena, "its plan class is %s", plan_class);
    FOR_EACH (file, task->files)
        if (is_wrapper_file(wrapper, file))
            return text_format(arena, "%s is BOINC's wrapper for those", file->name);
    return NULL;
}

bool task_check_not_contained(const Task *task, Error *error)
{
    SCOPED_ARENA(scratch);
    FOR_EACH_ROW (wrapper, wrappers) {
        const char *evidence = evidence_of(&scratch, wrapper, task);
        if (evidence)
            return FAIL(error, CAUSE_CANNOT_START,
                        "task %s is refused: it is a %s task (%s). Its wrapper would take over the "
                        "live client's %s of the same name and destroy it. `capture` can still "
                        "save the task",
                        task->name, wrapper->kind, evidence, wrapper->resource);
    }
    return true;
}
