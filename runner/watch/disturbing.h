/* The files that make the disturbances share this. */
#pragma once

#include "watch/disturber.h"
#include "watch/ending.h"

typedef enum { STEP_GOES_ON, STEP_DONE, STEP_KILL } StepResult;

/* Each of these is called at every look from when its disturbance is due. */
StepResult step_quit(Watch *watch, const Disturbance *disturbance);
StepResult step_kill(Watch *watch, const Disturbance *disturbance);
StepResult step_client_gone(Watch *watch, const Disturbance *disturbance);
StepResult step_suspend(Watch *watch, const Disturbance *disturbance);
StepResult step_throttle(Watch *watch, const Disturbance *disturbance);
StepResult step_move(Watch *watch, const Disturbance *disturbance);
/* Looks for evidence that the start after a move uses what it was moved to. */
void follow_move(Watch *watch);

/* Notes that the due disturbance begins now. */
Disturbed *begin_disturbance(Watch *watch);
/* Gives the last status of this start, or NULL. */
const StatusReport *latest_report(const Watch *watch);
/* Tells the app of a change, if it can. It gives true once the app has read the request. */
bool set_suspended(Watch *watch, bool is_suspended);
/* Keeps the two readings up to date from which a suspension learns the app's usual CPU use. */
void follow_cpu_use(Watch *watch);
void end_client(Disturber *disturber);
