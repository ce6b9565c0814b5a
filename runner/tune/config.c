#include "tune/config.h"

#include "base/decode.h"
#include "base/path.h"
#include "task/app_config.h"
#include "task/app_config_check.h"
#include "tune/config_edit.h"

#include <math.h>
#include <string.h>

#define EMPTY_CONFIG "<app_config>\n</app_config>\n"

enum { LARGEST_CONFIG = 1 << 20 };

/* The client keeps the last of several values. */
static void read_cap(Arena *arena, const XmlNode *parent, const char *name, double *cap)
{
    FOR_EACH_CHILD (node, parent)
        if (xml_is(node, name) && !parse_real(text_trim(arena, node->text), cap))
            *cap = 0;
}

static void read_entries(Arena *arena, const XmlNode *root, const AppVersion *version,
                         UsersConfig *config)
{
    read_cap(arena, root, "project_max_concurrent", &config->project_cap);
    FOR_EACH_CHILD (node, root) {
        if (xml_is(node, "app") && text_equal(xml_text(arena, node, "name"), version->app_name))
            read_cap(arena, node, "max_concurrent", &config->app_cap);
        config->has_version |=
            xml_is(node, "app_version") &&
            text_equal(xml_text(arena, node, "app_name"), version->app_name) &&
            text_equal(xml_text(arena, node, "plan_class"), version->usage.plan_class);
    }
}

long most_tasks_allowed(const UsersConfig *config)
{
    return (long)fmin(fmin(config->app_cap >= 1 ? config->app_cap : INFINITY,
                           config->project_cap >= 1 ? config->project_cap : INFINITY),
                      MOST_TASKS_AT_ONCE);
}

static bool read_file(Arena *arena, const AppVersion *version, UsersConfig *config, Error *error)
{
    Buffer text = {0};
    if (!read_text_file(arena, config->path, LARGEST_CONFIG, &text, error) ||
        !xml_read_optional(arena, config->path, "app_config", &config->root, error))
        return false;
    read_entries(arena, config->root, version, config);
    /* A file with only comments is idle, and they are kept. */
    config->text = config->root ? buffer_text(&text)
                                : text_format(arena, "%s%s", buffer_text(&text), EMPTY_CONFIG);
    const char *problem = why_client_refuses(arena, config->text);
    if (!problem &&
        !config_with_value(arena, config->text, (ConfigEntry){"app", NULL}, "name", "app"))
        problem = "it has no </app_config>";
    return !problem ||
           FAIL(error, CAUSE_BAD_INPUT, "%s must be mended before a setting can be added to it: %s",
                config->path, problem);
}

bool read_users_config(Arena *arena, const TuneOptions *options, const Task *task,
                       UsersConfig *config, Error *error)
{
    if (options->app_config && !is_file(options->app_config))
        return FAIL(error, CAUSE_MISSING_INPUT, "--app-config: cannot find the file %s",
                    options->app_config);
    *config = (UsersConfig){EMPTY_CONFIG, .path = options->app_config};
    const char *directory =
        path_join(arena, task->data_directory, task_program_folder(arena, task));
    if (*task->data_directory && is_directory(directory))
        config->directory = path_absolute(arena, directory);
    const char *own =
        config->directory ? path_in_any_case(arena, config->directory, APP_CONFIG_FILE) : NULL;
    if (own && path_exists(own) && config->path && !same_file(own, config->path))
        return FAIL(error, CAUSE_USAGE, "leave out --app-config, since the task's client has %s",
                    own);
    if (own && path_exists(own))
        config->path = own;
    return !config->path || read_file(arena, &task->version, config, error);
}

void refresh_users_config(Arena *arena, const TuneOptions *options, TuneFindings *findings,
                          UsersConfig *config)
{
    UsersConfig now;
    Error error;
    if (!read_users_config(arena, options, findings->task, &now, &error)) {
        /* The user may have named the file of an earlier answer, which we have set aside. */
        if (error.cause != CAUSE_MISSING_INPUT)
            words_format(arena, &findings->warnings,
                         "the new file builds on your app_config.xml as it was at the start, "
                         "because now %s",
                         error.text);
    } else if (!text_equal(now.text, config->text)) {
        *config = now;
        words_add(arena, &findings->warnings,
                  "your app_config.xml has changed during the search; the new file builds on it as "
                  "it is now, but the task as it stands was timed as it was before");
    }
}

typedef struct {
    Arena *arena;
    const char *text;
    ConfigEntry app, version;
    TuneFindings *findings;
} Editor;

static void set_value(Editor *editor, ConfigEntry entry, const char *path, const char *value)
{
    if (editor->text)
        editor->text = config_with_value(editor->arena, editor->text, entry, path, value);
}

