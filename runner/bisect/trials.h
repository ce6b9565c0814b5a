/* Tries commands for a search, and compares the result of each with the first failure. */
#pragma once

#include "base/error.h"
#include "base/index.h"
#include "bisect/command_parts.h"
#include "bisect/evidence.h"
#include "bisect/search.h"
#include "report/failure.h"

typedef struct {
    size_t number; /* This is the number in the name of its run directory. */
    FailureSignature signature;
    const char *summary;
    /* This is the run's own advice, which may be to run it with more options. Each may be NULL. */
    const char *next_step, *next_options;
    bool rejected; /* The tool refused its options. */
    bool got_past; /* The trial was ended early, once it was past the point of the failure. */
    double fraction_done, startup_seconds, longest_quiet, seconds;
    Words injected; /* The tool added these NAME=VALUE pairs to the app's environment. */
} TrialResult;

typedef struct {
    Words words;
    const char *fingerprint; /* The TrialFunction may keep the command's fingerprint here. */
    RunCount count;
    const TrialResult *failure; /* This is one of its bad results, or NULL. */
} TriedCommand;

typedef struct Trials Trials;

/* Returns the result of the trial that `key` names. To abort the search, it sets `trials->error`
 * and returns NULL. The unit tests put a simulation here. */
typedef const TrialResult *TrialFunction(Trials *trials, TriedCommand *command, const char *key);

struct Trials {
    Arena *arena;
    TrialFunction *run;
    void *context;
    long attempts; /* A command counts as good after this many good runs. */
    bool ignores_first_release, used_first_release; /* These concern results in the journal. */

    LIST(const TrialResult *) done; /* The search and the verification have used these so far. */
    Index done_by_key, commands;
    size_t verifications; /* This many of those results were used to verify an answer. */
    size_t answers;       /* This many answers have been put to verification. */
    bool is_verifying, has_failure;
    bool runs_to_end; /* A trial is not ended once it is past the point of the failure. */
    TrialResult failure, latest;
    /* Once the search is aborted, every command is skipped without a trial. The search then runs to
     * its end at once, and what it found must be ignored. */
    bool is_aborted;
    Error error;
};

/* The first failure of any kind is bad, and becomes the one to look for. No trial is made twice,
 * and a command that has ever been bad stays bad. */
Outcome trials_try(Trials *trials, Words command);
Outcome trials_try_split(Trials *trials, const SplitCommand *command);
/* Makes one run that no search has seen, to test the latest answer. Each `round` is a new run. */
Outcome trials_verify(Trials *trials, Words command, size_t round);
Outcome trials_classify(const Trials *trials, const TrialResult *result);
/* Counts all runs of the command so far. */
RunCount trials_count(Trials *trials, Words command);
/* Forgets the search so far, so that the next one uses no result of the first release. */
void trials_ignore_first_release(Trials *trials);
const char *outcome_word(Outcome outcome);
