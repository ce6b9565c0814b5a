/* The settings that have been tried, with their figures and how sure those are. */
#pragma once

#include "tune/measure.h"
#include "tune/space.h"

typedef struct {
    Setting setting;
    LIST(Measurement) trials;
    const Measurement *whole; /* Where windows are timed, this is its run to the end, or NULL. */
    const char *ruled_out;    /* It cannot win, or was not tried, for this reason. */
} Row;

typedef LIST(Row *) Rows;

typedef struct {
    Rows rows; /* The first is the task as it stands. */
    Aim aim;
} Table;

typedef enum { FIGURE_SPEED, FIGURE_JOULES, FIGURE_CPU_SECONDS, FIGURE_CORES } Figure;

typedef struct {
    const char *name, *noun;
    Figure figure;
    double sign; /* It is 1 if more is better, and -1 if less is. */
} AimRow;
extern const AimRow aim_table[AIM_COUNT];

/* Trials differ by shares, so all the statistics are on logarithms. */
typedef struct {
    double mean;      /* This is the mean logarithm, or NAN. */
    double error;     /* This is its standard error. */
    unsigned count;   /* So many trials gave the figure. */
    unsigned freedom; /* The noise was learnt from so many repeats, of any setting. */
} Estimate;

/* Speed is in tasks an hour, and the other figures are for one task. It may give NAN. */
double trial_figure(const Table *table, const Row *row, const Measurement *trial, Figure figure);
Estimate row_estimate(const Table *table, const Row *row, Figure figure);
/* This is the estimate of the aim's figure, with the sign that makes more better. */
Estimate row_score(const Table *table, const Row *row);
/* Gives half the width of the 95 % confidence interval, as a share of the figure. */
double estimate_margin(Estimate estimate);
/* Gives the estimate of the first figure divided by the second. */
Estimate estimate_ratio(Estimate a, Estimate b);

/* Each gives NULL if no trial of the row was like that. */
const Measurement *row_failure(const Row *row);
const Measurement *row_difference(const Row *row);
/* It is UNKNOWN until a task has been compared, and also if one could not be. */
Answer row_results_match(const Row *row);
long row_finished_tasks(const Row *row);
