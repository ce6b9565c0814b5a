#include "replay/reproduction.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/variables.h"
#include "bundle/saved.h"
#include "bundle/variables.h"
#include "replay/failure_source.h"
#include "report/failure.h"

#include <string.h>

#define OWN_OPTIONS "--own-options"

/* A report comes from a stranger, so it may set only these. None starts a program, or says where
 * something is written. The options of a row replace each other. */
static const char *const safe_options[] = {
    "--plain|--standalone", "--resume",      "--client-priority", "--startup-timeout",
    "--stall-timeout",      "--timeout",     "--stop-after",      "--checkpoint-period",
    DISTURB_OPTION,         "--cpu-profile", "--gpu-trace",       "--gpu-wait",
    "--gpu-timeline",       "--cpu-as-gpu",  DRIVER_OPTION,       "--opencl-force",
    "--cuda-force",         "--record",      "--record-from",     "--record-limit",
};

typedef struct {
    Arena *arena;
    TaskRequest *request;
    ReplayOptions *options;
    const Conditions *reported;
    Conditions own;
    Reproduction *reproduction;
} Applying;

static void note_omission(const Applying *applying, const char *option, const char *reason)
{
    Arena *arena = applying->arena;
    words_format(arena, &applying->reproduction->not_reproduced, "%s was not applied: %s",
                 shell_command(arena, option_words(arena, option)), reason);
}

static bool add_option(const Applying *applying, const char *option, Error *error)
{
    Arena *arena = applying->arena;
    ReplayOptions *options = applying->options;
    if (!options->add_option(arena, option, applying->request, options, error))
        return false;
    words_extend(arena, &applying->reproduction->applied, option_words(arena, option));
    return true;
}

/* A path that the reported run lacked too may be the very cause of its failure. */
static const char *obstacle_to_variable(const Applying *applying, const char *variable,
                                        bool was_inherited)
{
    Arena *arena = applying->arena;
    if (applying->options->own_options)
        return "you gave " OWN_OPTIONS;
    if (!variables_not_in(arena, WORDS(arena, variable), applying->own.variables).count)
        return "you set it otherwise";
    FOR_EACH (path, absent_paths_in(arena, variable))
        if (!words_contain(applying->reported->absent_paths, *path))
            return text_format(arena, "this host has no %s", *path);
    return reason_to_withhold(variable, was_inherited);
}

static void apply_variables(const Applying *applying, Words variables, bool were_inherited)
{
    Arena *arena = applying->arena;
    FOR_EACH (variable, variables) {
        const char *name = variable_name(arena, *variable);
        bool is_set_already =
            text_equal(variable_value(applying->own.variables, name), *variable + strlen(name) + 1);
        if (is_set_already && (were_inherited || words_contain(applying->own.variables, *variable)))
            continue;
        const char *option = text_format(arena, "--env=%s", *variable),
                   *obstacle = obstacle_to_variable(applying, *variable, were_inherited);
        Error error;
        if (obstacle || !add_option(applying, option, &error))
            note_omission(applying, option, obstacle ? obstacle : error.text);
    }
}

static const char *safe_row(Arena *arena, const char *option)
{
    FOR_EACH_ROW (row, safe_options)
        if (matches_any(*row, option_words(arena, option).items[0]))
            return *row;
    return NULL;
}

static const char *obstacle_to_option(const Applying *applying, const char *option)
{
    Arena *arena = applying->arena;
    const char *row = safe_row(arena, option);
    /* A move may name a library, which the app would load. */
    if (!row || starts_with(option, DISTURB_OPTION "=move"))
        return "a report may not set it";
    FOR_EACH (own, applying->own.options)
        if (safe_row(arena, *own) == row)
            return "you gave another";
    return applying->options->own_options ? "you gave " OWN_OPTIONS : NULL;
}

/* A driver's path holds on one host only, so another goes by the name of its platform. A relative
 * path would be taken from the user's own working directory. */
static bool add_driver(const Applying *applying, const char *option, Error *error)
{
    Arena *arena = applying->arena;
    Words platform = applying->reported->opencl_platform;
    const char *given = option + strlen(DRIVER_OPTION "=");
    bool is_path = strchr(given, '/') || path_exists(given) || ends_with(given, ".icd");
    if (!is_path || (*given == '/' && path_exists(given)))
        return add_option(applying, option, error);
    if (!platform.count || strchr(platform.items[0], '/') || path_exists(platform.items[0]))
        return FAIL(error, CAUSE_MISSING_INPUT, "that is a path on the reporter's host");
    if (!add_option(applying, text_format(arena, DRIVER_OPTION "=%s", platform.items[0]), error))
        return false;
    note_omission(applying, option, "it is not here, so this host's driver of that name was used");
    return true;
}

