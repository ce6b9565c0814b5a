/* The settings that a task can be tried with. Each is one choice from every dimension. */
#pragma once

#include "task/profile.h"
#include "tune/request.h"

enum { MOST_DIMENSIONS = 4 + MOST_TUNABLES };

/* A member that is 0 or NULL changes nothing. */
typedef struct {
    size_t build;
    const char *arguments;
    const char *replaced_option; /* This option and its value first leave the command line. */
    long tasks, threads;
    bool sleeps;
} Choice;

typedef struct {
    LIST(Choice) choices;
    size_t present; /* This choice is the task as it stands. */
    /* The choices are rising numbers of tasks, so the work rises to a peak and stays or falls. */
    bool has_one_peak;
} Dimension;

typedef struct {
    const Task *task;
    LIST(Dimension) dimensions; /* The first one gives the number of tasks. */
    long processors;            /* The client may use so many. */
    long cap;
} Space;

typedef struct {
    size_t choices[MOST_DIMENSIONS];
} Point;

typedef struct {
    Point point;
    size_t build;
    const char *arguments; /* These are the ones that it adds. */
    const char *cmdline;   /* This is the whole of the app version's command line. */
    long tasks, threads;   /* The second is 0 for as many as the task has now. */
    double avg_ncpus;      /* For a CPU task, this budget makes the client run that many. */
    bool sleeps;
    unsigned changes; /* It differs from the task as it stands in so many dimensions. */
} Setting;

/* The client now runs at most `cap` tasks of the app. It fails for a --variant that app_config.xml
 * could not hold. */
bool space_of_task(Arena *arena, const TuneRequest *request, const Task *task, long cap,
                   Space *space, Error *error);
/* Adds spinning and sleeping waits, of which the client now gives one. */
void space_add_waits(Arena *arena, Space *space, bool sleeps_now);
/* Gives the number of settings, as a real number since it may be huge. */
double space_size(const Space *space);
Point space_present(const Space *space);
/* Moves to the next of all points, and gives false after the last. They begin with all zeros. */
bool space_next(const Space *space, Point *point);
Setting setting_at(Arena *arena, const Space *space, Point point);
/* Gives true if both run the same program with the same arguments. */
bool same_variant(const Setting *a, const Setting *b);
bool fits_app_config(const char *cmdline);
/* Gives the number of CPU tasks with that budget which the client starts, if no cap stops it. */
long tasks_that_fill(const Space *space, double avg_ncpus);
