#include "task/preferences.h"

#include "base/file.h"
#include "base/path.h"
#include "task/records.h"
#include "task/url.h"

#include <stdlib.h>
#include <string.h>

/* The client writes these preferences into init_data.xml, in this order and with these defaults. */
static const struct {
    const char *name, *value;
} defaults[] = {
    {"source_project", ""},
    {"mod_time", "0.000000"},
    {"battery_charge_min_pct", "90.000000"},
    {"battery_max_temperature", "40.000000"},
    {"run_on_batteries", "0"},
    {"run_if_user_active", "1"},
    {"run_gpu_if_user_active", "0"},
    {"suspend_if_no_recent_input", "0.000000"},
    {"suspend_cpu_usage", "25.000000"},
    {"start_hour", "0.000000"},
    {"end_hour", "0.000000"},
    {"net_start_hour", "0.000000"},
    {"net_end_hour", "0.000000"},
    {"leave_apps_in_memory", "0"},
    {"confirm_before_connecting", "1"},
    {"hangup_if_dialed", "0"},
    {"dont_verify_images", "0"},
    {"work_buf_min_days", "0.100000"},
    {"work_buf_additional_days", "0.500000"},
    {"max_ncpus_pct", "0.000000"},
    {"niu_max_ncpus_pct", "0.000000"},
    {"niu_cpu_usage_limit", "100.000000"},
    {"niu_suspend_cpu_usage", "25.000000"},
    {"cpu_scheduling_period_minutes", "60.000000"},
    {"disk_interval", "60.000000"},
    {"disk_max_used_gb", "0.000000"},
    {"disk_max_used_pct", "90.000000"},
    {"disk_min_free_gb", "0.100000"},
    {"vm_max_used_pct", "75.000000"},
    {"ram_max_used_busy_pct", "50.000000"},
    {"ram_max_used_idle_pct", "90.000000"},
    {"idle_time_to_run", "3.000000"},
    {"max_bytes_sec_up", "0.000000"},
    {"max_bytes_sec_down", "0.000000"},
    {"cpu_usage_limit", "100.000000"},
    {"daily_xfer_limit_mb", "0.000000"},
    {"daily_xfer_period_days", "0"},
    {"override_file_present", "0"},
    {"network_wifi_only", "0"},
};

/* A preference is a real number if its default has a decimal point, and otherwise a whole one. A
 * value that is no number is ignored, as the client ignores it. */
static const char *stated_value(Arena *arena, const XmlNode *node, const char *name,
                                const char *previous)
{
    if (!xml_child(node, name))
        return previous;
    const char *text = xml_text(arena, node, name);
    double number = 1; /* An empty element is a flag that is set. */
    if (text_equal(name, "source_project"))
        return strpbrk(text, "<&") ? previous : without_url_secrets(arena, text);
    bool is_real = strchr(previous, '.');
    if ((*text || is_real) && !parse_real(text, &number))
        return previous;
    return text_format(arena, "%.*f", is_real ? 6 : 0, number);
}

const char *global_preferences_text(Arena *arena, const Client *client, const XmlNode *base,
                                    const XmlNode *override)
{
    Buffer text = {0};
    buffer_add(arena, &text, "\n", 1);
    FOR_EACH_ROW (row, defaults) {
        /* Clients from 7.22 on have separate limits for when the computer is not in use. Each
         * defaults to the ordinary limit of the same name. */
        bool not_in_use = starts_with(row->name, "niu_");
        if (not_in_use && !client_is_at_least(client, 7, 22))
            continue;
        const char *const names[] = {row->name + (not_in_use ? strlen("niu_") : 0), row->name};
        const char *value = row->value;
        FOR_EACH_ROW (name, names)
            value = stated_value(arena, override, *name, stated_value(arena, base, *name, value));
        if (override && text_equal(row->name, "override_file_present"))
            value = "1";
        buffer_format(arena, &text, "   <%s>%s</%s>\n", row->name, value, row->name);
    }
    return text.items;
}

