/* Chooses which settings are tried, and in what order. */
#pragma once

#include "tune/table.h"

typedef struct {
    Arena *arena;
    const Space *space;
    Table *table;
    size_t most_trials;
    /* It adds a trial to the row or rules the row out, and fails if the search must stop. */
    bool (*try_row)(void *context, Row *row, Error *error);
    void *context;
} Search;

/* Finds the point's row, or adds one that has no trial yet. */
Row *row_at(const Search *search, Point point);
/* Tries each setting once, or in a large space those that could be the best. */
bool search_space(const Search *search, bool sweeps, Error *error);
/* Repeats the settings that are close, in turns, until the winner is known or they have had all
 * their trials. */
bool repeat_close_settings(const Search *search, Error *error);
/* Guesses the number of trials that those two take. */
double expected_trials(const Space *space, bool sweeps);
