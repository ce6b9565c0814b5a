/* A scenario is one thing that a client does to a task. It chooses its trials and draws its
 * conclusion, and needs nothing from the others but the undisturbed run. */
#pragma once

#include "experiment/experiment.h"
#include "stress/result.h"

/* The user sets these with options. */
typedef struct {
    Words scenarios; /* If it is empty, all that apply are run. */
    double window; /* It is in seconds. 0 leaves the choice to us, and INFINITY means no window. */
    long kill_points; /* It limits the points tried among one file's writes. 0 gives the default. */
    long jobs;        /* 0 leaves the choice to us. */
    bool keep;        /* The files of passing runs stay too. */
} StressOptions;

/* This is one task under stress. */
typedef struct {
    const StressOptions *options;
    const Experiment *experiment;
    const Trial *trial;    /* It has been loaded. */
    const char *directory; /* It exists and is ours. Each run gets a new folder in it. */
    Words command;         /* These words choose the task and give run's options. */
    const struct Undisturbed *undisturbed; /* `run_undisturbed` sets it. */
} StressedTask;

typedef struct {
    const char *name, *about;
    /* Says why the scenario does not apply to the task, or gives NULL. It may be NULL itself. */
    const char *(*why_left_out)(Arena *arena, const StressedTask *task);
    /* It may be called in a fork, beside other scenarios. */
    ScenarioResult (*run)(Arena *arena, const StressedTask *task);
    bool is_for_some_tasks;
    bool is_long; /* It should be started first. */
} Scenario;

/* It ends with a row whose name is NULL. */
extern const Scenario scenario_table[];

/* The result has the name "undisturbed". No scenario can be run unless its verdict is a pass. */
ScenarioResult run_undisturbed(Arena *arena, StressedTask *task);
/* Runs one row of the table, and fills in the result's name and time. */
ScenarioResult run_scenario(Arena *arena, const StressedTask *task, const Scenario *scenario);
/* Gives the number of processors that the undisturbed run kept busy, or INFINITY if it used a GPU
 * and so should run alone. */
double undisturbed_processors(const StressedTask *task);
/* Says what a pass proves if only a window of the task is tested. Otherwise it gives NULL. */
const char *window_sentence(Arena *arena, const StressedTask *task);