static void set_number(Editor *editor, ConfigEntry entry, const char *path, double value)
{
    set_value(editor, entry, path, text_format(editor->arena, "%.8g", value));
}

/* It is rounded down, since three shares of 0.34 do not fit on one GPU. */
static double gpu_share(long tasks)
{
    return floor(10000 / (double)tasks) / 10000;
}

/* The client drops a budget of 0. One just above a whole number would cost another processor. */
static double cpu_budget(double cores)
{
    if (isnan(cores))
        return 1;
    return cores > 0.85 && fabs(cores - round(cores)) < 0.15 ? round(cores)
                                                             : fmax(ceil(cores * 20), 1) / 20;
}

/* <app_version> wins over <gpu_versions>, but only with the exact plan class, which a bare program
 * lacks. */
static void set_gpu_usage(Editor *editor, const UsersConfig *config, const Row *best)
{
    const Usage *usage = &editor->findings->task->version.usage;
    double share = usage->gpu_count > 1 ? usage->gpu_count : gpu_share(best->setting.tasks);
    double budget =
        cpu_budget(exp(row_estimate(&editor->findings->table, best, FIGURE_CORES).mean));
    bool has_class = *usage->plan_class || config->has_version;
    ConfigEntry entry = has_class ? editor->version : editor->app;
    set_number(editor, entry, has_class ? "ngpus" : "gpu_versions/gpu_usage", share);
    set_number(editor, entry, has_class ? "avg_ncpus" : "gpu_versions/cpu_usage", budget);
}

/* A cap counts the tasks on all GPUs, so one that is high enough stays as it is. */
static void set_caps(Editor *editor, const UsersConfig *config, const Space *space,
                     const Setting *best)
{
    Arena *arena = editor->arena;
    const Task *task = editor->findings->task;
    double tasks = (double)best->tasks, cap = config->app_cap;
    bool leaves_room =
        !task_uses_gpu(task) && tasks_that_fill(space, best->avg_ncpus) > best->tasks;
    bool changes_cap = (cap > 0 && cap < tasks) || (leaves_room && cap != tasks);
    if (changes_cap)
        set_number(editor, editor->app, "max_concurrent", tasks);
    if (changes_cap && cap > 0)
        words_format(arena, &editor->findings->warnings,
                     "your <max_concurrent> of %g is %s to %g; it counts this app's tasks on all "
                     "GPUs and processors together",
                     cap, cap < tasks ? "raised" : "lowered", tasks);
    if (leaves_room)
        words_add(arena, &editor->findings->notes,
                  "the client may give the idle processors to other apps, which can undo the gain");
    if (config->project_cap > 0 && config->project_cap < tasks)
        words_format(arena, &editor->findings->warnings,
                     "your <project_max_concurrent> of %g is kept, so the client will not run %g "
                     "tasks until you raise it",
                     config->project_cap, tasks);
}

/* The text is read back as the client would apply it, since a wrong file fails without a word. */
static bool check_text(const Editor *editor, const Setting *best, Error *error)
{
    Arena *arena = editor->arena;
    const Task *task = editor->findings->task;
    AppVersion version = task->version;
    const XmlNode *root =
        editor->text ? xml_parse(arena, APP_CONFIG_FILE, editor->text, strlen(editor->text), error)
                     : NULL;
    bool holds = root && !why_client_refuses(arena, editor->text) &&
                 app_config_apply(arena, root, &version, error) &&
                 text_equal(version.usage.cmdline, best->cmdline) &&
                 (!task_uses_gpu(task) || version.usage.gpu_count > 1 ||
                  floor(1 / version.usage.gpu_count + 1e-9) == (double)best->tasks);
    return holds ||
           FAIL(error, CAUSE_BAD_INPUT,
                "it cannot be put into your app_config.xml, where another entry overrides it");
}

bool needs_app_config(const Setting *setting)
{
    return setting->changes > (setting->build > 0);
}

const char *config_for_best(Arena *arena, const UsersConfig *config, const Space *space,
                            TuneFindings *findings, Error *error)
{
    const AppVersion *version = &findings->task->version;
    const Setting *best = &findings->best->setting;
    if (!needs_app_config(best))
        return config->text;
    Editor editor = {arena,
                     config->text,
                     {version->app_name, NULL},
                     {version->app_name, version->usage.plan_class},
                     findings};
    if (task_uses_gpu(findings->task))
        set_gpu_usage(&editor, config, findings->best);
    else if (best->avg_ncpus != version->usage.avg_ncpus)
        set_number(&editor, editor.version, "avg_ncpus", best->avg_ncpus);
    if (*best->arguments)
        set_value(&editor, editor.version, "cmdline", best->cmdline);
    set_caps(&editor, config, space, best);
    return check_text(&editor, best, error) ? editor.text : NULL;
}
