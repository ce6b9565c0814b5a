/* Decides from the figures so far which setting is best, and which need another trial. */
#pragma once

#include "tune/table.h"

/* A smaller gain is not worth a change, however sure it is. */
#define LEAST_GAIN 1.02

/* Gives another row whose failure or wrong results cast doubt on this one, or NULL. */
const Row *faulty_relative(const Table *table, const Row *row);
/* Gives false for a setting that failed, gave other results or is ruled out. */
bool may_win(const Table *table, const Row *row);
/* Gives the highest score among those that may win, or NULL. */
Row *leader_of(const Table *table);
/* Gives true if the setting beats the task as it stands by more than the noise. */
bool has_sure_gain(const Table *table, const Row *row);
/* Gives the simplest of the equally good settings with a sure gain, or NULL. */
Row *winner_of(const Table *table);
/* Gives the settings that need another trial before the winner is known. */
Rows undecided_rows(Arena *arena, const Table *table, size_t most_trials, bool seeks_rival);
