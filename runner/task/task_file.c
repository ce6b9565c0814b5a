#include "task/task_file.h"

#include "base/path.h"
#include "task/preferences.h"
#include "task/project_files.h"
#include "task/records.h"
#include "task/secrets.h"
#include "task/section.h"
#include "task/slot_files.h"
#include "task/slot_source.h"
#include "task/url.h"
#include "task/wrapper.h"

enum { FORMAT = 1 };

static void write_record(XmlWriter *writer, const char *tag, const Field *fields,
                         const void *record)
{
    xml_open(writer, tag);
    fields_write(writer, fields, record);
    xml_close(writer, tag);
}

static void write_file_refs(XmlWriter *writer, const Task *task, FileRole role)
{
    FOR_EACH (file, task->files)
        if (file->role == role)
            write_record(writer, "file_ref", file_ref_fields, file);
}

static void write_integer(XmlWriter *writer, const char *tag, long value)
{
    xml_write_text(writer, tag, text_format(writer->arena, "%ld", value));
}

/* The element is left out when it would be empty, so that earlier releases can read the file. */
static void write_project_files(XmlWriter *writer, const Task *task)
{
    FOR_EACH (file, task->files) {
        if (file->role != ROLE_PROJECT)
            continue;
        xml_open(writer, "project_files");
        write_file_refs(writer, task, ROLE_PROJECT);
        xml_close(writer, "project_files");
        return;
    }
}

static void write_version(XmlWriter *writer, const Task *task)
{
    xml_open(writer, "app_version");
    fields_write(writer, version_fields, &task->version);
    fields_write(writer, usage_fields, &task->version.usage);
    if (task_uses_gpu(task))
        write_record(writer, "coproc", coproc_fields, &task->version.usage);
    write_file_refs(writer, task, ROLE_APP);
    xml_close(writer, "app_version");
}

static void write_workunit(XmlWriter *writer, const Task *task)
{
    xml_open(writer, "workunit");
    fields_write(writer, workunit_fields, &task->workunit);
    xml_write_text(writer, "app_name", task->version.app_name);
    write_file_refs(writer, task, ROLE_INPUT);
    xml_close(writer, "workunit");
}

static void write_result(XmlWriter *writer, const Task *task)
{
    xml_open(writer, "result");
    fields_write(writer, result_fields, task);
    xml_write_text(writer, "wu_name", task->workunit.name);
    if (*task->version.usage.plan_class)
        xml_write_text(writer, "plan_class", task->version.usage.plan_class);
    write_file_refs(writer, task, ROLE_OUTPUT);
    xml_close(writer, "result");
}

static void write_active_task(XmlWriter *writer, const Task *task)
{
    xml_open(writer, "active_task");
    if (task->resume)
        fields_write(writer, checkpoint_fields, &task->checkpoint);
    if (task->resume && task->checkpoint.fraction_done > 0)
        xml_write_text(writer, "checkpoint_fraction_done",
                       text_format(writer->arena, "%f", task->checkpoint.fraction_done));
    FOR_EACH (device, task->devices)
        write_integer(writer, "gpu_device_num", *device);
    if (task->devices.count)
        write_integer(writer, "gpu_opencl_dev_index", task->opencl_index);
    FOR_EACH (word, task->extra_args)
        xml_write_text(writer, "extra_arg", *word);
    xml_close(writer, "active_task");
}

static void write_rule(XmlWriter *writer, const Rule *rule)
{
    xml_open(writer, "compare");
    for (const Field *field = rule_fields; field->tag; field++)
        if (rule_states(rule, field) && !text_equal(field->tag, "recognise"))
            fields_write(writer, (Field[]){*field, {0}}, rule);
    xml_close(writer, "compare");
}

