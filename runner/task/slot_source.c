#include "task/slot_source.h"

#include "base/access.h"
#include "base/path.h"
#include "inspect/binary.h"
#include "task/container.h"
#include "task/data_directory.h"
#include "task/preferences.h"
#include "task/records.h"
#include "task/secrets.h"
#include "task/slot_files.h"
#include "task/url.h"

#include <string.h>

static const Field init_data_fields[] = {
    {"result_name", FIELD_TEXT, offsetof(Task, name)},
    {"wu_name", FIELD_TEXT, offsetof(Task, workunit.name)},
    {"app_name", FIELD_TEXT, offsetof(Task, version.app_name)},
    {"app_version", FIELD_INTEGER, offsetof(Task, version.version_num)},
    {"plan_class", FIELD_TEXT, offsetof(Task, version.usage.plan_class)},
    {"gpu_type", FIELD_TEXT, offsetof(Task, version.usage.gpu_type)},
    {"gpu_usage", FIELD_REAL, offsetof(Task, version.usage.gpu_count)},
    {"ncpus", FIELD_REAL, offsetof(Task, version.usage.avg_ncpus)},
    {"computation_deadline", FIELD_REAL, offsetof(Task, report_deadline)},
    {"host_info", FIELD_RAW, offsetof(Task, client.host_info)},
    {"project_preferences", FIELD_RAW, offsetof(Task, project.preferences)},
    {0},
};

void task_use_slot_device(Arena *arena, const XmlNode *init_data, Task *task)
{
    long device;
    if (!task_uses_gpu(task) || task->version.usage.gpu_count > 1 ||
        !parse_integer(xml_text(arena, init_data, "gpu_device_num"), &device) || device < 0)
        return;
    task->devices = (Devices){0};
    *LIST_ADD(arena, &task->devices) = device;
    if (!parse_integer(xml_text(arena, init_data, "gpu_opencl_dev_index"), &task->opencl_index))
        task->opencl_index = device;
}

bool slot_is_of_task(const Task *task, const char *slot)
{
    SCOPED_ARENA(scratch);
    Error ignored; /* A saved copy of a slot has no init_data.xml. */
    const XmlNode *init_data =
        xml_read(&scratch, path_join(&scratch, slot, INIT_DATA_FILE), &ignored);
    const char *owner = xml_text(&scratch, init_data, "result_name");
    bool is_owner =
        !*owner || text_equal(owner, task->name) ||
        text_equal(without_private_prefix(owner), task->name) ||
        (task->client_values &&
         text_equal(name_without_secrets(&scratch, &task->client_values->privacy, owner),
                    task->name));
    /* A slot that we may not enter still counts, so that the user is later told about the
     * permissions and not that it is gone. */
    return (is_directory(slot) || !check_access(slot, &ignored)) && is_owner;
}

/* The fraction only informs the user, so a damaged one is no reason to refuse the task. */
void checkpoint_read_fraction(const XmlNode *active, Checkpoint *checkpoint)
{
    SCOPED_ARENA(scratch);
    double fraction;
    FOR_EACH (tag, WORDS(&scratch, "checkpoint_fraction_done", "fraction_done"))
        if (parse_real(xml_text(&scratch, active, *tag), &fraction) && fraction > 0 &&
            fraction <= 1)
            checkpoint->fraction_done = fraction;
}

void checkpoint_use(Arena *arena, Task *task, const char *slot)
{
    if (!slot_is_of_task(task, slot))
        return;
    task->checkpoint.directory = slot;
    Error ignored; /* If the file cannot be read, the times from the state file stay. */
    const XmlNode *saved = xml_read(arena, path_join(arena, slot, TASK_STATE_FILE), &ignored);
    Checkpoint later = task->checkpoint;
    checkpoint_read_fraction(saved, &later);
    if (!fields_read(arena, saved, checkpoint_fields, &later, &ignored))
        return;
    if (later.cpu_time > task->checkpoint.cpu_time)
        task->checkpoint = later;
    else if (task->checkpoint.fraction_done == 0)
        task->checkpoint.fraction_done = later.fraction_done;
}

static bool is_app_file(Arena *arena, const XmlNode *init_data, const char *name)
{
    FOR_EACH_CHILD (child, init_data)
        if (xml_is(child, "app_file") && text_equal(text_trim(arena, child->text), name))
            return true;
    return false;
}

/* Servers name outputs after their result. Anything else whose target is absent is a lost input. */
static FileRole role_of_link(Arena *arena, const XmlNode *init_data, const Task *task,
                             const char *name, const char *source)
{
    if (is_app_file(arena, init_data, name))
        return ROLE_APP;
    if (starts_with(name, text_format(arena, "%s_", task->name)))
        return ROLE_OUTPUT;
    /* Before version 7.6, init_data.xml did not list the app's files. */
    return !xml_child(init_data, "app_file") && is_program(source) ? ROLE_APP : ROLE_INPUT;
}

