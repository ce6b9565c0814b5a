/* Adds a trial to a setting's row, with the further trials that make it a fair one. */
#pragma once

#include "tune/trials.h"

/* Goes on with the journal's latest series, or with the next if that one is outdated. `present` has
 * had no trial yet. */
void choose_series(Tuner *tuner, const Row *present);
/* The context is the tuner. It fails if the task as it stands does, or if the series is outdated.
 */
bool try_setting(void *context, Row *row, Error *error);
