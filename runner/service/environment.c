#include "service/environment.h"

#include "base/file.h"
#include "base/path.h"
#include "base/variables.h"

#include <errno.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

enum { MOST_VARIABLES = 2000 };

static const struct passwd *account_of(const Service *service)
{
    long number;
    const char *user = service->user.text;
    if (!user)
        return NULL;
    return parse_integer(user, &number) ? getpwuid((uid_t)number) : getpwnam(user);
}

const char *real_data_directory(Arena *arena, const Service *service)
{
    const char *given = service->working_directory.text;
    const struct passwd *account = account_of(service);
    const char *path = given ? given + (*given == '-') : "~";
    if (text_equal(path, "~"))
        path = account ? text_copy(arena, account->pw_dir) : "";
    return *path == '/' && !matches_any("/|/tmp|/var/tmp", path_resolved(arena, path)) ? path
                                                                                       : NULL;
}

Words service_client_folders(Arena *arena, const Service *service)
{
    Words folders = WORDS(arena, "/etc/boinc-client", "/var/lib/boinc", "/var/lib/boinc-client");
    const char *data = real_data_directory(arena, service);
    if (data)
        words_add(arena, &folders, data);
    FOR_EACH (item, service->state_directories)
        words_format(arena, &folders, "/var/lib/%.*s", (int)strcspn(item->text, ":"), item->text);
    return folders;
}

/* With no such account here, its home is taken to be the data directory, as packages make it. */
static void add_account(Arena *arena, const Service *service, const char *data_directory,
                        Words *environment)
{
    if (!service->user.text && !service->dynamic_user.value)
        return;
    const char *data = real_data_directory(arena, service);
    const struct passwd *account = account_of(service);
    const char *name = account ? account->pw_name : service->user.text, *home = data_directory;
    if (account && !same_file(account->pw_dir, data ? data : "") &&
        !text_equal(account->pw_dir, data))
        home = account->pw_dir;
    words_format(arena, environment, "HOME=%s", home);
    words_format(arena, environment, "USER=%s", name ? name : "boinc");
    words_format(arena, environment, "LOGNAME=%s", name ? name : "boinc");
    if (account && !matches_any("*/nologin|*/false", account->pw_shell))
        words_format(arena, environment, "SHELL=%s", account->pw_shell);
}

static void add_locale(Arena *arena, Words *environment)
{
    const char *file = is_file("/etc/locale.conf") ? "/etc/locale.conf" : "/etc/default/locale";
    words_add(arena, environment, "LANG=C.UTF-8");
    FOR_EACH (variable, parse_environment_text(arena, file_head(arena, file, 65536)))
        if (matches_any("LANG=?*|LANGUAGE=?*|LC_*=?*", *variable) &&
            !starts_with(*variable, "LC_ALL="))
            variables_put(arena, environment, *variable);
}

static bool add_file(Arena *arena, const Service *service, const ListItem *item, Words *variables,
                     Error *error)
{
    const char *pattern = item->text + (*item->text == '-'), *text;
    Words files = paths_matching(arena, pattern);
    if (!files.count && access(path_directory(arena, pattern), R_OK | X_OK) != 0 && errno == EACCES)
        files = WORDS(arena, pattern);
    if (!files.count && pattern == item->text)
        return FAIL(error, CAUSE_BAD_INPUT,
                    "systemd would not start %s: its EnvironmentFile (%s) %s does not exist",
                    service->unit.name, line_name(arena, item->line), pattern);
    FOR_EACH (file, files) {
        if (access(*file, R_OK) != 0) {
            line_not_imitated(item->line, "your account may not read that file");
            continue;
        }
        if (!read_systemd_file(arena, *file, &text, error))
            return false;
        words_extend(arena, variables, parse_environment_text(arena, text));
        if (variables->count > MOST_VARIABLES)
            return FAIL(error, CAUSE_BAD_INPUT, "cannot read %s: it makes over %d variables", *file,
                        MOST_VARIABLES);
    }
    return true;
}

static const char *with_our_directory(Arena *arena, const char *variable, const char *real,
                                      const char *ours)
{
    const char *value = strchr(variable, '=') + 1;
    if (!real || *value != '/' || strchr(value, ':'))
        return variable;
    const char *path = path_resolved(arena, value), *folder = path_resolved(arena, real);
    /* The run's directory has none of the client's files, so a path to one of them stays. */
    if (!path_is_within(path, folder) || is_file(path))
        return variable;
    return text_format(arena, "%.*s%s%s", (int)(value - variable), variable, ours,
                       path + strlen(folder));
}

static bool is_unset(const Service *service, const char *variable)
{
    FOR_EACH (item, service->unset_environment)
        if (text_equal(item->text, variable) ||
            (!strchr(item->text, '=') && starts_with(variable, item->text) &&
             variable[strlen(item->text)] == '='))
            return true;
    return false;
}

bool service_environment(Arena *arena, const Service *service, const char *data_directory,
                         Words *environment, Error *error)
{
    Words all = WORDS(arena, "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
    add_locale(arena, &all);
    add_account(arena, service, data_directory, &all);
    Words given = {0};
    FOR_EACH (item, service->environment)
        words_add(arena, &given, item->text);
    FOR_EACH (item, service->environment_files)
        if (!add_file(arena, service, item, &given, error))
            return false;
    const char *real = real_data_directory(arena, service);
    FOR_EACH (variable, given)
        variables_put(arena, &all, with_our_directory(arena, *variable, real, data_directory));
    *environment = (Words){0};
    FOR_EACH (variable, all)
        if (!is_unset(service, *variable))
            words_add(arena, environment, *variable);
    return true;
}