static void add_linked_files(Arena *arena, const XmlNode *init_data, const char *slot, Task *task)
{
    static const char projects[] = "../../projects/";
    Words entries = tree_names(arena, slot), unexplained = {0};
    FOR_EACH (entry, entries) {
        const char *target = link_target(arena, path_join(arena, slot, *entry));
        if (!target || !starts_with(target, projects) ||
            !path_stays_inside(target + strlen(projects))) {
            if (!is_client_file(path_name(*entry)) && !text_equal(*entry, STDERR_FILE) &&
                !is_app_file(arena, init_data, *entry))
                words_add(arena, &unexplained, *entry);
            continue;
        }
        const char *name = path_name(target),
                   *source = path_in_any_case(
                       arena, path_directory(arena, path_join(arena, slot, target)), name);
        TaskFile *file =
            task_add_file(arena, task, role_of_link(arena, init_data, task, name, source), name);
        file->open_name = text_equal(*entry, name) ? "" : *entry;
        file->source = source;
        task->project.use_symlinks |= is_symbolic_link(path_join(arena, slot, *entry));
    }
    if (unexplained.count)
        words_format(arena, &task->warnings,
                     "no state file says whether these slot files are inputs, so only --resume or "
                     "--input NAME=PATH brings them along: %s",
                     words_join(arena, unexplained, ", "));
}

/* App files with no link in the slot were copied into it. */
static void add_copied_app_files(Arena *arena, const XmlNode *init_data, const char *slot,
                                 Task *task)
{
    FOR_EACH_CHILD (child, init_data) {
        const char *name = text_trim(arena, child->text);
        bool known = !xml_is(child, "app_file");
        FOR_EACH (file, task->files)
            known |= text_equal(file->name, name);
        if (known)
            continue;
        TaskFile *file = task_add_file(arena, task, ROLE_APP, name);
        file->copy_file = true;
        file->source = path_join(arena, slot, name);
        if (!is_file(file->source))
            file->source =
                text_format(arena, "%s/../../projects/%s/%s", slot, task->project.directory, name);
    }
}

/* The main program is the only app file that is a program and not the screensaver. */
static void choose_program(Task *task)
{
    TaskFile *chosen = NULL;
    size_t count = 0;
    FOR_EACH (file, task->files) {
        file->executable = is_program(file->source);
        if (file->role == ROLE_APP && file->executable &&
            !text_equal(file->open_name, "graphics_app")) {
            chosen = file;
            count++;
        }
    }
    if (count == 1)
        chosen->main_program = true;
}

static void finish_description(Arena *arena, const XmlNode *init_data, Task *task)
{
    Project *project = &task->project;
    const char *directory =
        text_replace(arena, xml_text(arena, init_data, "project_dir"), "\\", "/");
    project->directory = *path_name(directory) ? path_name(directory) : "project";
    project->name = project->directory;
    project->symstore = without_url_secrets(arena, project->symstore);
    project->preferences += *project->preferences == '\n';
    project->preferences = without_url_secrets(arena, project->preferences);
    task->client.acct_mgr_url = without_url_secrets(arena, task->client.acct_mgr_url);
    task->client.global_preferences = global_preferences_text(
        arena, &task->client, xml_child(init_data, "global_preferences"), NULL);
    task->report_deadline += 86400 * global_preference(&task->client, "work_buf_min_days");
    task_use_slot_device(arena, init_data, task);
}

static bool read_slot(Arena *arena, const XmlNode *init_data, Task *task, Error *error)
{
    *task = task_new();
    if (!fields_read(arena, init_data, client_fields, &task->client, error) ||
        !fields_read(arena, init_data, project_fields, &task->project, error) ||
        !fields_read(arena, init_data, workunit_fields, &task->workunit, error) ||
        !fields_read(arena, init_data, init_data_fields, task, error))
        return false;
    finish_description(arena, init_data, task);
    task_ensure_name(arena, task,
                     path_name(path_real(arena, path_directory(arena, init_data->path))));
    if (!text_equal(path_name(init_data->path), INIT_DATA_FILE))
        return true; /* This is a renamed copy, so the files around it are not its slot. */

    const char *slot = path_directory(arena, init_data->path);
    if (!check_access(slot, error))
        return false;
    add_linked_files(arena, init_data, slot, task);
    add_copied_app_files(arena, init_data, slot, task);
    choose_program(task);
    checkpoint_use(arena, task, slot);
    return true;
}

bool task_from_init_data(Arena *arena, const XmlNode *init_data, Task *task, Error *error)
{
    if (!read_slot(arena, init_data, task, error))
        return false;
    const char *slot = path_real(arena, path_directory(arena, init_data->path));
    const char *client = enclosing_data_directory(arena, slot);
    ClientValues *values = client_values_read(arena, client ? client : "", NULL);
    privacy_learn_file(arena, &values->privacy, init_data->path);
    task->client.origin = client ? client : slot;
    task->client_values = values;
    task_drop_secrets(arena, &values->privacy, task);
    return true;
}
