#include "protocol/boinc.h"

#include "base/escape.h"
#include "base/write.h"
#include "privacy/labels.h"
#include "task/preferences.h"
#include "task/slot_files.h"
#include <string.h>

/* Each element gets a line of its own, because the API's diagnostics code reads the file line by
 * line. */
typedef struct {
    Arena *arena;
    Buffer text;
} XmlText;

static void raw(XmlText *xml, const char *tag, const char *text)
{
    buffer_format(xml->arena, &xml->text, "<%s>%s</%s>\n", tag, text, tag);
}

static void text(XmlText *xml, const char *tag, const char *value)
{
    raw(xml, tag, xml_escape(xml->arena, value, XML_AS_CLIENT_TEXT));
}

static void integer(XmlText *xml, const char *tag, long value)
{
    raw(xml, tag, text_format(xml->arena, "%ld", value));
}

static void real(XmlText *xml, const char *tag, double value)
{
    raw(xml, tag, text_format(xml->arena, "%f", value));
}

static void write_identity(XmlText *xml, const Task *task)
{
    const Client *client = &task->client;
    const Project *project = &task->project;
    integer(xml, "major_version", client->major_version);
    integer(xml, "minor_version", client->minor_version);
    integer(xml, "release", client->release);
    integer(xml, "app_version", task->version.version_num);
    integer(xml, "userid", project->userid);
    integer(xml, "teamid", project->teamid);
    integer(xml, "hostid", project->hostid);
    text(xml, "app_name", task->version.app_name);
    if (client_is_at_least(client, 8, 2) && *task->version.usage.plan_class)
        text(xml, "plan_class", task->version.usage.plan_class);
    if (*project->symstore)
        text(xml, "symstore", project->symstore);
    if (*client->acct_mgr_url)
        text(xml, "acct_mgr_url", client->acct_mgr_url);
    if (*project->preferences)
        raw(xml, "project_preferences", text_format(xml->arena, "\n%s", project->preferences));
    if (*project->team_name)
        raw(xml, "team_name", xml_escape(xml->arena, project->team_name, XML_AS_CLIENT_NAME));
    if (*project->user_name)
        raw(xml, "user_name", xml_escape(xml->arena, project->user_name, XML_AS_CLIENT_NAME));
}

static void write_start(XmlText *xml, const Connection *connection, pid_t client,
                        const Checkpoint *checkpoint)
{
    const Slot *slot = connection->slot;
    const AppView *view = &slot->view;
    const Task *task = slot->task;
    const Project *project = &task->project;
    const char *data = view->data_directory ? view->data_directory : slot->data_directory;
    /* The Windows client joins these parts with forward slashes too. */
    text(xml, "project_dir", text_format(xml->arena, "%s/projects/%s", data, project->directory));
    text(xml, "boinc_dir", data);
    text(xml, "authenticator", STAND_IN_KEY);
    const char *prefix = view->name_prefix ? view->name_prefix : "";
    text(xml, "wu_name", text_format(xml->arena, "%s%s", prefix, task->workunit.name));
    text(xml, "result_name", text_format(xml->arena, "%s%s", prefix, task->name));
    if (view->shared_memory_name)
        text(xml, "comm_obj_name", view->shared_memory_name);
    else
        integer(xml, "shm_key", connection->channels.key);
    integer(xml, "slot", 0);
    /* An app that cannot find the client's pid concludes that the client has died. When it is
     * given no pid, it relies on heartbeats instead. */
    integer(xml, "client_pid", view->has_other_pids ? 0 : client);
    real(xml, "wu_cpu_time", checkpoint->cpu_time);
    real(xml, "starting_elapsed_time", checkpoint->elapsed_time);
    integer(xml, "using_sandbox", 0);
    integer(xml, "vm_extensions_disabled",
            strstr(task->client.host_info, "<p_vm_extensions_disabled>1") != NULL);
    real(xml, "user_total_credit", project->user_total_credit);
    real(xml, "user_expavg_credit", project->user_expavg_credit);
    real(xml, "host_total_credit", project->host_total_credit);
    real(xml, "host_expavg_credit", project->host_expavg_credit);
    real(xml, "resource_share_fraction", project->resource_share_fraction);
    real(xml, "checkpoint_period", slot_checkpoint_period(slot));
    real(xml, "fraction_done_start", 0);
    real(xml, "fraction_done_end", 1);
}

