#include "task/catalog.h"

#include "base/access.h"
#include "base/index.h"
#include "base/path.h"
#include "task/app_config_check.h"
#include "task/data_directory.h"
#include "task/folding_client.h"
#include "task/folding_directory.h"
#include "task/preferences.h"
#include "task/records.h"
#include "task/secrets.h"
#include "task/section.h"
#include "task/slot_files.h"
#include "task/slot_source.h"
#include "task/url.h"

#include <string.h>

static const Field client_version_fields[] = {
    {"core_client_major_version", FIELD_INTEGER, offsetof(Client, major_version)},
    {"core_client_minor_version", FIELD_INTEGER, offsetof(Client, minor_version)},
    {"core_client_release", FIELD_INTEGER, offsetof(Client, release)},
    {0},
};

/* A reply or a state file that was copied away from its data directory has its files beside it. */
static const char *files_directory(Arena *arena, const Catalog *catalog, const char *master_url)
{
    const char *projects = path_in_any_case(arena, catalog->directory, "projects");
    return path_exists(projects)
               ? path_in_any_case(arena, projects, project_directory_name(arena, master_url))
               : catalog->directory;
}

static bool read_project_files(Arena *arena, const Catalog *catalog, Section *section, Error *error)
{
    const char *directory = section->files_directory;
    return account_read(arena, catalog->directory, &section->common.project, error) &&
           xml_read_optional(arena, path_in_any_case(arena, directory, "app_info.xml"), "app_info",
                             &section->app_info, error) &&
           xml_read_optional(arena, path_in_any_case(arena, directory, "app_config.xml"),
                             "app_config", &section->app_config, error);
}

static void check_app_config(Arena *arena, Catalog *catalog, const Section *section, Tasks versions)
{
    const char *project = section->common.project.directory, *directory = section->files_directory;
    const XmlNode *apps = section->app_info ? section->app_info->first_child : section->first;
    FOR_EACH (text, app_config_mistakes(arena, section->app_config, apps, versions))
        *LIST_ADD(arena, &catalog->config_notes) = (ConfigNote){project, *text, true};
    /* A file that holds no element was emptied on purpose, and one that is damaged is an error. */
    bool is_idle =
        !section->app_config && path_exists(path_in_any_case(arena, directory, "app_config.xml"));
    const char *unread = is_idle ? NULL : app_config_unread_by_client(arena, directory);
    if (unread)
        *LIST_ADD(arena, &catalog->config_notes) = (ConfigNote){project, unread, false};
}

static void read_project(Arena *arena, Catalog *catalog, const Client *client,
                         const XmlNode *project_node, const XmlNode *first)
{
    Section section = {.common = task_new(), .first = first};
    Project *project = &section.common.project;
    section.common.client = *client;
    section.common.client.origin = path_real(arena, catalog->directory);
    section.common.data_directory = catalog->directory;
    section.common.client_values = catalog->client_values;
    section.names_have_any_case = catalog->is_from_windows;
    section.files_directory =
        files_directory(arena, catalog, xml_text(arena, project_node, "master_url"));
    section.is_project_directory = section.files_directory != catalog->directory;
    Error *problem = arena_alloc(arena, sizeof *problem);
    if (!fields_read(arena, project_node, project_fields, project, problem) ||
        !read_project_files(arena, catalog, &section, problem)) {
        section.common.problem = problem;
        words_add(arena, &catalog->warnings, problem->text);
    }
    project->master_url = without_url_secrets(arena, project->master_url);
    project->symstore = without_url_secrets(arena, project->symstore);
    project->directory =
        *project->master_url ? project_directory_name(arena, project->master_url) : "project";
    drop_secrets_of_project(arena, &catalog->client_values->privacy, &section.common);

    size_t first_task = catalog->tasks.count;
    Tasks versions = {0};
    section_read(arena, &section, &versions, &catalog->tasks);
    check_app_config(arena, catalog, &section, versions);
    LIST_EXTEND(arena, &catalog->versions, versions);
    for (size_t i = first_task; i < catalog->tasks.count; i++)
        add_preference_files(arena, &catalog->tasks.items[i], section.files_directory);
}

/* Works out each project's share among the projects that have work to run. The tasks of a project
 * are next to each other in the list. */
static void divide_resource_shares(Tasks *tasks)
{
    double total = 0;
    const char *counted = NULL;
    FOR_EACH (task, *tasks) {
        if (task->state == STATE_RUNNABLE && !text_equal(counted, task->project.directory)) {
            total += task->project.resource_share;
            counted = task->project.directory;
        }
    }
    FOR_EACH (task, *tasks)
        if (total >= task->project.resource_share && total > 0)
            task->project.resource_share_fraction = task->project.resource_share / total;
}

