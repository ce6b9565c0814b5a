/* Gives the replay of a bug report the conditions of the reported run, as far as that is safe and
 * possible on this host. */
#pragma once

#include "bundle/bug_report.h"
#include "replay/replay.h"
#include "replay/select.h"

typedef struct {
    const BugReport *bug;
    Words applied;        /* These words of a command line came from the report. */
    Words not_reproduced; /* Each is a way in which the replay is not the reported run. */
    Words own_words;      /* These are the user's own options. */
} Reproduction;

/* Selects the task. If it is a bug report, `request` and `options` gain those of its options that
 * the user has not given. Otherwise `*reproduction` is NULL. */
bool select_for_replay(Arena *arena, TaskRequest *request, ReplayOptions *options,
                       Selection *selection, const Reproduction **reproduction, Error *error);
/* Returns the words of a command line for this replay under `tool`, which may be empty. */
Words replay_words(Arena *arena, const ReplayOptions *options, Words tool);
