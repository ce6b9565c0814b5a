/* What `tune` has found, as the reports read it. */
#pragma once

#include "tune/table.h"

#define TUNE_FILE "tune.json"

typedef struct {
    const Task *task;
    Words builds;
    Table table;
    /* It is the first row if nothing gains, and NULL unless `cause` is CAUSE_OK. */
    const Row *best;
    /* These two compare it with the task as it stands, in speed and in the aim's figure. */
    Estimate speedup, gain;
    Cause cause;
    const char *summary;
    double window; /* Progress was timed for at least so many seconds. It is 0 for whole tasks. */
    /* The task's results vary by themselves, so a difference says nothing about a setting. */
    bool results_vary;
    bool has_mps;
    size_t trials;
    double seconds; /* The trials took so long together. */
    const char *directory;
    const char *app_config, *drop_in; /* These are the files that were written, or NULL. */
    Words steps;                      /* These lines tell the user how to apply them. */
    Words warnings, notes;
} TuneFindings;

/* Gives true if the client makes the task's waits sleep already. */
bool present_sleeps(const TuneFindings *findings);
/* Gives the build and the arguments, or "" for the task's own. */
const char *variant_title(Arena *arena, const TuneFindings *findings, const Setting *setting);
/* Gives a phrase such as "3 at once, with sleeping waits". */
const char *setting_title(Arena *arena, const TuneFindings *findings, const Setting *setting);
/* Gives one of "ok", "wrong", "failed", "hang", "error" and "left-out". */
const char *row_status(const TuneFindings *findings, const Row *row);
/* Says why the row cannot win, or gives NULL. */
const char *row_remark(Arena *arena, const TuneFindings *findings, const Row *row);
Answer shown_results_match(const TuneFindings *findings, const Row *row);
/* Gives the rows by their variant and then by their number of tasks. */
Rows rows_in_order(Arena *arena, const TuneFindings *findings);
/* Writes a figure with three or four digits, and never with an exponent. */
const char *figure_text(Arena *arena, double value);
