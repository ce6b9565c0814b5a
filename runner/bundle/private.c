#include "bundle/private.h"

#include "base/path.h"
#include "base/variables.h"
#include "privacy/search.h"
#include "privacy/variables.h"
#include "task/secrets.h"
#include "task/url.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

/* These accounts name nobody, and are words that any log may use. */
#define COMMON_ACCOUNTS "root|nobody|boinc*|user|admin|guest|test|build|runner"

Scrubber scrubber_of_task(Arena *arena, const Task *task)
{
    Privacy privacy = task_privacy(arena, task);
    const Project *project = &task->project;
    const char *home = getenv("HOME"), *host_info = task->client.host_info;
    struct utsname host = {0};
    uname(&host);
    privacy_add_name(arena, &privacy, project->user_name, ANONYMOUS_USER);
    privacy_add_name(arena, &privacy, project->team_name, ANONYMOUS_TEAM);
    privacy_add_name(arena, &privacy, host.nodename, ANONYMOUS_HOST);
    privacy_add_name(arena, &privacy, home ? home : "", "/home/" ANONYMOUS_USER);
    const double credits[] = {project->user_total_credit, project->user_expavg_credit,
                              project->host_total_credit, project->host_expavg_credit};
    FOR_EACH_ROW (credit, credits)
        privacy_add_name(arena, &privacy, text_format(arena, "%f", *credit), "0");
    privacy_learn_from(arena, &privacy, (MappedFile){host_info, strlen(host_info)});
    return scrubber_new(arena, privacy);
}

Scrubber scrubber_of_failed_run(const Scrubber *of_task, const BugReport *bug)
{
    Arena *arena = of_task->arena;
    Privacy privacy = privacy_copy(arena, &of_task->privacy);
    const struct passwd *account = getpwuid(getuid());
    const char *const names[] = {account ? account->pw_name : NULL, getenv("USER"),
                                 getenv("SUDO_USER")};
    FOR_EACH_ROW (name, names)
        if (*name && !matches_any(COMMON_ACCOUNTS, *name))
            privacy_add_name(arena, &privacy, *name, ANONYMOUS_USER);
    privacy_add_name(arena, &privacy, json_text_at(bug->report, "run_directory"), ANONYMOUS_RUN);
    privacy_learn_words(arena, &privacy, environment_with(arena, (Words){0}));
    privacy_learn_words(arena, &privacy, bug->conditions.variables);
    privacy_learn_words(arena, &privacy, bug->conditions.tool);
    return scrubber_new(arena, privacy);
}

/* Finds the client that the task came from. A run may come from another host, where the same path
 * held a different client, so the host's CPID decides unless the task was read straight from a data
 * directory or has no CPID. */
static const ClientDirectory *client_of_task(Arena *arena, const Task *task)
{
    const char *cpid = text_between(arena, task->client.host_info, "<host_cpid>", "<");
    if (!task->client_values)
        return NULL;
    FOR_EACH (directory, task->client_values->directories) {
        bool is_its_own = is_empty(cpid) || *task->data_directory
                              ? same_file(directory->path, task->client.origin)
                              : text_equal(directory->host_cpid, text_trim(arena, cpid));
        if (is_its_own && (directory->has_state || directory->has_account_key))
            return directory;
    }
    return NULL;
}

/* A task whose host has the anonymous name came from an earlier capture, not from a client. */
static bool came_from_client(const Task *task)
{
    const char *host_info = task->client.host_info;
    return *task->client.origin || (*host_info && !strstr(host_info, ANONYMOUS_HOST));
}

const char *warning_of_unknown_secrets(Arena *arena, const Task *task, bool is_all_from_server)
{
    const ClientDirectory *client = client_of_task(arena, task);
    if (!client)
        return came_from_client(task)
                   ? "the files of the client that this task came from were not found, so its "
                     "keys, passwords and ids are not all known, and one that no tag marks may "
                     "have been saved; --data-dir names that client's directory"
                   : NULL;
    /* Linux packages make the GUI password unreadable to users. No server ever learns it, so it
     * cannot be in a work unit that came entirely from the server. */
    Words unreadable = {0};
    FOR_EACH (path, client->unreadable)
        if (!is_all_from_server || !text_equal(path_name(*path), GUI_PASSWORD_FILE))
            words_add(arena, &unreadable, *path);
    return unreadable.count
               ? text_format(arena,
                             "cannot read %s, so a key or a password from there is not "
                             "known, and was not looked for",
                             words_join(arena, unreadable, ", "))
               : NULL;
}

/* A name may turn up in an input by chance, so only a secret justifies changing an input. A program
 * is changed only for a certain secret, since its help text may well show a made-up URL with a
 * password. */
Treatments treatments_for(const Task *task, bool keeps_identity)
{
    SCOPED_ARENA(scratch);
    static const char taken_out[] = "a secret was taken out of {}";
    const ClientDirectory *client = client_of_task(&scratch, task);
    bool may_have_key =
        task->client_values && (*task->project.master_url || came_from_client(task));
    unsigned keys = may_have_key && !(client && client->has_account_key) ? PRIVATE_KEY_SHAPE : 0;
    unsigned all = ALL_SECRETS | (keeps_identity ? 0 : ALL_NAMES), names = all & PRIVATE_NAME;
    return (Treatments){
        .app_file = {PRIVATE_SECRET, PRIVATE_WORD_SECRET | names, taken_out},
        .input = {ALL_SECRETS, names | keys, taken_out},
        .command_line = {all, keys, "private text was replaced in {}"},
        .description = {all, 0, NULL},
        .result = {all, keys, NULL},
        .state = {all, keys,
                  "private text was replaced in the checkpoint's {}, which the app may notice"},
        .log = {all, keys, NULL},
    };
}

static void scrub_argument(Scrubber *scrubber, const Treatments *treatments, const char **text)
{
    static const char place[] = "the command line";
    const char *clean = without_url_secrets(scrubber->arena, *text);
    if (!text_equal(clean, *text))
        scrubber_note(scrubber, treatments->command_line.warning, place);
    *text = scrub_text(scrubber, &treatments->command_line, clean, place);
}

static void forget_identity(Task *task)
{
    Project *project = &task->project;
    project->user_name = *project->user_name ? ANONYMOUS_USER : "";
    project->team_name = *project->team_name ? ANONYMOUS_TEAM : "";
    project->userid = project->teamid = project->hostid = 0;
    /* Credits identify the volunteer, because projects publish them. */
    project->user_total_credit = project->user_expavg_credit = 0;
    project->host_total_credit = project->host_expavg_credit = 0;
    task->client.acct_mgr_url = "";
}

void scrub_description(Scrubber *scrubber, const Treatments *treatments, Task *task)
{
    Project *project = &task->project;
    Client *client = &task->client;
    const char **texts[] = {&project->preferences, &project->symstore, &client->acct_mgr_url,
                            &client->host_info, &client->global_preferences};
    FOR_EACH_ROW (text, texts)
        **text = scrub_text(scrubber, &treatments->description,
                            without_url_secrets(scrubber->arena, **text), "the description");
    scrub_argument(scrubber, treatments, &task->workunit.command_line);
    scrub_argument(scrubber, treatments, &task->version.usage.cmdline);
    FOR_EACH (word, task->extra_args)
        scrub_argument(scrubber, treatments, word);
    FOR_EACH (rule, task->rules)
        rule->command =
            scrub_text(scrubber, &treatments->description, rule->command, "the description");
    if (treatments->description.removed & ALL_NAMES)
        forget_identity(task);
}
