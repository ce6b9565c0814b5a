/* Compares what a play reads back with what the app did, and keeps the outcome. */
#pragma once

#include "player/outcome.h"
#include "player/program/play.h"

typedef struct Comparer Comparer;

/* The play must know which entries are awaited. */
Comparer *comparer_new(Play *play);
/* Give this each entry once it has been played, and each notice of the play. */
bool comparer_see_entry(Comparer *comparer, const Entry *entry);
void comparer_see_notice(Comparer *comparer, MessageType type, uint64_t number, Bytes first);
/* Gives the outcome so far. */
PlayOutcome *comparer_outcome(Comparer *comparer);