/* Returns the slot of an <active_task>, or NULL if it names none. */
static const char *slot_of(Arena *arena, const Catalog *catalog, const XmlNode *active)
{
    long slot;
    return parse_integer(xml_text(arena, active, "slot"), &slot)
               ? text_format(arena, "%s/%ld", path_in_any_case(arena, catalog->directory, "slots"),
                             slot)
               : NULL;
}

/* A slot has the account key too, which helps where the account file was not copied along. */
static void learn_from_slots(Arena *arena, const Catalog *catalog, const XmlNode *set)
{
    FOR_EACH_CHILD (active, set) {
        SCOPED_ARENA(scratch);
        const char *slot = slot_of(&scratch, catalog, active);
        if (slot)
            privacy_learn_file(arena, &catalog->client_values->privacy,
                               path_join(&scratch, slot, INIT_DATA_FILE));
    }
}

static void read_active_task(Arena *arena, const Catalog *catalog, const XmlNode *active,
                             Task *task)
{
    Error error;
    const char *slot = slot_of(arena, catalog, active);
    if (!slot)
        return;
    if (!fields_read(arena, active, checkpoint_fields, &task->checkpoint, &error))
        task->problem = ARENA_COPY(arena, error);
    checkpoint_read_fraction(active, &task->checkpoint);
    checkpoint_use(arena, task, slot);
}

static void read_active_tasks(Arena *arena, Catalog *catalog, const XmlNode *set)
{
    SCOPED_ARENA(scratch);
    Index actives = {0}; /* The key is the project directory and the task's name. */
    FOR_EACH_CHILD (node, set) {
        const char *url =
            without_url_secrets(&scratch, xml_text(&scratch, node, "project_master_url"));
        index_add(&scratch, &actives,
                  path_join(&scratch, project_directory_name(&scratch, url),
                            xml_text(&scratch, node, "result_name")),
                  node);
    }
    FOR_EACH (task, catalog->tasks) {
        SCOPED_ARENA(key);
        const XmlNode *active =
            index_find(&actives, path_join(&key, task->project.directory, task->name));
        if (active)
            read_active_task(arena, catalog, active, task);
    }
}

static bool mentions_windows(const XmlNode *root)
{
    FOR_EACH_CHILD (child, root) {
        if (xml_is(child, "file") || xml_is(child, "workunit"))
            continue;
        const XmlNode *platform =
            xml_is(child, "platform_name") ? child : xml_child(child, "platform");
        if ((platform && strstr(platform->text, "windows")) ||
            (xml_is(child, "host_info") && strstr(child->text, "<os_name>Microsoft")))
            return true;
    }
    return false;
}

static bool read_client(Arena *arena, const Catalog *catalog, const XmlNode *root, Client *client,
                        Error *error)
{
    *client = task_new().client;
    const XmlNode *host = xml_child(root, "host_info");
    client->host_info = host ? text_copy(arena, host->text) : "";
    return fields_read(arena, root, client_version_fields, client, error) &&
           client_settings_read(arena, catalog->directory, xml_text(arena, root, "host_venue"),
                                client, error);
}

static bool read_state(Arena *arena, Catalog *catalog, const XmlNode *root, Error *error)
{
    Client client;
    if (!read_client(arena, catalog, root, &client, error))
        return false;
    learn_from_slots(arena, catalog, xml_child(root, "active_task_set"));
    /* The list gets its full size at once, since a list that grows leaves its earlier copies in the
     * arena. */
    size_t results = 0;
    FOR_EACH_CHILD (node, root)
        results += xml_is(node, "result");
    catalog->tasks.capacity = results + 2;
    catalog->tasks.items = arena_alloc(arena, catalog->tasks.capacity * sizeof(Task));
    FOR_EACH_CHILD (node, root)
        if (xml_is(node, "project"))
            read_project(arena, catalog, &client, node, node->next);
    divide_resource_shares(&catalog->tasks);
    read_active_tasks(arena, catalog, xml_child(root, "active_task_set"));
    return true;
}

static bool read_reply(Arena *arena, Catalog *catalog, const XmlNode *root, Error *error)
{
    Client client;
    if (!read_client(arena, catalog, root, &client, error))
        return false;
    read_project(arena, catalog, &client, root, root->first_child);
    return true;
}

