#include "protocol/boinc.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/process_tree.h"
#include "base/write.h"
#include "slot/uploads.h"
#include "task/preferences.h"
#include "task/slot_files.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <time.h>

/* The API before 6.0 knows only System V memory, unless it finds its memory by name. */
bool client_side_open(Connection *client, Error *error)
{
    SCOPED_ARENA(scratch);
    const Slot *slot = client->slot;
    client->sporadic.is_sporadic = slot->task->version.is_sporadic;
    return task_api_before(slot->task, 6, 0) && !slot->view.shared_memory_name
               ? channels_open_segment(&client->channels, error)
               : channels_open_file(&client->channels, slot_path(&scratch, slot, MMAP_FILE), error);
}

/* Gives NAN if the message has no such number. */
static double number_in(Arena *scratch, const char *message, const char *tag)
{
    const char *text = text_between(scratch, message, tag, "<");
    double value;
    return text && parse_real(text_trim(scratch, text), &value) ? value : NAN;
}

/* Gives true if the app has taken the previous heartbeat out of its mailbox. */
static bool send_heartbeat(Arena *scratch, Connection *client, pid_t app)
{
    if (client->is_client_gone || channel_is_full(&client->channels, TO_APP_HEARTBEAT))
        return false;
    bool was_read = client->heartbeat_sent;
    ProcessStatus status = {0};
    struct sysinfo memory = {0};
    process_status(app, 0, &status);
    sysinfo(&memory);
    double allowed = (double)memory.totalram * memory.mem_unit *
                     global_preference(&client->slot->task->client, "ram_max_used_idle_pct") / 100;
    client->heartbeat_sent =
        channel_send(&client->channels, TO_APP_HEARTBEAT,
                     text_format(scratch, "<heartbeat/><wss>%e</wss><max_wss>%e</max_wss>%s",
                                 status.resident_bytes, allowed,
                                 sporadic_next_heartbeat(scratch, &client->sporadic)));
    return was_read;
}

void client_side_save_checkpoint(const Connection *client, const Checkpoint *checkpoint,
                                 double fraction_done)
{
    SCOPED_ARENA(scratch);
    const Slot *slot = client->slot;
    Error ignored; /* The file only carries the times, and the app can resume without it. */
    file_write(slot_path(&scratch, slot, TASK_STATE_FILE),
               text_format(&scratch,
                           "<active_task>\n"
                           "    <project_master_url>%s</project_master_url>\n"
                           "    <result_name>%s</result_name>\n"
                           "    <checkpoint_cpu_time>%f</checkpoint_cpu_time>\n"
                           "    <checkpoint_elapsed_time>%f</checkpoint_elapsed_time>\n"
                           "    <fraction_done>%f</fraction_done>\n"
                           "</active_task>\n",
                           slot->task->project.master_url, slot->task->name, checkpoint->cpu_time,
                           checkpoint->elapsed_time, fraction_done),
               0666, &ignored);
}

static AppStatus read_status(Arena *scratch, Connection *client)
{
    const char *message = channel_receive(scratch, &client->channels, FROM_APP_STATUS);
    if (!message || isnan(number_in(scratch, message, "<current_cpu_time>")))
        return (AppStatus){0};
    sporadic_take_wish(&client->sporadic, number_in(scratch, message, "<sporadic_ac>"));
    return (AppStatus){.is_attached = true,
                       .is_fresh = true,
                       .mentions_fraction = strstr(message, "<fraction_done>"),
                       .fraction_done = number_in(scratch, message, "<fraction_done>"),
                       .checkpoint_cpu_time = number_in(scratch, message, "<checkpoint_cpu_time>")};
}

static void keep_trickle(Arena *scratch, const Slot *slot)
{
    const char *kept;
    long long second = time(NULL);
    do
        kept = text_format(scratch, "%s/trickle_up_%s_%lld.xml", slot->project_directory,
                           text_replace(scratch, slot->task->name, "/", "_"), second++);
    while (path_exists(kept));
    Error ignored; /* The message then stays in the slot. */
    move_path(slot_path(scratch, slot, "trickle_up.xml"), kept, MOVE_TO_NEW_NAME, &ignored);
}

/* Nothing leaves the host, but the app gets the answer that it would get after a real upload. */
static void acknowledge_uploads(Arena *scratch, Connection *client)
{
    enum { UPLOADED = 0, ERROR_FOPEN = -108 };
    const Slot *slot = client->slot;
    FOR_EACH (name, directory_names(scratch, slot->directory)) {
        if (!starts_with(*name, UPLOAD_REQUEST_PREFIX))
            continue;
        remove_file(slot_path(scratch, slot, *name));
        const char *open_name = *name + strlen(UPLOAD_REQUEST_PREFIX);
        const TaskFile *file = task_find_file(slot->task, ROLE_OUTPUT, open_name);
        if (!file)
            continue;
        int status = slot_upload(slot, file) ? UPLOADED : ERROR_FOPEN;
        Error ignored; /* The app then goes on waiting, as it would for a slow upload. */
        client->upload_notice_due |= file_write(
            slot_path(scratch, slot, text_format(scratch, UPLOAD_STATUS_PREFIX "%s", open_name)),
            text_format(scratch, "<status>%d</status>\n", status), 0666, &ignored);
    }
}

static void read_trickles(Arena *scratch, Connection *client)
{
    const char *message = channel_receive(scratch, &client->channels, FROM_APP_TRICKLE);
    if (message && strstr(message, "<have_new_trickle_up/>"))
        keep_trickle(scratch, client->slot);
    if (message && strstr(message, "<have_new_upload_file/>"))
        acknowledge_uploads(scratch, client);
    if (client->upload_notice_due)
        client->upload_notice_due =
            !channel_send(&client->channels, TO_APP_TRICKLE, "<upload_file_status/>\n");
}

AppStatus client_side_exchange(Connection *client, pid_t app)
{
    SCOPED_ARENA(scratch);
    read_trickles(&scratch, client);
    AppStatus status = read_status(&scratch, client);
    sporadic_decide(&client->sporadic, running_seconds());
    status.is_attached |= send_heartbeat(&scratch, client, app);
    client->sporadic.rounds += status.is_attached;
    return status;
}

bool client_side_ask_to_quit(const Connection *client)
{
    return channel_send(&client->channels, TO_APP_CONTROL, "<quit/>");
}

bool client_side_set_suspended(const Connection *client, bool is_suspended)
{
    return channel_send(&client->channels, TO_APP_CONTROL,
                        is_suspended ? "<suspend/>" : "<resume/>");
}

bool client_side_has_unread_request(const Connection *client)
{
    return channel_is_full(&client->channels, TO_APP_CONTROL);
}