static void apply_options(const Applying *applying)
{
    FOR_EACH (option, applying->reported->options) {
        if (words_contain(applying->own.options, *option))
            continue;
        const char *obstacle = obstacle_to_option(applying, *option);
        Error error;
        if (obstacle || !(starts_with(*option, DRIVER_OPTION "=") ? add_driver : add_option)(
                            applying, *option, &error))
            note_omission(applying, *option, obstacle ? obstacle : error.text);
    }
}

static void note_users_changes(const Applying *applying, Words changes)
{
    Arena *arena = applying->arena;
    const Conditions *reported = applying->reported, *own = &applying->own;
    Words *notes = &applying->reproduction->not_reproduced, tool = applying->options->tool;
    FOR_EACH (option, own->options)
        if (!words_contain(reported->options, *option))
            words_extend(arena, &changes, option_words(arena, *option));
    FOR_EACH (variable, own->variables)
        if (!words_contain(reported->variables, *variable) &&
            !words_contain(reported->inherited, *variable))
            words_extend(arena, &changes, WORDS(arena, "--env", *variable));
    if (changes.count)
        words_format(arena, notes, "you gave %s", shell_command(arena, changes));
    if (words_equal(tool, reported->tool))
        return;
    if (reported->tool.count)
        words_format(arena, notes, "the reporter's tool was not started: %s",
                     shell_command(arena, reported->tool));
    if (tool.count)
        words_format(arena, notes, "you gave the tool %s", shell_command(arena, tool));
}

Words replay_words(Arena *arena, const ReplayOptions *options, Words tool)
{
    Words words = words_copy(arena, options->task_words);
    words_extend(arena, &words, options->run_words);
    if (tool.count)
        words_add(arena, &words, "--");
    words_extend(arena, &words, tool);
    return words;
}

static void apply(Arena *arena, TaskRequest *request, ReplayOptions *options,
                  Reproduction *reproduction)
{
    const Conditions *reported = &reproduction->bug->conditions;
    Applying applying = {arena, request, options, reported, .reproduction = reproduction};
    Words changes = changes_to_task(arena, options);
    reproduction->own_words = replay_words(arena, options, (Words){0});
    conditions_add_words(arena, &applying.own, options->run_words);
    if (request->resume || request->resume_where_possible)
        words_add(arena, &applying.own.options, "--resume");
    /* The other trials of a batch share these lists. */
    Words *lists[] = {&options->task_words, &options->run_words, &options->variables};
    FOR_EACH_ROW (list, lists)
        **list = words_copy(arena, **list);
    apply_variables(&applying, reported->inherited, true);
    apply_variables(&applying, reported->variables, false);
    apply_options(&applying);
    note_users_changes(&applying, changes);
    FOR_EACH (unknown, reported->not_recorded)
        words_format(arena, &reproduction->not_reproduced, "the report lacks %s", *unknown);
    /* A command that we suggest spells the report's options out, so it must not get them twice. */
    if (!options->own_options)
        words_add(arena, &options->task_words, OWN_OPTIONS);
}

/* The options decide how the task is set up, but are known only once it has been unpacked. */
static bool select_again(Arena *arena, TaskRequest request, const char *folder,
                         Selection *selection, Error *error)
{
    const char *unpacked = selection->unpacked;
    selection->unpacked = NULL;
    selection_release(selection);
    *selection = (Selection){.unpacked = unpacked};
    request.wu = folder;
    return select_task(arena, &request, selection, error);
}

bool select_for_replay(Arena *arena, TaskRequest *request, ReplayOptions *options,
                       Selection *selection, const Reproduction **reproduction, Error *error)
{
    *reproduction = NULL;
    if (!select_task(arena, request, selection, error))
        return false;
    const char *folder = folder_of_work_unit(arena, request->wu, selection->unpacked);
    BugReport *bug = NULL;
    if (folder && !bug_report_read(arena, folder, &bug, error))
        return selection->unpacked && name_archive_in_error(request->wu, folder, error);
    if (!bug)
        return true;
    Reproduction made = {.bug = bug};
    apply(arena, request, options, &made);
    *reproduction = ARENA_COPY(arena, made);
    /* `batch --bless` drops what is expected, and would then take the reported wrong results. */
    bool must_compare = text_equal(request->expect, "none") &&
                        !words_contain(made.own_words, "--expect") &&
                        failure_signature(arena, bug->report).cause == CAUSE_RESULT_DIFFERS;
    request->expect = must_compare ? NULL : request->expect;
    return (!made.applied.count && !must_compare) ||
           select_again(arena, *request, folder, selection, error);
}
