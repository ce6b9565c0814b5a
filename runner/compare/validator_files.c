#include "compare/validator_files.h"

#include "base/copy.h"
#include "base/index.h"
#include "base/path.h"
#include "base/write.h"
#include "compare/confine.h"
#include "task/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* If a task.xml was saved straight into the home directory, the user's files must not all count as
 * part of that work unit. */
static bool is_in_work_unit(Arena *arena, const Rule *rule, const char *real_path)
{
    const char *home = is_empty(getenv("HOME")) ? "/" : path_real(arena, getenv("HOME"));
    return path_is_below(real_path, rule->work_unit) && !text_equal(home, rule->work_unit) &&
           !path_is_below(home, rule->work_unit);
}

static const char *system_command(Arena *arena, const char *name)
{
    FOR_EACH (folder, text_split(arena, SYSTEM_SEARCH_PATH, ":")) {
        const char *path = path_join(arena, *folder, name);
        if (is_file(path) && is_system_file(path_real(arena, path)))
            return path;
    }
    return NULL;
}

/* A confined validator gets the system's program of that name if there is one. A Python that the
 * user installed, for instance, could not read its own library when confined. */
const char *validator_program(Arena *arena, const Rule *rule)
{
    Words words = split_arguments(arena, rule->command);
    if (!words.count)
        return NULL;
    const char *name = words.items[0];
    bool prefers_system = *rule->work_unit && !rule->trusted && !strchr(name, '/');
    const char *program = prefers_system ? system_command(arena, name) : NULL;
    return program ? program : path_of_command(arena, name);
}

/* Returns the file that a word of the command names, with links resolved, or NULL. */
static const char *file_of_word(Arena *arena, const Rule *rule, Words words, size_t index)
{
    const char *path = index ? path_in_word(words.items[index]) : validator_program(arena, rule);
    /* The user's own validator runs in the working directory, and may name a file there. */
    bool is_path = path && (*path == '/' || (!*rule->work_unit && strpbrk(path, "./")));
    return is_path && is_file(path) ? path_real(arena, path) : NULL;
}

/* The program may be one that the user has installed outside the work unit. It may not be a link in
 * the work unit that leads outside. */
Words validator_own_files(Arena *arena, const Rule *rule)
{
    Words words = split_arguments(arena, rule->command), files = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *file = file_of_word(arena, rule, words, i);
        if (file && (is_in_work_unit(arena, rule, file) ||
                     (i == 0 && !path_is_below(words.items[0], rule->work_unit))))
            words_add(arena, &files, file);
    }
    return files;
}

Words validator_files(Arena *arena, Rules rules)
{
    Words files = {0};
    FOR_EACH (rule, rules) {
        Words words = split_arguments(arena, rule->command);
        for (size_t i = 0; i < words.count; i++) {
            const char *file = file_of_word(arena, rule, words, i);
            if (file)
                words_add_once(arena, &files, file);
        }
    }
    return files;
}

typedef struct {
    Arena *arena;
    const char *folder;
    Index copies; /* This maps a file's path to the relative path of its copy. */
    Words *warnings;
} FileCopier;

/* Returns the copy's relative path, or NULL. The copy keeps the file's name, because a program may
 * depend on its name. */
static const char *copy_once(FileCopier *copier, const char *file, const char *name, Error *error)
{
    Arena *arena = copier->arena;
    const char *copy = index_find(&copier->copies, file);
    if (copy)
        return copy;
    copy = path_join(arena, VALIDATOR_FOLDER, name);
    for (int n = 2; path_exists(path_join(arena, copier->folder, copy)); n++)
        copy = text_format(arena, VALIDATOR_FOLDER "/%d/%s", n, name);
    const char *target = path_join(arena, copier->folder, copy);
    index_add(arena, &copier->copies, file, copy);
    return make_parent_directories(target, 0777, error) &&
                   file_copy(file, target, access(file, X_OK) == 0 ? 0755 : 0644, error)
               ? copy
               : NULL;
}

static bool copy_validator(FileCopier *copier, Rule *rule, Error *error)
{
    Arena *arena = copier->arena;
    Words words = split_arguments(arena, rule->command), rewritten = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *named = path_in_word(word);
        const char *file = file_of_word(arena, rule, words, i);
        bool is_needed = file ? !is_system_file(file) : i == 0;
        if (i == 0 && !strchr(word, '/') && system_command(arena, word))
            /* A copy of the user's own Python would not run without its library. */
            is_needed = false;
        if (is_needed && file && (!*rule->work_unit || is_in_work_unit(arena, rule, file))) {
            const char *copy = copy_once(copier, file, path_name(named), error);
            if (!copy)
                return false;
            word = text_format(arena, "%.*s%s", (int)(named - word), word, copy);
        } else if (is_needed && copier->warnings) {
            words_format(arena, copier->warnings, "the validator needs %s, which is not saved: %s",
                         named, file ? "it lies outside the work unit" : "it cannot be found");
        }
        words_add(arena, &rewritten, quote_argument(arena, word));
    }
    rule->command = words_join(arena, rewritten, " ");
    return true;
}

bool validators_copy(Arena *arena, Rules *rules, const char *folder, Words *warnings, Error *error)
{
    FileCopier copier = {.arena = arena, .folder = folder, .warnings = warnings};
    Rules rewritten = {0};
    FOR_EACH (rule, *rules) {
        Rule *copy = LIST_ADD(arena, &rewritten);
        *copy = *rule;
        if (*rule->command && !copy_validator(&copier, copy, error))
            return false;
    }
    *rules = rewritten;
    return true;
}
