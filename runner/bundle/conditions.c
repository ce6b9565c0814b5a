#include "bundle/conditions.h"

#include "base/file.h"
#include "base/json_bytes.h"
#include "base/variables.h"
#include "base/write.h"

#include <string.h>

enum { FORMAT = 1, MOST_WORDS = 1000, LARGEST_FILE = 1 << 20 };

static const struct {
    const char *key;
    size_t offset;
    bool is_required;
    bool (*is_valid)(const char *word);
} lists[] = {
    {"options", offsetof(Conditions, options), true, NULL},
    {"environment", offsetof(Conditions, variables), true, is_variable},
    {"inherited", offsetof(Conditions, inherited), true, is_variable},
    {"absent_paths", offsetof(Conditions, absent_paths), false, NULL},
    {"tool", offsetof(Conditions, tool), true, NULL},
    {"opencl_platform", offsetof(Conditions, opencl_platform), false, NULL},
    {"not_recorded", offsetof(Conditions, not_recorded), false, NULL},
};

static Words *list_at(Conditions *conditions, size_t offset)
{
    return (Words *)((char *)conditions + offset);
}

WordLists conditions_lists(Arena *arena, Conditions *conditions)
{
    WordLists all = {0};
    FOR_EACH_ROW (list, lists)
        *LIST_ADD(arena, &all) = list_at(conditions, list->offset);
    FOR_EACH_ROW (fact, conditions->host.facts)
        *LIST_ADD(arena, &all) = fact;
    return all;
}

void conditions_drop_option(Arena *arena, Conditions *conditions, const char *name)
{
    Words kept = {0};
    FOR_EACH (option, conditions->options)
        if (!text_equal(option_words(arena, *option).items[0], name))
            words_add(arena, &kept, *option);
    conditions->options = kept;
}

Words option_words(Arena *arena, const char *option)
{
    const char *equals = strchr(option, '=');
    return equals ? WORDS(arena, text_slice(arena, option, (size_t)(equals - option)), equals + 1)
                  : WORDS(arena, option);
}

void conditions_add_words(Arena *arena, Conditions *conditions, Words words)
{
    for (size_t i = 0; i < words.count; i++) {
        const char *name = words.items[i];
        /* Only the app's own arguments may look like one of our options. */
        bool has_value = i + 1 < words.count && (!starts_with(words.items[i + 1], "--") ||
                                                 matches_any("--cmdline|--extra-args", name));
        if (!has_value)
            words_add(arena, &conditions->options, name);
        else if (text_equal(name, "--env") && is_variable(words.items[i + 1]))
            variables_put(arena, &conditions->variables, words.items[++i]);
        else
            words_format(arena, &conditions->options, "%s=%s", name, words.items[++i]);
    }
}

bool conditions_write(const char *path, const Conditions *conditions, Error *error)
{
    SCOPED_ARENA(scratch);
    Conditions copy = *conditions;
    AUTO_JSON json_t *object = json_pack("{s:i}", "format", FORMAT);
    FOR_EACH_ROW (list, lists)
        json_object_set_new(object, list->key, json_exact_words(*list_at(&copy, list->offset)));
    json_object_set_new(object, "host", host_json(&conditions->host));
    return file_write(path, json_render(&scratch, object), 0666, error);
}

static bool check_format(const char *path, const json_t *object, Error *error)
{
    json_int_t format = json_integer_value(json_object_get(object, "format"));
    if (format < 1)
        return FAIL(error, CAUSE_BAD_INPUT, "%s is damaged: \"format\" must be the number %d", path,
                    FORMAT);
    return format <= FORMAT ||
           FAIL(error, CAUSE_BAD_INPUT,
                "%s: format %lld needs a newer boinc-replay; this one reads up to %d", path, format,
                FORMAT);
}

/* A list that is missing or misspelt must not be taken for an empty one, or the replay would pass
 * for want of an option. */
static bool read_lists(Arena *arena, const char *path, const json_t *object, Conditions *conditions,
                       Error *error)
{
    FOR_EACH_ROW (list, lists) {
        const json_t *array = json_object_get(object, list->key);
        Words *words = list_at(conditions, list->offset);
        if ((list->is_required && !array) || !exact_words_of_json(arena, array, words))
            return FAIL(error, CAUSE_BAD_INPUT, "%s is damaged: \"%s\" must be a list of texts",
                        path, list->key);
        FOR_EACH (word, *words)
            if (list->is_valid && !list->is_valid(*word))
                return FAIL(error, CAUSE_BAD_INPUT,
                            "%s is damaged: each text in \"%s\" must be NAME=VALUE", path,
                            list->key);
    }
    return host_of_json(arena, json_object_get(object, "host"), &conditions->host) ||
           FAIL(error, CAUSE_BAD_INPUT, "%s is damaged: \"host\" must hold lists of texts", path);
}

bool conditions_read(Arena *arena, const char *path, Conditions *conditions, Error *error)
{
    *conditions = (Conditions){0};
    if (file_stamp(path).size > LARGEST_FILE)
        return FAIL(error, CAUSE_BAD_INPUT, "%s is larger than the limit of 1 MB", path);
    AUTO_JSON json_t *object = json_read(path, error);
    if (!object || !check_format(path, object, error) ||
        !read_lists(arena, path, object, conditions, error))
        return false;
    size_t count = 0;
    FOR_EACH (list, conditions_lists(arena, conditions))
        count += (*list)->count;
    return count <= MOST_WORDS ||
           FAIL(error, CAUSE_BAD_INPUT, "%s holds %zu texts; the limit is %d", path, count,
                MOST_WORDS);
}
