/* Checks whether the client's account and its service let it open the GPUs' device files. */
#include "base/escape.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process_tree.h"
#include "doctor/account.h"
#include "doctor/client.h"
#include "inspect/gpu.h"
#include "service/devices.h"

#include <string.h>

#define NVIDIA_MEMORY_FILE "/dev/nvidia-uvm"
#define CLIENT_PROGRAMS "boinc|boinc_client|boinc-client"

typedef struct {
    const Service *service; /* It is NULL for a client that was started in another way. */
    const Account *account; /* The client has this when it is next started. */
    const Account *running; /* A service's client has this now, or it is NULL. */
    const char *doubt;      /* This keeps us from giving an all-clear, or it is NULL. */
} ClientRights;

/* NVIDIA's own driver computes without its render node, and without its other files. */
static Words needed_device_files(Arena *arena)
{
    Words needed = {0};
    FOR_EACH (path, gpu_device_files(arena)) {
        const char *driver = path_real(
            arena, text_format(arena, "/sys/class/drm/%s/device/driver", path_name(*path)));
        if (matches_any("/dev/nvidia[0-9]*|/dev/nvidiactl|" NVIDIA_MEMORY_FILE
                        "|/dev/dri/renderD*|/dev/dxg|" KFD_DEVICE_FILE,
                        *path) &&
            !text_equal(path_name(driver), "nvidia"))
            words_add(arena, &needed, *path);
    }
    return needed;
}

static const char *drop_in_remedy(Arena *arena, const Service *service, const char *line)
{
    const char *unit = shell_quote(arena, service->unit.name);
    return text_format(arena, "sudo systemctl edit %s, add `%s` under [Service], then %s", unit,
                       line, restart_text(arena, service));
}

static HostCheck forbidden_by_line(Arena *arena, const Service *service, const char *path,
                                   const ServiceLine *line, const char *cure)
{
    const char *problem = text_format(arena, "%s (%s) keeps the client from this device",
                                      line_text(arena, line), line_name(arena, line));
    return (HostCheck){
        path, "forbidden", problem,
        cure ? drop_in_remedy(arena, service, cure)
             : text_format(arena,
                           "take it out of that line, then sudo systemctl daemon-reload && %s",
                           restart_text(arena, service))};
}

/* Gives the line of an item that names `path` or a folder above it, or NULL. */
static const ServiceLine *line_that_covers(Arena *arena, ListItems items, const char *path)
{
    FOR_EACH (item, items) {
        Words parts = text_split(arena, item->text + strspn(item->text, "-+"), ":");
        const char *folder = parts.count ? path_real(arena, parts.items[0]) : "";
        if (*folder && (text_equal(path, folder) || path_is_below(path, folder)))
            return item->line;
    }
    return NULL;
}

/* The check has no name if the service has no line against the device. */
static HostCheck check_service(Arena *arena, const Service *service, const char *path)
{
    bool is_bound = line_that_covers(arena, service->binds, path);
    const ServiceLine *hiding = line_that_covers(arena, service->inaccessible, path);
    if (!hiding && !is_bound)
        hiding = line_that_covers(arena, service->temporary, path);
    if (hiding)
        return forbidden_by_line(arena, service, path, hiding, NULL);
    if (service->private_devices.value && !is_bound)
        return forbidden_by_line(arena, service, path, service->private_devices.line,
                                 "PrivateDevices=no");
    if (service_allows_device(service, path))
        return (HostCheck){0};
    const ServiceLine *policy = service->private_devices.line;
    if (service->device_policy.value != DEVICE_POLICY_AUTO)
        policy = service->device_policy.line;
    else if (service->allowed_devices.count)
        policy = service->allowed_devices.items[0].line;
    return forbidden_by_line(arena, service, path, policy,
                             text_format(arena, "DeviceAllow=%s rw", path));
}

