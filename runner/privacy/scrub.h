/* Takes private text out of texts, files and folders, and collects warnings about it for the
 * user. */
#pragma once

#include "base/error.h"
#include "base/index.h"
#include "privacy/patterns.h"

/* A Treatment says which kinds of private text are removed from a file, and which only reported. */
typedef struct {
    unsigned removed, reported; /* These are sets of the kinds in privacy/labels.h. */
    /* This is shown if anything was removed, with the files' names in place of {}. It may be
     * NULL. */
    const char *warning;
} Treatment;

typedef struct {
    const char *warning;
    Words names;
} ScrubNote;

typedef struct {
    Arena *arena;
    Privacy privacy; /* Secrets that turn up after a label are added to this. */
    LIST(ScrubNote) notes;
    Index noted;
    size_t findings; /* This counts repeated findings too. */
    size_t values_before;
} Scrubber;

/* The scrubber adds to `privacy`, so the caller must not use that any more. */
Scrubber scrubber_new(Arena *arena, Privacy privacy);
/* Returns true if a secret was learnt since the last call. That secret may appear without a label
 * in what was scrubbed earlier, so all of that must be scrubbed again. */
bool scrubber_must_repeat(Scrubber *scrubber);
/* Adds `name` to the files that the warning is about. */
void scrubber_note(Scrubber *scrubber, const char *warning, const char *name);
/* Adds one warning for each sort of finding. */
void scrubber_report(const Scrubber *scrubber, Words *warnings);

/* Returns `text` itself if it holds nothing of these kinds. */
const char *without_private_text(Arena *arena, const Privacy *privacy, unsigned kinds,
                                 const char *text);
/* `name` is what the warnings call the text or the file. */
const char *scrub_text(Scrubber *scrubber, const Treatment *treatment, const char *text,
                       const char *name);
/* Overwrites private text where it stands, and gives the kinds that it took out. */
unsigned scrub_memory(Scrubber *scrubber, const Treatment *treatment, char *bytes, size_t size,
                      const char *name);
/* Replaces the file if need be, however deeply the text is packed. Binary data and UTF-16 keep
 * their length. Fails if it holds a secret that cannot be taken out. `changed` may be NULL. */
bool scrub_file(Scrubber *scrubber, const Treatment *treatment, const char *path, const char *name,
                bool *changed, Error *error);

/* A chooser picks the treatment by a file's name in the folder. */
typedef const Treatment *TreatmentChooser(const void *context, const char *name);
/* The context of this chooser is the treatment that every file gets. */
TreatmentChooser same_treatment;
/* Scrubs every file below `folder`, and the names of files and folders too. */
bool scrub_folder(Scrubber *scrubber, const char *folder, TreatmentChooser *choose,
                  const void *context, Error *error);
