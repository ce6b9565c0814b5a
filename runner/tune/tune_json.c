#include "tune/tune_report.h"

#include <math.h>

static const struct {
    const char *name;
    Figure figure;
} figures[] = {{"tasks_per_hour", FIGURE_SPEED},
               {"cpu_cores", FIGURE_CORES},
               {"cpu_seconds_per_task", FIGURE_CPU_SECONDS},
               {"joules_per_task", FIGURE_JOULES}};

static void add_estimate(Arena *arena, json_t *object, const char *name, Estimate estimate)
{
    double value = exp(estimate.mean);
    json_object_set_new(object, name, json_known_real(value));
    json_object_set_new(object, text_format(arena, "%s_margin", name),
                        json_known_real(value * estimate_margin(estimate)));
}

static json_t *setting_json(Arena *arena, const TuneFindings *findings, const Setting *setting)
{
    const char *wait = setting->sleeps ? "block" : "spin";
    return json_pack(
        "{s:o s:I s:o s:o s:o s:o}", "variant", json_text(variant_title(arena, findings, setting)),
        "tasks_per_gpu", (json_int_t)setting->tasks, "gpu_wait",
        json_text(task_uses_gpu(findings->task) ? wait : NULL), "app",
        json_text(findings->builds.count ? findings->builds.items[setting->build] : NULL),
        "cmdline", json_text(setting->cmdline), "threads",
        json_known_count(setting->threads ? (double)setting->threads : NAN));
}

static json_t *row_json(Arena *arena, const TuneFindings *findings, const Row *row)
{
    const Table *table = &findings->table;
    const Measurement *fault = row_failure(row) ? row_failure(row) : row_difference(row);
    json_t *object = setting_json(arena, findings, &row->setting), *seconds = json_array();
    FOR_EACH_ROW (each, figures)
        add_estimate(arena, object, each->name, row_estimate(table, row, each->figure));
    FOR_EACH (trial, row->trials)
        json_array_append_new(seconds, json_known_real(trial->seconds));
    json_object_update_new(
        object,
        json_pack("{s:o s:s s:o s:o s:o s:b s:o s:I s:o}", "results_match",
                  json_answer(shown_results_match(findings, row)), "status",
                  row_status(findings, row), "cause",
                  json_text(row_failure(row) ? cause_word(fault->cause) : NULL), "remark",
                  json_text(row_remark(arena, findings, row)), "run_directory",
                  json_text(fault ? fault->run_directory : NULL), "as_it_stands",
                  !row->setting.changes, "trial_seconds", seconds, "finished_tasks",
                  (json_int_t)row_finished_tasks(row), "whole_tasks_per_hour",
                  json_known_real(row->whole ? trial_figure(table, row, row->whole, FIGURE_SPEED)
                                             : NAN)));
    return object;
}

static json_t *best_json(Arena *arena, const TuneFindings *findings)
{
    if (!findings->best)
        return json_null();
    json_t *best = setting_json(arena, findings, &findings->best->setting);
    add_estimate(arena, best, "speedup", findings->speedup);
    add_estimate(arena, best, "aim_ratio", findings->gain);
    return best;
}

const char *tune_json(Arena *arena, const TuneFindings *findings)
{
    json_t *rows = json_array(), *left_out = json_array();
    FOR_EACH (row, rows_in_order(arena, findings))
        json_array_append_new((*row)->trials.count ? rows : left_out,
                              row_json(arena, findings, *row));
    AUTO_JSON json_t *all = json_pack(
        "{s:i s:s s:s s:o s:s s:b s:o s:o s:o s:o s:o s:o s:b s:I s:f s:o s:o s:o s:o}", "format",
        1, "verdict", verdict_word(cause_verdict(findings->cause)), "cause",
        cause_word(findings->cause), "summary", json_text(findings->summary), "aim",
        aim_table[findings->table.aim].name, "has_gain",
        findings->best && findings->best->setting.changes, "best", best_json(arena, findings),
        "app_config", json_text(findings->app_config), "drop_in", json_text(findings->drop_in),
        "rows", rows, "left_out", left_out, "window",
        json_known_real(findings->window > 0 ? findings->window : NAN), "mps", findings->has_mps,
        "trials", (json_int_t)findings->trials, "seconds", findings->seconds, "steps",
        json_words(findings->steps), "warnings", json_words(findings->warnings), "notes",
        json_words(findings->notes), "directory", json_text(findings->directory));
    return json_render(arena, all);
}