static const char *permission_remedy(Arena *arena, const ClientRights *client, const char *path)
{
    const Account *account = client->account;
    const char *group = group_that_admits(arena, account, path),
               *folder = closed_folder(arena, account, path),
               *user = shell_quote(arena, account->name),
               *restart = restart_text(arena, client->service);
    if (group && account->is_dynamic)
        return drop_in_remedy(arena, client->service,
                              text_format(arena, "SupplementaryGroups=%s", group));
    if (group)
        return text_format(arena, "sudo usermod -aG %s %s, then %s%s", shell_quote(arena, group),
                           user, client->service ? "" : "log in again and ", restart);
    if (folder)
        return text_format(arena, "sudo chmod a+x %s, then %s", shell_quote(arena, folder),
                           restart);
    if (account->is_dynamic)
        return "give the file to a group with a udev rule, and name that in SupplementaryGroups=";
    return text_format(arena,
                       "sudo setfacl -m u:%s:rw %s, then %s (this lasts until the next boot)", user,
                       shell_quote(arena, path), restart);
}

static HostCheck check_account(Arena *arena, const ClientRights *client, const char *path)
{
    Answer next = account_may_use(client->account, path);
    Answer now = client->running ? account_may_use(client->running, path) : next;
    if (next == NO)
        return (HostCheck){
            path, now == YES ? "allowed until the client restarts" : "forbidden",
            text_format(arena, "the account %s may not open this device", client->account->name),
            permission_remedy(arena, client, path)};
    if (now == NO)
        return (HostCheck){
            path, "forbidden until the client restarts",
            "the running client still has the account and groups that it was started with",
            restart_text(arena, client->service)};
    if (next == UNKNOWN || now == UNKNOWN)
        return unknown_check(arena, path, "you may not read its permissions");
    return client->doubt ? unknown_check(arena, path,
                                         text_format(arena, "its permissions allow it, but %s",
                                                     client->doubt))
                         : (HostCheck){.name = path, .value = "allowed"};
}

/* A device may be forbidden for two reasons, and the user should learn of both at once. */
static void check_devices(Arena *arena, const ClientRights *client, HostChecks *checks)
{
    Words files = needed_device_files(arena);
    FOR_EACH (path, files) {
        HostCheck of_service =
            client->service ? check_service(arena, client->service, *path) : (HostCheck){0};
        HostCheck of_account = client->account
                                   ? check_account(arena, client, *path)
                                   : unknown_check(arena, *path, "the account is not known");
        if (of_service.name)
            *LIST_ADD(arena, checks) = of_service;
        if (!of_service.name || of_account.problem)
            *LIST_ADD(arena, checks) = of_account;
    }
    if (!files.count)
        *LIST_ADD(arena, checks) = (HostCheck){.name = "Device files", .value = "none found"};
    if (words_contain(files, "/dev/nvidiactl") && !words_contain(files, NVIDIA_MEMORY_FILE))
        *LIST_ADD(arena, checks) = unknown_check(
            arena, NVIDIA_MEMORY_FILE,
            "CUDA needs it, but it is not there; sudo nvidia-modprobe -u -c 0 makes it");
}

static const char *doubt_of_host(Arena *arena)
{
    return starts_with(file_head(arena, "/sys/fs/selinux/enforce", 8), "1")
               ? "SELinux has a say too"
               : NULL;
}

/* In some versions of systemd, ProtectClock closes every device that DeviceAllow does not name. */
static const char *doubt_of_service(Arena *arena, const Service *service, const Account *account)
{
    const char *doubt = doubt_of_host(arena);
    const ServiceLine *clock = NULL;
    FOR_EACH (line, service->lines) {
        const char *key = line->text.key;
        bool is_on = false;
        if (text_equal(key, "ProtectClock") && parse_boolean(line->text.value, &is_on))
            clock = is_on && !service->allowed_devices.count ? line : NULL;
        if (*line->text.value &&
            (matches_any("RootDirectory|RootImage|AppArmorProfile|SELinuxContext", key) ||
             (account->uid == 0 && text_equal(key, "CapabilityBoundingSet"))))
            doubt = text_format(arena, "%s may forbid it", line_text(arena, line));
    }
    return clock ? text_format(arena, "%s forbids it in some versions of systemd",
                               line_text(arena, clock))
                 : doubt;
}

