#include "task/sporadic.h"

#include "base/mapped.h"
#include "task/arguments.h"
#include "task/container.h"
#include "task/profile.h"
#include "task/wrapper.h"
#include "xml/tree.h"

/* A file that cannot be read says nothing. The app may still say so itself. */
static bool file_says_so(Arena *scratch, const char *path, const char *app_name)
{
    AUTO_UNMAP MappedFile file = file_map(path);
    const XmlNode *root =
        mapped_holds_any(file, "<sporadic") ? xml_read(scratch, path, IGNORED_ERROR) : NULL;
    FOR_EACH_CHILD (app, root)
        if (xml_is(app, "app") && text_equal(xml_text(scratch, app, "name"), app_name))
            return xml_child(app, "sporadic") &&
                   !text_equal(xml_text(scratch, app, "sporadic"), "0");
    return false;
}

static bool project_says_so(Arena *scratch, const Task *task)
{
    const char *data = task->data_directory, *project = task->project.directory;
    if (!*data)
        return false;
    FOR_EACH (path, WORDS(scratch, text_format(scratch, "%s/sched_reply_%s.xml", data, project),
                          text_format(scratch, "%s/projects/%s/app_info.xml", data, project)))
        if (file_says_so(scratch, *path, task->version.app_name))
            return true;
    return false;
}

bool task_is_said_to_be_sporadic(const Task *task)
{
    SCOPED_ARENA(scratch);
    return task->version.is_sporadic || (task->profile && task->profile->sporadic) ||
           (words_contain(task_argv(&scratch, task), "--sporadic") &&
            (runs_docker_wrapper(task) || task_is_wrapped(task))) ||
           project_says_so(&scratch, task);
}
