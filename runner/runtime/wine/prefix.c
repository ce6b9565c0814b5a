/* Each run has a Wine prefix of its own, and therefore its own wineserver. That prefix holds only a
 * copy of the registry, and links to the drives of a complete prefix that all runs share. */
#include "runtime/wine/wine.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/copy.h"
#include "base/destination.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "inspect/binary.h"
#include "slot/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

/* Wine's debugger would wait for a click, and it makes some crashes exit with status 0. The other
 * DLLs would add to the user's menus, or ask to download Mono and Gecko. */
static const char *const disabled_modules[] = {"winedbg.exe", "winemenubuilder.exe", "mscoree",
                                               "mshtml"};

/* Of two entries with one name Wine takes the later, so the user's come last. It looks for "*name"
 * only after "name", so such an entry of the user's has to replace ours. */
static const char *overrides_with(Arena *arena, const char *users)
{
    Words entries = {0};
    FOR_EACH_ROW (name, disabled_modules)
        if (!users || !strcasestr(users, text_format(arena, "*%s", *name)))
            words_format(arena, &entries, "%s=d", *name);
    if (!is_empty(users))
        words_add(arena, &entries, users);
    return words_join(arena, entries, ";");
}

static Words variables_for(Arena *arena, const char *prefix, const Words *base, Words users)
{
    Words variables = {0};
    const char *debug = variable_value_over(base, users, "WINEDEBUG");
    words_format(arena, &variables, "WINEPREFIX=%s", prefix);
    words_format(arena, &variables, "WINEDLLOVERRIDES=%s",
                 overrides_with(arena, variable_value_over(base, users, "WINEDLLOVERRIDES")));
    words_format(arena, &variables, "WINEDEBUG=%s,err+module", is_empty(debug) ? "-all" : debug);
    return variables;
}

static const char *cached_prefix(Arena *arena, const char *loader)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (is_empty(cache) && is_empty(home))
        return NULL;
    Words environment =
        runtime_environment(arena, &wine_runtime, variables_for(arena, "/", NULL, (Words){0}));
    ChildCommand command = {WORDS(arena, loader, "--version"), environment, .seconds = 20};
    const char *version = strstr(command_output(arena, &command, NULL), "wine-");
    version = version ? text_slice(arena, version, strcspn(version, " \n")) : "wine";
    return path_absolute(
        arena, text_format(arena, "%s%s/boinc-replay/%s%s", is_empty(cache) ? home : cache,
                           is_empty(cache) ? "/.cache" : "", safe_file_name(arena, version, 40),
                           wine_dll_directory(arena, true) ? "-with-32" : ""));
}

static bool is_prefix(Arena *arena, const char *path)
{
    return is_file(path_join(arena, path, "system.reg")) &&
           is_directory(path_join(arena, path, "drive_c"));
}

/* The log is also a lock, because another run may be making the same prefix just now. */
static bool make_prefix(Arena *arena, const char *loader, const char *prefix, Error *error)
{
    if (!destination_file(arena, "Wine's prefix, which XDG_CACHE_HOME can move,", prefix, &prefix,
                          error) ||
        !make_parent_directories(prefix, 0777, error))
        return false;
    const char *log = text_format(arena, "%s.log", prefix);
    AUTO_CLOSE int lock = file_open(log, O_RDWR | O_CREAT, 0666, error);
    if (lock < 0)
        return false;
    for (; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; sleep_seconds(0.1))
        if (!check_interrupt(error))
            return false;
    if (is_prefix(arena, prefix))
        return true;
    AUTO_REMOVE const char *partial = NULL;
    if (!make_temporary_directory(arena, path_directory(arena, prefix), &partial, error))
        return false;
    /* All later runs share this prefix, so one run's overrides must not shape it. */
    Words variables = variables_for(arena, partial, NULL, WORDS(arena, "WINEDLLOVERRIDES="));
    words_extend(arena, &variables, WORDS(arena, "DISPLAY=", "WAYLAND_DISPLAY="));
    Words environment = runtime_environment(arena, &wine_runtime, variables);
    Launch launch = {.argv = WORDS(arena, loader, "wineboot", "--init"),
                     .environment = variables_without(arena, environment, "WINEARCH"),
                     .directory = "/",
                     .stderr_path = log};
    bool made = wine_run_to_end(&launch, error) &&
                (is_prefix(arena, partial) ||
                 FAIL(error, CAUSE_CANNOT_START, "Wine could not make the prefix %s: %s", prefix,
                      file_last_line(arena, log)));
    if (made)
        remove_tree(prefix);
    return made && move_path(partial, prefix, MOVE_TO_NEW_NAME, error);
}

static bool link_to(Arena *arena, const char *target, const char *folder, const char *name,
                    Error *error)
{
    const char *path = path_join(arena, folder, name);
    remove_file(path);
    return make_symbolic_link(target, path, error);
}

/* The word "disable" keeps a newer Wine from updating drive C:, which other runs or the user share
 * with us. */