static void write_resources(XmlText *xml, const Task *task)
{
    const Usage *usage = &task->version.usage;
    const Client *client = &task->client;
    bool gpu = task->devices.count;
    text(xml, "gpu_type", usage->gpu_type);
    integer(xml, "gpu_device_num", gpu ? task->devices.items[0] : -1);
    integer(xml, "gpu_opencl_dev_index", gpu ? task->opencl_index : -1);
    real(xml, "gpu_usage", gpu ? usage->gpu_count : 0);
    real(xml, "ncpus", usage->avg_ncpus);
    real(xml, "rsc_fpops_est", task->workunit.fpops_est);
    real(xml, "rsc_fpops_bound", task->workunit.fpops_bound);
    real(xml, "rsc_memory_bound", task->workunit.memory_bound);
    real(xml, "rsc_disk_bound", task->workunit.disk_bound);
    double buffer = 86400 * global_preference(client, "work_buf_min_days");
    real(xml, "computation_deadline",
         task->report_deadline > 0 ? task->report_deadline - buffer : 0);
    integer(xml, "vbox_window", client->vbox_window);
    integer(xml, "no_priority_change", client->no_priority_change);
    integer(xml, "process_priority", client->process_priority);
    integer(xml, "process_priority_special", client->process_priority_special);
}

/* We always describe a host with no proxy, because the real block may hold passwords. */
static void write_proxy_info(XmlText *xml)
{
    raw(xml, "proxy_info",
        "\n    <socks_server_name></socks_server_name>"
        "\n    <socks_server_port>80</socks_server_port>"
        "\n    <http_server_name></http_server_name>"
        "\n    <http_server_port>80</http_server_port>"
        "\n    <socks5_user_name></socks5_user_name>"
        "\n    <socks5_user_passwd></socks5_user_passwd>"
        "\n    <socks5_remote_dns>0</socks5_remote_dns>"
        "\n    <http_user_name></http_user_name>"
        "\n    <http_user_passwd></http_user_passwd>"
        "\n    <no_proxy></no_proxy>"
        "\n    <no_autodetect>0</no_autodetect>\n");
}

static const char *preferences_text(Arena *arena, const Slot *slot)
{
    const Client *client = &slot->task->client;
    const char *all = *client->global_preferences
                          ? client->global_preferences
                          : global_preferences_text(arena, client, NULL, NULL);
    if (slot->checkpoint_period <= 0)
        return all;
    const char *old = text_between(arena, all, "<disk_interval>", "</disk_interval>");
    const char *element =
        text_format(arena, "<disk_interval>%f</disk_interval>", slot->checkpoint_period);
    return old ? text_replace(arena, all,
                              text_format(arena, "<disk_interval>%s</disk_interval>", old), element)
               : text_format(arena, "%s   %s\n", all, element);
}

bool init_data_write(const Connection *connection, pid_t client, const Checkpoint *checkpoint,
                     Error *error)
{
    SCOPED_ARENA(scratch);
    const Slot *slot = connection->slot;
    const Task *task = slot->task;
    XmlText xml = {.arena = &scratch};
    write_identity(&xml, task);
    write_start(&xml, connection, client, checkpoint);
    write_resources(&xml, task);
    raw(&xml, "host_info",
        host_info_with(&scratch, host_info_text(&scratch, &task->client, slot->directory),
                       slot->view.host_facts));
    write_proxy_info(&xml);
    raw(&xml, "global_preferences", preferences_text(&scratch, slot));
    FOR_EACH (file, task->files)
        if (file->role == ROLE_APP)
            text(&xml, "app_file", file->name);
    return file_write(
        slot_path(&scratch, slot, INIT_DATA_FILE),
        text_format(&scratch, "<app_init_data>\n%s</app_init_data>\n", xml.text.items), 0666,
        error);
}
