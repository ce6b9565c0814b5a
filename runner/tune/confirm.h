/* Checks the results of the best settings until one proves right, and draws the conclusion. */
#pragma once

#include "tune/search.h"
#include "tune/trials.h"

/* It sets the findings' cause, summary and best row. It fails if the task as it stands does. */
bool confirm_winner(Tuner *tuner, const Search *search, Error *error);
/* Draws the conclusion where the task as it stands has failed or given other results. */
bool conclude_from_present(Tuner *tuner, Error *error);
