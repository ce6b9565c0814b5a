#include "task/section.h"

#include "base/index.h"
#include "base/path.h"
#include "inspect/gpu_vendors.h"
#include "task/app_config.h"
#include "task/project_files.h"
#include "task/records.h"
#include "task/salvage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILES = 10000 };

typedef struct {
    Arena *arena, *scratch;
    const Section *section;
    Index files, workunits; /* These find the XML nodes by name. */
    Tasks versions;
    ProjectContents *contents;
    /* This lists the files' directory, sorted without regard to case. It is empty unless names may
     * have any case. */
    Words listing;
} Reader;

static bool in_section(const XmlNode *node)
{
    return node && !xml_is(node, "project");
}

static void index_records(Reader *reader, const XmlNode *first)
{
    for (const XmlNode *node = first; in_section(node); node = node->next) {
        bool is_file = xml_is(node, "file") || xml_is(node, "file_info");
        if (is_file || xml_is(node, "workunit"))
            index_add(reader->scratch, is_file ? &reader->files : &reader->workunits,
                      xml_text(reader->scratch, node, "name"), node);
    }
}

static int compare_in_any_case(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *source_of(const Reader *reader, const char *name)
{
    const Words *listing = &reader->listing;
    const char *directory = reader->section->files_directory,
               *exact = path_join(reader->arena, directory, name);
    const char **found =
        listing->count && !path_exists(exact)
            ? bsearch(&name, listing->items, listing->count, sizeof name, compare_in_any_case)
            : NULL;
    return found ? path_join(reader->arena, directory, *found) : exact;
}

static bool read_file_ref(Reader *reader, const XmlNode *ref, FileRole role, Task *task,
                          Error *error)
{
    Arena *arena = reader->arena;
    if (task->files.count == MOST_FILES)
        return FAIL_AT(error, ref, "the task has more than the limit of %d files", MOST_FILES);
    TaskFile *file = task_add_file(arena, task, role, "");
    if (!fields_read(arena, ref, file_ref_fields, file, error))
        return false;
    if (!path_stays_inside(file->name) || !path_stays_inside(logical_name(file)))
        return FAIL_AT(error, ref, "the name \"%s\" is refused: it must be a path inside the slot",
                       path_stays_inside(file->name) ? file->open_name : file->name);
    const XmlNode *record = index_find(&reader->files, file->name);
    if (!check_intact(record, error) || !fields_read(arena, record, file_fields, file, error))
        return false;

    file->source = source_of(reader, file->name);
    file->executable |= file->main_program;
    /* The client saves a size of 0 for a file whose size it was never told. */
    if (role == ROLE_OUTPUT || (file->nbytes == 0 && !*file->md5))
        file->nbytes = NAN;
    if (role == ROLE_OUTPUT)
        file->md5 = "";
    if (role != ROLE_OUTPUT)
        file->max_nbytes = NAN;
    else if (record && isnan(file->max_nbytes) && !reader->section->unstated_size_limit_is_none)
        file->max_nbytes = 0;
    return true;
}

static bool read_file_refs(Reader *reader, const XmlNode *parent, FileRole role, Task *task,
                           Error *error)
{
    FOR_EACH_CHILD (child, parent)
        if (xml_is(child, "file_ref") && !read_file_ref(reader, child, role, task, error))
            return false;
    return true;
}

/* A GPU that is not from one of the four large vendors has its OpenCL name for a type, but the app
 * is told its vendor. The host's description has a <coproc> only for such a GPU. */
static const char *type_for_app(Arena *arena, const char *host_info, const char *type)
{
    SCOPED_ARENA(scratch);
    for (const char *at = host_info; *type && (at = strstr(at, "<coproc>")); at++) {
        const char *inside = text_between(&scratch, at, "<coproc>", "</coproc>");
        if (!inside)
            break;
        const char *stated = text_between(&scratch, inside, "<type>", "</type>"),
                   *vendor = text_between(&scratch, inside, "<vendor>", "</vendor>");
        if (stated && !is_empty(vendor) && text_equal(text_trim(&scratch, stated), type))
            return text_trim(arena, vendor);
        at += strlen(inside);
    }
    return type;
}

static bool read_usage(const Reader *reader, const XmlNode *node, Usage *usage, Error *error)
{
    Arena *arena = reader->arena;
    if (!fields_read(arena, node, usage_fields, usage, error) ||
        !fields_read(arena, xml_child(node, "coproc"), coproc_fields, usage, error))
        return false;
    if (text_equal(usage->gpu_type, "CUDA"))
        usage->gpu_type = GPU_TYPE_NVIDIA;
    usage->gpu_type =
        type_for_app(arena, reader->section->common.client.host_info, usage->gpu_type);
    return true;
}

static void read_version(Reader *reader, const XmlNode *node)
{
    Arena *arena = reader->arena;
    Task task = task_copy(arena, &reader->section->common);
    task.project.contents = reader->contents;
    Error error;
    if (!fields_read(arena, node, version_fields, &task.version, &error) ||
        !read_usage(reader, node, &task.version.usage, &error) ||
        !read_file_refs(reader, node, ROLE_APP, &task, &error) ||
        !app_config_apply(arena, reader->section->app_config, &task.version, &error))
        task.problem = ARENA_COPY(arena, error);
    const TaskFile *program = task_program(&task);
    if (starts_with(task.version.platform, "windows") ||
        (program && ends_with(program->name, ".exe")))
        task.platform = &windows_platform;
    *LIST_ADD(arena, &reader->versions) = task;
}

/* The result, not the work unit, says which version runs. One that names no platform gets the
 * highest version. */
static const Task *find_version(const Reader *reader, const AppVersion *wanted)
{
    bool any_platform = !*wanted->platform || text_equal(wanted->platform, "anonymous");
    const Task *highest = NULL;
    FOR_EACH (candidate, reader->versions) {
        const AppVersion *version = &candidate->version;
        if (!text_equal(version->app_name, wanted->app_name) ||
            !text_equal(version->usage.plan_class, wanted->usage.plan_class))
            continue;
        if (version->version_num == wanted->version_num &&
            (any_platform || !*version->platform ||
             text_equal(version->platform, wanted->platform)))
            return candidate;
        if (!highest || version->version_num > highest->version.version_num)
            highest = candidate;
    }
    return any_platform ? highest : NULL;
}

/* Newer servers may give a work unit resources of its own, which replace all of the version's. */
static bool read_workunit_usage(const Reader *reader, const XmlNode *workunit, Task *task,
                                Error *error)
{
    Usage own = {.plan_class = task->version.usage.plan_class, .cmdline = "", .gpu_type = ""};
    if (!read_usage(reader, workunit, &own, error))
        return false;
    if (own.avg_ncpus > 0 || *own.gpu_type)
        task->version.usage = own;
    return true;
}

static bool read_result(Reader *reader, const XmlNode *result, Task *task, Error *error)
{
    Arena *arena = reader->arena;
    const char *wu_name = xml_text(reader->scratch, result, "wu_name");
    const XmlNode *workunit = index_find(&reader->workunits, wu_name);
    if (!check_intact(result, error) || !check_intact(workunit, error))
        return false;
    if (!workunit)
        return FAIL_AT(error, result, "the result's work unit \"%s\" is not described", wu_name);
    task->version.app_name = xml_text(arena, workunit, "app_name");
    if (!fields_read(arena, result, version_fields, &task->version, error) ||
        !fields_read(arena, result, usage_fields, &task->version.usage, error))
        return false;
    const Task *version = find_version(reader, &task->version);
    if (version)
        *task = task_copy(arena, version);
    return fields_read(arena, result, result_fields, task, error) &&
           fields_read(arena, workunit, workunit_fields, &task->workunit, error) &&
           read_workunit_usage(reader, workunit, task, error) &&
           read_file_refs(reader, workunit, ROLE_INPUT, task, error) &&
           read_file_refs(reader, result, ROLE_OUTPUT, task, error);
}

/* A damaged record of a project file harms no task, as the client starts them without it. */
static void read_project_files(Reader *reader, const XmlNode *node)
{
    Task holder = {.files = reader->contents->project_files};
    FOR_EACH_CHILD (ref, node) {
        size_t count = holder.files.count;
        if (xml_is(ref, "file_ref") &&
            !read_file_ref(reader, ref, ROLE_PROJECT, &holder, IGNORED_ERROR))
            holder.files.count = count;
    }
    /* An app may rewrite these in a project directory, and the client checks them only once. */
    FOR_EACH (file, reader->section->is_project_directory ? holder.files : (TaskFiles){0}) {
        file->nbytes = NAN;
        file->md5 = "";
    }
    reader->contents->project_files = holder.files;
}

/* Apps name such an entry after the work unit, or after its result, which adds "_" and a number. */
static const char *owner_of_entry(const Reader *reader, const char *name)
{
    for (const char *end = name + strlen(name); end > name; end--) {
        const char *stem = text_slice(reader->scratch, name, (size_t)(end - name));
        if ((!*end || matches_any("_[0-9]*", end)) && index_find(&reader->workunits, stem))
            return text_copy(reader->arena, stem);
    }
    return "";
}

static bool is_listed(const Reader *reader, const char *name)
{
    FOR_EACH (version, reader->versions)
        FOR_EACH (file, version->files)
            if (strcasecmp(file->name, name) == 0)
                return true;
    /* A volunteer may describe a file in app_info.xml only so that the client leaves it alone. */
    const XmlNode *record = index_find(&reader->files, name), *app_info = reader->section->app_info;
    return record && !(app_info && text_equal(record->path, app_info->path));
}

static void find_unlisted(Reader *reader)
{
    FOR_EACH (name, directory_names(reader->scratch, reader->contents->path)) {
        bool is_packed = ends_with(*name, ".gz") &&
                         index_find(&reader->files, text_slice(reader->scratch, *name,
                                                               strlen(*name) - strlen(".gz")));
        if (!is_listed(reader, *name) && !is_packed && !is_for_client_alone(*name))
            *LIST_ADD(reader->arena, &reader->contents->unlisted) =
                (UnlistedEntry){text_copy(reader->arena, *name), owner_of_entry(reader, *name)};
    }
}

static void read_contents(Reader *reader)
{
    const Section *section = reader->section;
    reader->contents->path = section->files_directory;
    for (const XmlNode *node = section->first; in_section(node); node = node->next)
        if (xml_is(node, "project_files"))
            read_project_files(reader, node);
    if (section->is_project_directory)
        find_unlisted(reader);
}

void section_read(Arena *arena, const Section *section, Tasks *versions, Tasks *tasks)
{
    SCOPED_ARENA(scratch);
    Reader reader = {.arena = arena, .scratch = &scratch, .section = section};
    reader.contents = arena_alloc(arena, sizeof *reader.contents);
    if (section->names_have_any_case)
        reader.listing = directory_names(arena, section->files_directory);
    LIST_SORT(reader.listing, compare_in_any_case);
    const XmlNode *apps = section->app_info ? section->app_info->first_child : section->first;
    if (section->app_info)
        index_records(&reader, apps);
    index_records(&reader, section->first);

    for (const XmlNode *node = apps; in_section(node); node = node->next)
        if (xml_is(node, "app_version"))
            read_version(&reader, node);
    read_contents(&reader);
    for (const XmlNode *node = section->first; in_section(node); node = node->next) {
        if (!xml_is(node, "result"))
            continue;
        Task task = task_copy(arena, &section->common);
        task.project.contents = reader.contents;
        Error error;
        if (!read_result(&reader, node, &task, &error))
            task.problem = ARENA_COPY(arena, error);
        task.name = xml_text(arena, node, "name");
        task_ensure_name(arena, &task, "task");
        const XmlNode *log = xml_child(node, "stderr_out");
        task.stderr_out = log ? text_copy(arena, log->text) : "";
        *LIST_ADD(arena, tasks) = task;
    }
    LIST_EXTEND(arena, versions, reader.versions);
}
