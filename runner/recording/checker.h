/* Checks each entry against the earlier ones: that its objects exist and have the right type, and
 * that its data has the size that they imply. */
#pragma once

#include "recording/recording.h"

typedef struct Checker Checker;

/* This is what is known about an entry beyond what is stored in it. */
typedef struct {
    int32_t status; /* A later entry says that the call failed with this error. */
    bool is_invalid;
} EntryNote;

Checker *checker_new(Arena *arena);
/* Give this every entry in turn. It gives false for one that cannot be played. */
bool checker_add(Checker *checker, const Entry *entry);
/* Gives NULL for an entry that is valid and did not fail. */
const EntryNote *checker_note(const Checker *checker, EntryNumber number);
/* Gives the API that made the first command, or else the latest object. */
RecordedApi checker_api(const Checker *checker);
bool checker_has_met_both_apis(const Checker *checker);
/* Tells whether a valid entry belongs to the other API. */
bool checker_is_foreign(const Checker *checker, const Entry *entry);
/* Names the kinds of invalid entries for which something is missing from a play. A call that the
 * driver refused did nothing, so it is not among them. */
Words checker_omissions(Arena *arena, const Checker *checker);
const char *invalid_entry_text(EntryType type);
/* Tells whether a play loses nothing if an invalid entry of this type is left out. */
bool is_harmless_to_omit(EntryType type);

/* This estimates the memory that it takes to follow the objects so far. A reader refuses more than
 * the limit, so a writer must stop before it. */
uint64_t checker_held_bytes(const Checker *checker);
#define MOST_HELD_BYTES ((uint64_t)1 << 30)
