/* What must not get into a saved work unit: secrets always, and by default who the volunteer is. */
#pragma once

#include "task/task.h"

typedef struct {
    const char *text, *replacement;
    bool is_secret;
} PrivateText;

typedef struct {
    LIST(PrivateText) texts; /* longest first */
    bool hides_identity;
} Privacy;

/* Gathered from this host, the task, and the client's files that describe it. */
Privacy privacy_of(Arena *arena, const Task *task, bool hide_identity);

/* scrub.c */
const char *scrub_text(Arena *arena, const Privacy *privacy, const char *text);
void scrub_task(Arena *arena, const Privacy *privacy, Task *task);
/* Replaces the file if it holds anything private, also within gzip or zip. Binary data keeps its
 * length. */
bool scrub_file(const Privacy *privacy, const char *path, bool *changed, Error *error);
bool file_holds_private_text(const Privacy *privacy, const char *path);

/* The elements of BOINC's files that hold such things. The table ends with a NULL name. */
typedef struct {
    const char *name, *replacement;
    bool is_secret;
} PrivateElement;
extern const PrivateElement private_elements[];

#define ANONYMOUS_USER "volunteer"