static bool clone_prefix(Arena *arena, const char *whole, const char *clone,
                         const char *run_directory, Error *error)
{
    const char *drives = path_join(arena, clone, "dosdevices");
    if (!make_directories(drives, 0777, error) ||
        !file_write(path_join(arena, clone, ".update-timestamp"), "disable\n", 0666, error))
        return false;
    FOR_EACH (file, paths_matching(arena, path_join(arena, glob_escape(arena, whole), "*.reg")))
        if (!file_copy(*file, path_join(arena, clone, path_name(*file)), 0644, error))
            return false;
    Words letters =
        paths_matching(arena, path_join(arena, glob_escape(arena, whole), "dosdevices/[a-z]:"));
    FOR_EACH (letter, letters)
        if (!link_to(arena, *letter, drives, path_name(*letter), error))
            return false;
    return link_to(arena, path_join(arena, whole, "drive_c"), clone, "drive_c", error) &&
           link_to(arena, "/", drives, "z:", error) &&
           link_to(arena, run_directory, drives, text_lower(arena, RUN_DRIVE), error);
}

static bool suits_program(Arena *arena, const char *prefix, bool only_32_bits, bool app_is_32_bits,
                          const char *name, Error *error)
{
    if (only_32_bits)
        return app_is_32_bits ||
               FAIL(error, CAUSE_CANNOT_START,
                    "cannot start %s: it is a 64-bit program, and the prefix %s is a 32-bit one",
                    name, prefix);
    return !app_is_32_bits ||
           is_file(path_join(arena, prefix, "drive_c/windows/syswow64/ntdll.dll")) ||
           FAIL(error, CAUSE_CANNOT_START,
                "cannot start %s: it is a 32-bit Windows program, and the prefix %s was made by a "
                "Wine that lacks its 32-bit half; " WINE32_REMEDY,
                name, prefix);
}

/* Gives the user's prefix, or else the cached one, which is made if it is absent. */
static bool find_shared_prefix(Arena *arena, const char *loader, const char *users,
                               const char **prefix, Error *error)
{
    *prefix = users ? path_real(arena, users) : cached_prefix(arena, loader);
    if (!*prefix)
        return FAIL(error, CAUSE_CANNOT_START,
                    "there is no HOME to keep a Wine prefix in; set it, or give --wine-prefix");
    if (is_prefix(arena, *prefix))
        return true;
    return users ? FAIL(error, CAUSE_BAD_INPUT,
                        "--wine-prefix %s is not a Wine prefix; `wineboot` makes one", users)
                 : make_prefix(arena, loader, *prefix, error);
}

static void put_behind_loader(Arena *arena, const char *loader, Wine *wine, RuntimeSetup *setup)
{
    Words argv = WORDS(arena, loader);
    words_extend(arena, &argv, setup->argv);
    setup->argv = argv;
    setup->program = loader;
    setup->state = wine;
    FOR_EACH (variable, wine->variables)
        variables_put(arena, &setup->variables, *variable);
    /* Wine then logs where it loads each of the app's modules, which locates a crash. */
    variables_put(arena, &setup->variables,
                  text_format(arena, "WINEDEBUG=%s,trace+loaddll",
                              variable_value(wine->variables, "WINEDEBUG")));
    /* The Windows client leaves stderr.txt to the app. */
    setup->stderr_path = path_join(arena, setup->directory, "wine.log");
    if (!wine->bridge)
        setup->no_messages_warning = "the app ran standalone, since this build has no bridge for "
                                     "Wine; see `boinc-replay doctor`";
}

/* An app that is told a pid which Windows does not know takes its client for gone. */
static bool has_client_id(const Wine *wine, const Slot *slot, Error *error)
{
    return wine->bridge || !slot->task->layout->names_client ||
           FAIL(error, CAUSE_CANNOT_START,
                "cannot start %s: it needs a Windows process as its lifeline, and this build has "
                "no bridge for Wine; see `boinc-replay doctor`",
                path_name(slot->program));
}

bool wine_prepare(Arena *arena, const RuntimeOptions *options, RuntimeSetup *setup, Error *error)
{
    const char *program = setup->slot->program, *name = path_name(program), *shared;
    bool is_32_bits = text_equal(binary_facts(arena, program).architecture, "x86");
    const char *loader = find_wine(arena, is_32_bits), *general = find_wine(arena, false);
    if (!loader || !general)
        return FAIL(
            error, CAUSE_CANNOT_START,
            "cannot start %s: it is a Windows program, and there is no Wine; install " WINE_PACKAGES
            ", or give a Linux build with --app PATH",
            name);
    if (!find_shared_prefix(arena, general, options->wine_prefix, &shared, error))
        return false;
    bool only_32_bits =
        strstr(file_head(arena, path_join(arena, shared, "system.reg"), 512), "#arch=win32");
    Wine wine = {.prefix = path_join(arena, setup->directory, "prefix"),
                 .bridge = find_bridge(arena, only_32_bits),
                 .bridge_loader = only_32_bits ? loader : general};
    wine.variables = variables_for(arena, wine.prefix, setup->base_environment, setup->variables);
    wine.variables_without_unit = variables_for(arena, wine.prefix, &(Words){0}, setup->variables);
    words_add(arena, &wine.variables, only_32_bits ? "WINEARCH=win32" : "WINEARCH=win64");
    words_add(arena, &setup->shared_folders, shared);
    put_behind_loader(arena, loader, ARENA_COPY(arena, wine), setup);
    return has_client_id(&wine, setup->slot, error) &&
           suits_program(arena, shared, only_32_bits, is_32_bits, name, error) &&
           clone_prefix(arena, shared, wine.prefix, path_directory(arena, setup->directory), error);
}