static bool is_client(pid_t pid, ProcessStatus *status)
{
    return process_status(pid, 0, status) && matches_any(CLIENT_PROGRAMS, status->name) &&
           status->state != 'Z';
}

/* A child of the client has its name too, while it detects GPUs or is about to become an app. */
static Pids running_clients(Arena *arena)
{
    Pids clients = {0};
    FOR_EACH (pid, all_processes(arena)) {
        ProcessStatus status, parent;
        if (is_client(*pid, &status) && !is_client(status.parent, &parent))
            *LIST_ADD(arena, &clients) = *pid;
    }
    return clients;
}

/* Gives the numbers of the file system that the process has at /dev. The last mount is on top. */
static const char *device_folder_of(Arena *arena, const char *mountinfo)
{
    const char *numbers = "";
    FOR_EACH (line, text_split(arena, file_head(arena, mountinfo, 1 << 22), "\n")) {
        Words fields = text_split(arena, *line, " ");
        if (fields.count > 4 && text_equal(fields.items[4], "/dev"))
            numbers = fields.items[2];
    }
    return numbers;
}

static bool shares_our_devices(Arena *arena, pid_t pid)
{
    return text_equal(device_folder_of(arena, process_path(arena, pid, 0, "mountinfo")),
                      device_folder_of(arena, "/proc/self/mountinfo"));
}

static bool belongs_to_service(Arena *arena, const ClientRights *client, pid_t pid,
                               const Account *running)
{
    return strstr(process_file(arena, pid, 0, "cgroup"),
                  text_format(arena, "/%s\n", client->service->unit.name)) ||
           (client->account && running->uid == client->account->uid &&
            shares_our_devices(arena, pid));
}

/* Gives the running client that belongs to the service, or 0. */
static pid_t check_service_client(Arena *arena, const Service *service, Pids clients,
                                  HostChecks *checks)
{
    Account account, running;
    Error error;
    ClientRights client = {.service = service};
    if (is_empty(service->user.text) && strstr(service->unit.files.items[0], "/systemd/user/")) {
        *LIST_ADD(arena, checks) = unknown_check(arena, "Account", "this is a user's own service");
    } else if (!account_of_service(arena, service, &account, &error)) {
        *LIST_ADD(arena, checks) = unknown_check(arena, "Account", error.text);
    } else {
        client =
            (ClientRights){service, &account, NULL, doubt_of_service(arena, service, &account)};
        *LIST_ADD(arena, checks) = (HostCheck){.name = "Account", .value = account.name};
    }
    pid_t own = 0;
    FOR_EACH (pid, clients)
        if (!own && account_of_process(arena, *pid, &running) &&
            belongs_to_service(arena, &client, *pid, &running))
            own = *pid;
    if (own)
        client.running = &running;
    if (own && !service->private_devices.value && !shares_our_devices(arena, own))
        client.doubt =
            "the running client has a /dev of its own; restart it if you have changed the service";
    *LIST_ADD(arena, checks) =
        (HostCheck){.name = "Process", .value = own ? text_format(arena, "%d", own) : "none seen"};
    check_devices(arena, &client, checks);
    return own;
}

void check_client_devices(Arena *arena, const Service *service, HostChecks *checks)
{
    Pids clients = running_clients(arena);
    pid_t own = service ? check_service_client(arena, service, clients, checks) : 0;
    FOR_EACH (pid, clients) {
        Account account;
        if (*pid == own || !account_of_process(arena, *pid, &account))
            continue;
        *LIST_ADD(arena, checks) =
            (HostCheck){.name = service ? "Another process" : "Process",
                        .value = text_format(arena, "%d, of the account %s", *pid, account.name)};
        bool is_of_unit = strstr(process_file(arena, *pid, 0, "cgroup"), "/system.slice/");
        const char *doubt =
            is_of_unit ? "its service may not; name that with --service" : doubt_of_host(arena);
        if (shares_our_devices(arena, *pid))
            check_devices(arena, &(ClientRights){.account = &account, .doubt = doubt}, checks);
        else
            *LIST_ADD(arena, checks) =
                unknown_check(arena, "Device files", "it has a /dev of its own, as in a container");
    }
}
