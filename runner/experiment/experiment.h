/* The engine of every command that replays many times. Such a command only chooses its trials and
 * draws the conclusion. It takes these steps:
 *
 *   1. `experiment_open` claims the directory, and loads the journal of any earlier invocation.
 *   2. `experiment_start` begins a new journal with those earlier results that are to be kept.
 *   3. For each trial, `trial_load` finds the task. An earlier result with the same key and
 *      fingerprint stands in for the trial. Otherwise `trial_run` replays it, in this process or in
 *      a forked one, and `experiment_record` adds the result to the journal.
 *   4. `experiment_stop` removes the temporary files. */
#pragma once

#include "experiment/directory_kind.h"
#include "experiment/journal.h"
#include "replay/reproduction.h"

/* The engine prints nothing itself. Every function is given `run.context`. */
typedef struct {
    void (*note)(void *context, const char *text);   /* This line stays on the screen. */
    void (*status)(void *context, const char *text); /* The next line replaces this one. */
    StatusCallbacks run;                             /* These show the progress of one trial. */
} ProgressCallbacks;

typedef struct {
    ProgressCallbacks progress;
    OutDirectory directory;
    const char *temporary; /* This folder holds files that the trials share. */
    Journal earlier;       /* This is the journal as it was found. */
    size_t kept, done;     /* These count the results in the journal, at the start and now. */
    double started_at;
} Experiment;

typedef struct {
    TaskRequest request;
    ReplayOptions options;
    Selection selection; /* `trial_load` fills this in from the request. */
    /* It sets this too for a bug report, and adds the report's options to the two above. */
    const Reproduction *reproduction;
} Trial;

/* The directory stays locked until the end of the scope, so that reports can be written to it. */
#define SCOPED_EXPERIMENT(name, callbacks)                                                         \
    CLEANUP(experiment_close) Experiment name = {callbacks, .directory = NO_OUT_DIRECTORY}
void experiment_close(Experiment *experiment);

/* `out` is the value of --out, or NULL. An earlier journal is checked against `header`. */
bool experiment_open(Arena *arena, Experiment *experiment, const char *out,
                     const DirectoryKind *kind, const JournalFormat *format, const json_t *header,
                     Error *error);
bool experiment_start(Experiment *experiment, const json_t *header, JournalEntries kept,
                      Error *error);
bool experiment_record(Experiment *experiment, const json_t *result, Error *error);
/* If `is_resumable` is set, it also tells the user how to resume. */
void experiment_stop(Experiment *experiment, bool is_resumable);
/* Removes the directory of an experiment that has written nothing but `only_file` into it. */
void experiment_discard(Experiment *experiment, const char *only_file);
/* A full disk must stop an experiment, or this app and every later one would be blamed for it. */
bool disk_has_room(const char *directory, Error *error);

#define SCOPED_TRIAL(name) CLEANUP(trial_release) Trial name = {0}
void trial_release(Trial *trial);
bool trial_load(Arena *arena, Trial *trial, Error *error);
/* The user's own options have been checked, but a bug report brings some too. This refuses those
 * that keep the task from running as under a client. */
bool trial_check_added_options(const Trial *trial, const ReplayOptions *given, const char *command,
                               Error *error);
/* Replays a trial that has been loaded. `run_directory` must not exist yet. */
Report trial_run(Arena *arena, const Experiment *experiment, const Trial *trial,
                 const char *run_directory);

PRINTF_LIKE(2) void experiment_note(const Experiment *experiment, const char *format, ...);
void experiment_status(const Experiment *experiment, const char *text);
/* Shows how many of `total` trials are done, and how long the rest will take. */
void experiment_show_count(const Experiment *experiment, size_t total, size_t failed,
                           size_t running);
