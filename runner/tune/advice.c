#include "tune/advice.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/write.h"
#include "task/app_config.h"
#include "tune/client_waits.h"
#include "tune/ranking.h"

#include <math.h>

static void add_config_steps(Arena *arena, const UsersConfig *config, TuneFindings *findings)
{
    const Task *task = findings->task;
    const char *client =
        config->directory ? path_absolute(arena, task->data_directory) : "/var/lib/boinc-client";
    const char *project = path_join(arena, client, task_program_folder(arena, task));
    words_add(arena, &findings->steps,
              "To use it, copy the file to the project and have the client read it:");
    words_format(arena, &findings->steps, "  %s",
                 shell_command(arena, WORDS(arena, "sudo", "install", "--backup=numbered", "-m644",
                                            findings->app_config,
                                            path_join(arena, project, APP_CONFIG_FILE))));
    words_format(arena, &findings->steps, "  (cd %s && sudo boinccmd --read_cc_config)",
                 shell_quote(arena, client));
    words_add(arena, &findings->steps,
              "Tasks that have already started keep their old setting until the client restarts.");
    if (!config->path && !config->directory)
        words_format(arena, &findings->warnings,
                     "the file holds only this setting; if you have an app_config.xml, keep its "
                     "entries by running the command again with --out %s --app-config FILE",
                     shell_quote(arena, findings->directory));
    if (!*task->data_directory && !*task->version.usage.plan_class)
        words_format(arena, &findings->warnings,
                     "no client described this task, so check the project's folder, the app's "
                     "name (\"%s\") and any plan class against `boinc-replay list`; the client "
                     "ignores an entry that does not match",
                     task->version.app_name);
}

/* A user who asked for speed still wants to know that a core can be had for nothing. */
static void mention_free_cores(Arena *arena, TuneFindings *findings)
{
    const Table *table = &findings->table;
    const Row *best = findings->best;
    FOR_EACH (row, table->aim == AIM_SPEED && !best->setting.sleeps ? table->rows : (Rows){0}) {
        const Setting *setting = &(*row)->setting;
        if (!setting->sleeps || setting->tasks != best->setting.tasks ||
            !same_variant(setting, &best->setting) || !may_win(table, *row))
            continue;
        double freed = (double)setting->tasks * (exp(row_estimate(table, best, FIGURE_CORES).mean) -
                                                 exp(row_estimate(table, *row, FIGURE_CORES).mean));
        double speed = exp(row_estimate(table, *row, FIGURE_SPEED).mean -
                           row_estimate(table, best, FIGURE_SPEED).mean);
        if (freed >= 0.25 && speed >= 0.95)
            words_format(
                arena, &findings->notes,
                "sleeping waits would free %.1f cores, at %.0f %% of that speed; --aim cpu "
                "prefers them",
                freed, 100 * speed);
    }
}

bool give_advice(Arena *arena, const TuneRequest *request, const Space *space,
                 const UsersConfig *config, TuneFindings *findings, Error *error)
{
    const Setting *best = &findings->best->setting;
    const char *text = config_for_best(arena, config, space, findings, error);
    const char *path = path_join(arena, findings->directory, APP_CONFIG_FILE);
    if (!text || !file_write(path, text, 0666, error))
        return false;
    findings->app_config = path;
    mention_free_cores(arena, findings);
    if (!best->changes)
        return true;
    if (!text_equal(text, config->text))
        add_config_steps(arena, config, findings);
    else if (needs_app_config(best))
        words_add(arena, &findings->notes,
                  "this setting adds nothing to app_config.xml, so there is no need to install it");
    if (best->build || (request->builds.count && config->directory))
        words_format(arena, &findings->warnings,
                     "app_config.xml cannot choose a program; the client runs %s only if an "
                     "app_info.xml names it",
                     request->builds.items[best->build]);
    if (config->directory && (request->task->cmdline || request->task->extra_args.count ||
                              request->replay->variables.count))
        words_add(arena, &findings->warnings,
                  "the client knows nothing of your --cmdline, --extra-args or --env, so its tasks "
                  "may not behave like those that were measured");
    return advise_on_waits(arena, findings, error);
}
