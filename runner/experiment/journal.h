/* An experiment's journal has one JSON object on each line: a header that says which experiment it
 * is, and then the result of each trial. Lines are only appended, so a process that is killed
 * loses at most its last line. */
#pragma once

#include "base/index.h"
#include "base/json.h"

#define JOURNAL_FILE "journal.jsonl"

typedef struct JournalEntry {
    const char *key; /* The experiment gives the same key whenever it asks for this trial. */
    const char *fingerprint; /* This is NULL if the line has none. */
    const void *result;      /* Each experiment has its own type of result. */
    const char *line;
    const struct JournalEntry *next; /* This is the next entry with the same key, or NULL. */
} JournalEntry;

typedef LIST(const JournalEntry *) JournalEntries;

typedef struct {
    Arena storage;  /* This holds the entries, but not their keys, fingerprints and results. */
    json_t *header; /* This is NULL if the journal is empty. */
    JournalEntries entries;
    Index by_key;
    bool is_finished;
} Journal;

/* Each experiment has its own members in the lines, and reads them with these functions. */
typedef struct {
    const char *line_name; /* An error says that a bad line "is not" this. */
    /* This refuses a header that it cannot read, or that does not go with the `wanted` one. */
    bool (*check_header)(const char *path, json_t *found, const json_t *wanted, Error *error);
    /* This sets the entry's key and result, or returns false for a bad line. */
    bool (*read_result)(Arena *arena, const char *directory, json_t *line, JournalEntry *entry);
} JournalFormat;

/* This is the `check_header` of an experiment that resumes only under the very same command. */
bool journal_check_same_header(const char *path, json_t *found, const json_t *wanted, Error *error);

/* A last line that was cut short is ignored, and a journal that does not exist is empty. */
bool journal_load(Arena *arena, const char *directory, const JournalFormat *format,
                  const json_t *wanted_header, Journal *journal, Error *error);
void journal_release(Journal *journal);
/* Returns the first entry with that key, or NULL. */
const JournalEntry *journal_find(const Journal *journal, const char *key);
/* Returns the result of the trial if it had that fingerprint, which may be NULL, and else NULL. */
const void *journal_find_result(const Journal *journal, const char *key, const char *fingerprint);
/* Returns only the header, or NULL. It follows no link, so it is safe on a user's folder. */
json_t *journal_header(const char *directory);

/* Replaces the journal, in one step, with one that has only these entries. */
bool journal_rewrite(const char *directory, const json_t *header, JournalEntries entries,
                     Error *error);
bool journal_add_line(const char *directory, const json_t *line, Error *error);
/* Adds the line that sets `is_finished`. */
bool journal_mark_finished(const char *directory, Error *error);
/* Compares one member of two headers, or of any two JSON objects. */
bool same_member(const json_t *a, const json_t *b, const char *key);
