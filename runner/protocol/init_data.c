#include "protocol/init_data.h"

#include "base/write.h"
#include "privacy/labels.h"
#include "protocol/host_info.h"
#include "task/preferences.h"
#include "task/slot_files.h"

/* One element per line, because the API's diagnostics code reads the file by lines. */
typedef struct {
    Arena *arena;
    Buffer text;
} Page;

static void raw(Page *page, const char *tag, const char *text)
{
    buffer_format(page->arena, &page->text, "<%s>%s</%s>\n", tag, text, tag);
}

/* The client gives names one numeric reference per byte, and leaves paths as they are. */
static void escaped(Page *page, const char *tag, const char *text, bool high_bytes_too)
{
    Buffer value = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '<' || *at == '&')
            buffer_format(page->arena, &value, "%s", *at == '<' ? "&lt;" : "&amp;");
        else if (*at < ' ' || (high_bytes_too && *at > 127))
            buffer_format(page->arena, &value, "&#%d;", *at);
        else
            buffer_add(page->arena, &value, (const char *)at, 1);
    }
    raw(page, tag, buffer_text(&value));
}

static void text(Page *page, const char *tag, const char *value)
{
    escaped(page, tag, value, false);
}

static void integer(Page *page, const char *tag, long value)
{
    raw(page, tag, text_format(page->arena, "%ld", value));
}

static void real(Page *page, const char *tag, double value)
{
    raw(page, tag, text_format(page->arena, "%f", value));
}

static void write_identity(Page *page, const Task *task)
{
    const Client *client = &task->client;
    const Project *project = &task->project;
    integer(page, "major_version", client->major_version);
    integer(page, "minor_version", client->minor_version);
    integer(page, "release", client->release);
    integer(page, "app_version", task->version.version_num);
    integer(page, "userid", project->userid);
    integer(page, "teamid", project->teamid);
    integer(page, "hostid", project->hostid);
    text(page, "app_name", task->version.app_name);
    if (client_is_at_least(client, 8, 2) && *task->version.usage.plan_class)
        text(page, "plan_class", task->version.usage.plan_class);
    if (*project->symstore)
        text(page, "symstore", project->symstore);
    if (*client->acct_mgr_url)
        text(page, "acct_mgr_url", client->acct_mgr_url);
    if (*project->preferences)
        raw(page, "project_preferences", text_format(page->arena, "\n%s", project->preferences));
    if (*project->team_name)
        escaped(page, "team_name", project->team_name, true);
    if (*project->user_name)
        escaped(page, "user_name", project->user_name, true);
}

static void write_start(Page *page, const Connection *connection, pid_t client,
                        const Checkpoint *checkpoint)
{
    const Slot *slot = connection->slot;
    const AppView *view = &slot->view;
    const Task *task = slot->task;
    const Project *project = &task->project;
    const char *data = view->data_directory ? view->data_directory : slot->data_directory;
    /* The Windows client joins these parts with forward slashes too. */
    text(page, "project_dir", text_format(page->arena, "%s/projects/%s", data, project->directory));
    text(page, "boinc_dir", data);
    text(page, "authenticator", STAND_IN_KEY);
    text(page, "wu_name", task->workunit.name);
    text(page, "result_name", task->name);
    if (view->shared_memory_name)
        text(page, "comm_obj_name", view->shared_memory_name);
    else
        integer(page, "shm_key", connection->channels.key);
    integer(page, "slot", 0);
    /* An app that cannot find the client's pid concludes that the client has died. When it is
     * given no pid, it relies on heartbeats instead. */
    integer(page, "client_pid", view->has_other_pids ? 0 : client);
    real(page, "wu_cpu_time", checkpoint->cpu_time);
    real(page, "starting_elapsed_time", checkpoint->elapsed_time);
    integer(page, "using_sandbox", 0);
    integer(page, "vm_extensions_disabled", host_lacks_vm_extensions(&task->client));
    real(page, "user_total_credit", project->user_total_credit);
    real(page, "user_expavg_credit", project->user_expavg_credit);
    real(page, "host_total_credit", project->host_total_credit);
    real(page, "host_expavg_credit", project->host_expavg_credit);
    real(page, "resource_share_fraction", project->resource_share_fraction);
    real(page, "checkpoint_period", global_preference(&task->client, "disk_interval"));
    real(page, "fraction_done_start", 0);
    real(page, "fraction_done_end", 1);
}

static void write_resources(Page *page, const Task *task)
{
    const Usage *usage = &task->version.usage;
    const Client *client = &task->client;
    bool gpu = task->devices.count;
    text(page, "gpu_type", usage->gpu_type);
    integer(page, "gpu_device_num", gpu ? task->devices.items[0] : -1);
    integer(page, "gpu_opencl_dev_index", gpu ? task->opencl_index : -1);
    real(page, "gpu_usage", gpu ? usage->gpu_count : 0);
    real(page, "ncpus", usage->avg_ncpus);
    real(page, "rsc_fpops_est", task->workunit.fpops_est);
    real(page, "rsc_fpops_bound", task->workunit.fpops_bound);
    real(page, "rsc_memory_bound", task->workunit.memory_bound);
    real(page, "rsc_disk_bound", task->workunit.disk_bound);
    double buffer = 86400 * global_preference(client, "work_buf_min_days");
    real(page, "computation_deadline",
         task->report_deadline > 0 ? task->report_deadline - buffer : 0);
    integer(page, "vbox_window", client->vbox_window);
    integer(page, "no_priority_change", client->no_priority_change);
    integer(page, "process_priority", client->process_priority);
    integer(page, "process_priority_special", client->process_priority_special);
}

/* The block of a host with no proxy: the real one may hold passwords. */
static void write_proxy_info(Page *page)
{
    raw(page, "proxy_info",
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

bool init_data_write(const Connection *connection, pid_t client, const Checkpoint *checkpoint,
                     Error *error)
{
    SCOPED_ARENA(scratch);
    const Slot *slot = connection->slot;
    const Task *task = slot->task;
    const char *preferences = task->client.global_preferences;
    Page page = {.arena = &scratch};
    write_identity(&page, task);
    write_start(&page, connection, client, checkpoint);
    write_resources(&page, task);
    raw(&page, "host_info", host_info_text(&scratch, &task->client, slot->directory));
    write_proxy_info(&page);
    raw(&page, "global_preferences",
        *preferences ? preferences : global_preferences_text(&scratch, &task->client, NULL, NULL));
    FOR_EACH (file, task->files)
        if (file->role == ROLE_APP)
            text(&page, "app_file", file->name);
    return file_write(
        slot_path(&scratch, slot, INIT_DATA_FILE),
        text_format(&scratch, "<app_init_data>\n%s</app_init_data>\n", page.text.items), 0666,
        error);
}
