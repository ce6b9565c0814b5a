/* Notices an app that has crashed, but whose signal handler never lets it end. That happens when
 * the handler needs a lock that the crashed code holds, such as the one of malloc. */
#pragma once

#include "inspect/reason.h"
#include "watch/progress.h"

typedef struct {
    double quiet_since; /* The next two belong to the pause that began at this time. */
    double next_look;
    pid_t suspect; /* This thread seemed to be in a crash's handler at the last look. */
    pid_t cleared; /* This thread's stack has shown that it is in none. */
    unsigned fruitless_stacks;
} CrashWatch;

/* Call this after each look at the progress. It takes a few seconds to give true, in which an
 * ordinary handler ends the app. */
bool is_stuck_after_crash(CrashWatch *watch, const Progress *progress);

bool log_reports_crash(const Slot *slot);
/* Gives the reason in that part of stderr.txt which the app has not got on since. */
Reason latest_reason(Arena *arena, const Slot *slot, const WorkDone *work);
/* Gives the parts of lines that the task's profile knows. */
KnownLines known_lines(Arena *arena, const Task *task);
