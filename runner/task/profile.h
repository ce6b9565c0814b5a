/* A profile holds what is known about one science app. It is a JSON file: see docs/profiles.md. */
#pragma once

#include "task/task.h"

/* Each `*_pattern` holds shell patterns joined by '|'. Absent text is NULL. */
typedef struct {
    const char *key; /* The command line refers to the file as {key}. */
    const char *pattern, *open_name;
    bool optional, copy;
} ProfileInput;

typedef struct {
    const char *open_name;
    const char *last_line;         /* A complete file ends with this line. */
    const char *last_line_pattern; /* Alternatively, its last line matches this. */
    bool optional, not_empty;
} ProfileOutput;

enum { MOST_TUNABLES = 12 };

/* This option changes how fast the app is, and should not change its results. */
typedef struct {
    const char *option;
    Words values;
} Tunable;

typedef struct Profile {
    const char *name, *title;
    Words aliases;
    const char *app_pattern;       /* This matches app names and program names. */
    const char *app_files_pattern; /* This matches the files that the program needs beside it. */
    const char *master_url;
    const char *command_line;      /* This is NULL if only the task knows it. */
    const char *command_line_help; /* In that case, this says what to pass with --cmdline. */
    LIST(ProfileInput) inputs;     /* The first is the one that --wu names. */
    LIST(ProfileOutput) outputs;   /* The first one's checks also apply to unlisted outputs. */
    /* These tags mark results that are written to stderr.txt. */
    const char *result_tag, *result_count_tag;
    Words harmless_lines, crash_lines; /* These are parts of lines in stderr.txt. */
    LIST(Tunable) tunables;
    const char *threads_option; /* The number of threads follows it, for a CPU version. */
    bool stand_in, sporadic;
    Rules rules;
} Profile;

typedef LIST(Profile) Profiles;

/* Loads the user's profiles, and then the built-in ones that they do not replace. */
bool profiles_load(Arena *arena, Profiles *profiles, Error *error);
/* Finds the profile by the task's app name, or else by its program's name. It may return NULL. */
const Profile *profile_of_task(const Profiles *profiles, const Task *task);
/* Returns true if `word` is the profile's name or one of its aliases, in any case. */
bool profile_is_called(const Profile *profile, const char *word);
/* Returns the checks for an output, or NULL. `profile` may be NULL. */
const ProfileOutput *profile_output(const Profile *profile, const char *logical_name);