static bool read_app_info(Arena *arena, Catalog *catalog, const XmlNode *root, Error *error)
{
    (void)error;
    Section section = {.common = task_new(), .app_info = root};
    section.common.project.directory = "project";
    section.common.client_values = catalog->client_values;
    section.files_directory = catalog->directory;
    section_read(arena, &section, &catalog->versions, &catalog->tasks);
    return true;
}

static bool read_app_config(Arena *arena, Catalog *catalog, const XmlNode *root, Error *error)
{
    (void)error;
    words_format(arena, &catalog->warnings,
                 "%s only adjusts apps; it applies when it lies in a project directory",
                 root->path);
    return true;
}

static bool read_init_data(Arena *arena, Catalog *catalog, const XmlNode *root, Error *error)
{
    return task_from_init_data(arena, root, LIST_ADD(arena, &catalog->tasks), error);
}

static const struct {
    const char *root;
    bool (*read)(Arena *, Catalog *, const XmlNode *, Error *);
} readers[] = {
    {"client_state", read_state},    {"scheduler_reply", read_reply},   {"app_info", read_app_info},
    {"app_config", read_app_config}, {"app_init_data", read_init_data},
};

static void drop_secrets(Arena *arena, Catalog *catalog)
{
    const Privacy *privacy = &catalog->client_values->privacy;
    FOR_EACH (task, catalog->tasks)
        drop_secrets_of_work(arena, privacy, task);
    FOR_EACH (version, catalog->versions)
        drop_secrets_of_work(arena, privacy, version);
    FOR_EACH (warning, catalog->warnings)
        *warning = name_without_secrets(arena, privacy, *warning);
    FOR_EACH (note, catalog->config_notes)
        note->text = name_without_secrets(arena, privacy, note->text);
}

bool catalog_load(Arena *arena, const char *path, Catalog *catalog, Error *error)
{
    bool directory = is_directory(path);
    *catalog = (Catalog){.origin = "", .directory = folding_directory_at(arena, path)};
    if (catalog->directory)
        return folding_catalog_load(arena, catalog, error);
    *catalog = (Catalog){.origin = "", .directory = directory ? path : path_directory(arena, path)};
    /* The tree is several times larger than the tasks, so it is freed at the end. */
    SCOPED_ARENA(tree);
    Words notes = {0};
    const XmlNode *root = directory ? read_state_file(&tree, path, &notes, error)
                                    : read_client_file(&tree, path, error);
    if (!root)
        return false;
    FOR_EACH (note, notes)
        words_add(arena, &catalog->warnings, text_copy(arena, *note));
    catalog->origin = text_copy(arena, root->path);
    catalog->is_from_windows = mentions_windows(root);
    catalog->client_values = client_values_read(arena, catalog->directory, root);
    FOR_EACH_ROW (reader, readers) {
        if (!xml_is(root, reader->root))
            continue;
        if (!reader->read(arena, catalog, root, error))
            return false;
        drop_secrets(arena, catalog);
        return true;
    }
    return FAIL_AT(error, root, "expected <client_state> or <scheduler_reply>, found <%s>",
                   root->name);
}

/* A name can select a task in these ways, of which the earlier are preferred. */
typedef enum { BY_NAME, BY_WORKUNIT_NAME, BY_PREFIX, NO_MATCH } NameMatch;

static NameMatch match_name(const Task *task, const char *name)
{
    bool is_prefix = starts_with(task->name, name) || starts_with(task->workunit.name, name);
    return text_equal(task->name, name)            ? BY_NAME
           : text_equal(task->workunit.name, name) ? BY_WORKUNIT_NAME
           : is_prefix                             ? BY_PREFIX
                                                   : NO_MATCH;
}

const Task *catalog_find(const Catalog *catalog, const char *name, Error *error)
{
    SCOPED_ARENA(scratch);
    for (NameMatch match = BY_NAME; match < NO_MATCH; match++) {
        Words names = {0};
        const Task *found = NULL;
        FOR_EACH (task, catalog->tasks) {
            if (match_name(task, name) == match) {
                found = task;
                words_format(&scratch, &names, "%s (%s)", task->name, task->project.name);
            }
        }
        if (names.count == 1)
            return found;
        if (names.count) {
            error_set(error, CAUSE_BAD_INPUT, "\"%s\" is ambiguous: it fits %zu tasks: %s", name,
                      names.count, words_join(&scratch, names, ", "));
            return NULL;
        }
    }
    if (!check_access(name, error))
        return NULL;
    error_set(error, CAUSE_MISSING_INPUT,
              "\"%s\" is neither a file nor a task in %s; `boinc-replay list` shows the tasks",
              name, catalog->origin);
    return NULL;
}