double global_preference(const Client *client, const char *name)
{
    SCOPED_ARENA(scratch);
    const char *open = text_format(&scratch, "<%s>", name);
    const char *value = text_between(&scratch, client->global_preferences, open, "<");
    if (!value)
        value = text_between(&scratch, global_preferences_text(&scratch, client, NULL, NULL), open,
                             "<");
    return value ? strtod(value, NULL) : 0;
}

static const XmlNode *for_venue(const XmlNode *preferences, const char *venue)
{
    FOR_EACH_CHILD (child, preferences)
        if (*venue && xml_is(child, "venue") && text_equal(child->name_attribute, venue))
            return child;
    return preferences;
}

/* Linux packages link these files into /etc, where the target may be missing or empty. */
static bool read_settings_file(Arena *arena, const char *directory, const char *name,
                               const char *root, const XmlNode **node, Error *error)
{
    const char *path = path_in_any_case(arena, directory, name);
    *node = NULL;
    return !file_stamp(path).size || xml_read_optional(arena, path, root, node, error);
}

bool client_settings_read(Arena *arena, const char *data_directory, const char *venue,
                          Client *client, Error *error)
{
    const XmlNode *global, *override, *config, *manager;
    if (!read_settings_file(arena, data_directory, "global_prefs.xml", "global_preferences",
                            &global, error) ||
        !read_settings_file(arena, data_directory, "global_prefs_override.xml",
                            "global_preferences", &override, error) ||
        !read_settings_file(arena, data_directory, "cc_config.xml", "cc_config", &config, error) ||
        !read_settings_file(arena, data_directory, "acct_mgr_url.xml", "acct_mgr", &manager, error))
        return false;
    client->global_preferences =
        global_preferences_text(arena, client, for_venue(global, venue), override);
    client->acct_mgr_url = without_url_secrets(arena, xml_text(arena, manager, "url"));
    return fields_read(arena, xml_child(config, "options"), client_fields, client, error);
}

static const char *project_specific(Arena *arena, const char *preferences)
{
    return text_between(arena, preferences, "<project_specific>", "</project_specific>");
}

/* Servers send this block unchecked, so it is scanned as text, as the client does. */
static const char *specific_for_venue(Arena *arena, const char *preferences, const char *venue)
{
    const char *chosen = NULL;
    for (const char *block; (block = text_between(arena, preferences, "<venue", "</venue>"));) {
        const char *name = text_between(arena, block, "name=\"", "\"");
        if (*venue && text_equal(name, venue))
            chosen = project_specific(arena, block);
        preferences =
            text_replace(arena, preferences, text_format(arena, "<venue%s</venue>", block), "");
    }
    if (!chosen)
        chosen = project_specific(arena, preferences);
    return chosen ? chosen : "";
}

bool account_read(Arena *arena, const char *data_directory, Project *project, Error *error)
{
    const char *path = path_in_any_case(
        arena, data_directory,
        text_format(arena, "account_%s.xml", project_directory_name(arena, project->master_url)));
    const XmlNode *account;
    if (!xml_read_optional(arena, path, "account", &account, error))
        return false;
    const XmlNode *preferences = xml_child(account, "project_preferences");
    if (preferences)
        project->preferences = without_url_secrets(
            arena, specific_for_venue(arena, preferences->text, project->host_venue));
    return true;
}

void add_preference_files(Arena *arena, Task *task, const char *files_directory)
{
    for (const char *at = task->project.preferences; (at = strstr(at, "<app_file>")); at++) {
        const char *open_name = text_between(arena, at, "<open_name>", "</open_name>");
        const char *timestamp = text_between(arena, at, "<timestamp>", "</timestamp>");
        if (!open_name || !timestamp)
            return;
        open_name = text_trim(arena, open_name);
        const char *name = text_format(arena, "%s_%s", open_name, text_trim(arena, timestamp));
        const char *source = path_join(arena, files_directory, name);
        if (!is_file(source))
            continue;
        TaskFile *file = task_add_file(arena, task, ROLE_PREFERENCE, name);
        file->open_name = open_name;
        file->source = source;
    }
}
