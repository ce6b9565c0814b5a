/* The first and the last step of every kind of search. Each is false if it was aborted. */
#pragma once

#include "bisect/bisect.h"

/* Sets `finding->reason` if the command does not fail. */
bool confirm_failure(Trials *trials, Words command, const char *description, Finding *finding);
/* Runs `finding->failing` once more, and withdraws the culprit if it no longer fails. */
bool confirm_finding(Trials *trials, Finding *finding);
/* Keeps `command` as the working one if it proves to be. */
bool offer_working_command(Trials *trials, Words command, Finding *finding);

#define SEARCH_ROUND "search"
