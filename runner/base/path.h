#pragma once

#include "base/text.h"

const char *path_join(Arena *arena, const char *directory, const char *name);
const char *path_name(const char *path);
const char *path_directory(Arena *arena, const char *path);
/* Prefixes the working directory. Links are not resolved, because some tools behave according to
 * the name that they are called by. */
const char *path_absolute(Arena *arena, const char *path);
/* Resolves links, and falls back to `path_absolute` if the path does not exist. */
const char *path_real(Arena *arena, const char *path);
/* Resolves the links of a path whose last parts need not exist. */
const char *path_resolved(Arena *arena, const char *path);
/* Compares only the text of the paths, so both should be resolved. */
bool path_is_below(const char *path, const char *folder);
/* Does the same, and is true for the folder itself too. */
bool path_is_within(const char *path, const char *folder);
/* Returns `to` relative to the directory `from`. Both must be absolute, and `from` free of
 * links. */
const char *path_relative(Arena *arena, const char *from, const char *to);
/* Returns true if `name`, taken relative to a directory, names something inside it. */
bool path_stays_inside(const char *name);
/* Returns the absolute path of a command, looked up as the shell would, or NULL. */
const char *path_of_command(Arena *arena, const char *command);
/* Returns the path of a file in lib/boinc-replay, which is found relative to the running
 * program. */
const char *installed_file(Arena *arena, const char *name);

bool path_exists(const char *path); /* A dangling link exists too. */
/* Gives `path`, or if that exists, the first of PATH-2, PATH-3 and so on that does not. */
const char *path_not_taken(Arena *arena, const char *path);
bool is_file(const char *path);
bool is_directory(const char *path);
bool is_symbolic_link(const char *path);
bool same_file(const char *a, const char *b);
/* Returns `directory`/`name`, or if that does not exist, an entry whose name differs only in
 * case. */
const char *path_in_any_case(Arena *arena, const char *directory, const char *name);
/* Returns the sorted names without "." and "..", or none if the directory cannot be read. */
Words directory_names(Arena *arena, const char *directory);
/* Returns the relative name of everything below `directory` that is not itself a directory, the
 * shallowest first. It follows no link. */
Words tree_names(Arena *arena, const char *directory);
/* Returns the sorted matches. `glob_escape` makes a pattern that matches only its argument. */
Words paths_matching(Arena *arena, const char *pattern);
const char *glob_escape(Arena *arena, const char *text);

/* `unique_name` makes a random hidden name, for something that is temporary or still being
 * written. */
#define UNIQUE_NAME_PREFIX ".boinc-replay-"
const char *unique_name(Arena *arena);
/* Returns true for what file managers, editors and archivers leave beside a user's files. */
bool is_desktop_clutter(const char *path);