const char *task_file_text(Arena *arena, const Task *task)
{
    XmlWriter writer = {.arena = arena};
    buffer_format(arena, &writer.text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml_open(&writer, "replay_task");
    write_integer(&writer, "format", FORMAT);
    /* Earlier releases refuse this element, and so cannot judge a unit by BOINC's rules. */
    if (task->layout != task_new().layout)
        xml_write_text(&writer, "layout", task->layout->name);
    write_record(&writer, "project", project_fields, &task->project);
    FOR_EACH (file, task->files)
        write_record(&writer, "file", file_fields, file);
    write_project_files(&writer, task);
    write_version(&writer, task);
    write_workunit(&writer, task);
    write_result(&writer, task);
    write_active_task(&writer, task);
    FOR_EACH (rule, task->rules)
        write_rule(&writer, rule);
    write_record(&writer, "client", client_fields, &task->client);
    xml_close(&writer, "replay_task");
    return writer.text.items;
}

static bool check_format(Arena *arena, const XmlNode *root, Error *error)
{
    long format;
    if (!parse_integer(xml_text(arena, root, "format"), &format) || format < 1)
        return FAIL_AT(error, root, "<format>%d</format> is missing", FORMAT);
    return format <= FORMAT ||
           FAIL_AT(error, xml_child(root, "format"),
                   "format %ld needs a newer boinc-replay; this one reads up to %d", format,
                   FORMAT);
}

/* People write these files by hand, and a misspelt element must not quietly drop a check. */
static bool check_elements(const XmlNode *root, Error *error)
{
    bool project_is_late = false;
    FOR_EACH_CHILD (child, root) {
        if (!matches_any("format|layout|project|client|active_task|app|file|file_info|app_version|"
                         "workunit|result|compare|project_files",
                         child->name))
            return FAIL_AT(error, child, "<%s> does not belong in <%s>", child->name, root->name);
        if (xml_is(child, "project") && project_is_late)
            return FAIL_AT(error, child, "there must be one <project>, before the files and tasks");
        project_is_late |= !matches_any("format|layout|client|active_task|compare", child->name);
        if (!matches_any("workunit|result|app_version|project_files", child->name))
            continue;
        FOR_EACH_CHILD (part, child)
            if (xml_child(part, "file_name") && !xml_is(part, "file_ref"))
                return FAIL_AT(error, part, "<%s> should be <file_ref>", part->name);
    }
    return true;
}

static bool read_active_task(Arena *arena, const XmlNode *active, Task *task, Error *error)
{
    FOR_EACH_CHILD (child, active) {
        if (xml_is(child, "extra_arg"))
            words_add(arena, &task->extra_args, child->text);
        long *number = xml_is(child, "gpu_device_num")         ? LIST_ADD(arena, &task->devices)
                       : xml_is(child, "gpu_opencl_dev_index") ? &task->opencl_index
                                                               : NULL;
        if (number && !parse_integer(text_trim(arena, child->text), number))
            return FAIL_AT(error, child, "<%s> must be a whole number", child->name);
    }
    if (task->devices.count && !xml_child(active, "gpu_opencl_dev_index"))
        task->opencl_index = task->devices.items[0];
    checkpoint_read_fraction(active, &task->checkpoint);
    return fields_read(arena, active, checkpoint_fields, &task->checkpoint, error);
}

static bool read_common(Arena *arena, const XmlNode *root, Task *common, Error *error)
{
    Project *project = &common->project;
    const XmlNode *layout = xml_child(root, "layout");
    if (layout && !(common->layout = layout_named(xml_text(arena, root, "layout"))))
        return FAIL_AT(error, layout, "this <layout> is misspelt, or needs a newer boinc-replay");
    if (!fields_read(arena, xml_child(root, "project"), project_fields, project, error) ||
        !fields_read(arena, xml_child(root, "client"), client_fields, &common->client, error))
        return false;
    project->master_url = without_url_secrets(arena, project->master_url);
    common->client_values = client_values_read(arena, common->client.origin, NULL);
    if (!*project->directory)
        project->directory =
            *project->master_url ? project_directory_name(arena, project->master_url) : "project";
    FOR_EACH_CHILD (child, root)
        if (xml_is(child, "compare") && !rule_from_xml(arena, child, &common->rules, error))
            return false;
    return read_active_task(arena, xml_child(root, "active_task"), common, error);
}

/* A run directory holds a copy in the link's place. Its task.xml records the link's target, so that
 * a later capture can still warn about it. */
static void note_outside_links(Arena *arena, const char *folder, Task *task)
{
    const char *root = path_real(arena, folder);
    FOR_EACH (file, task->files) {
        const char *location = task_file_location(arena, file);
        if (location && !path_is_below(path_real(arena, location), root))
            file->outside_link = path_real(arena, location);
    }
}

/* The project files are the task's own here. Whatever else is in a run's project directory was made
 * by the app, so it is state, and so is an output that was uploaded early. */
static void take_project_directory(Arena *arena, const char *folder, Task *task)
{
    ProjectContents contents = *task->project.contents;
    LIST_EXTEND(arena, &task->files, contents.project_files);
    contents.project_files = (TaskFiles){0};
    FOR_EACH (entry, contents.unlisted)
        entry->owner = task->workunit.name;
    task->project.contents = ARENA_COPY(arena, contents);
    FOR_EACH (file, task->files) {
        const char *kept = text_format(arena, "%s/data/" UPLOADED_FOLDER "/%s", folder, file->name);
        if (file->role == ROLE_OUTPUT && is_file(kept))
            file->source = kept;
    }
}

bool task_file_read(Arena *arena, const char *path, Task *task, Error *error)
{
    const XmlNode *root = xml_read_root(arena, path, "replay_task", error);
    Section section = {.common = task_new(), .unstated_size_limit_is_none = true};
    if (!root || !check_format(arena, root, error) || !check_elements(root, error) ||
        !read_common(arena, root, &section.common, error))
        return false;

    const char *folder = path_directory(arena, path);
    const char *data = path_join(arena, folder, "data");
    const char *run_files = path_join(arena, data, task_program_folder(arena, &section.common));
    bool is_run = is_directory(run_files);
    const XmlNode *project = xml_child(root, "project");
    section.first = project ? project->next : root->first_child;
    section.files_directory = is_run ? run_files : path_join(arena, folder, "files");
    section.is_project_directory = is_run;
    Tasks versions = {0}, tasks = {0};
    section_read(arena, &section, &versions, &tasks);
    if (tasks.count != 1)
        return FAIL_AT(error, root, "expected one <result> after <project>, found %zu",
                       tasks.count);
    *task = tasks.items[0];
    take_project_directory(arena, folder, task);
    add_preference_files(arena, task, section.files_directory);
    task->layout->use_checkpoint(arena, task,
                                 is_run ? path_join(arena, data, task_slot_folder(arena, task))
                                        : path_join(arena, folder, "checkpoint"));
    note_outside_links(arena, folder, task);
    task_drop_secrets(arena, &task->client_values->privacy, task);
    task_read_job(arena, task);
    if (task->problem)
        *error = *task->problem;
    return !task->problem;
}
