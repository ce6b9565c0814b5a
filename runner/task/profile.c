#include "task/profile.h"

#include "base/json.h"
#include "base/path.h"
#include "builtin_profiles.h"

#include <stdlib.h>
#include <strings.h>

typedef struct {
    Arena *arena;
    const char *origin;
    Error *error;
} Reader;

static const char *copy_text(const Reader *reader, const char *text)
{
    return text ? text_copy(reader->arena, text) : NULL;
}

static bool refuse(const Reader *reader, const char *where, const char *reason)
{
    return FAIL(reader->error, CAUSE_BAD_INPUT, "%s: %s%s", reader->origin, where, reason);
}

static bool read_words(const Reader *reader, const json_t *array, Words *words)
{
    if (array && !json_is_array(array))
        return refuse(reader, "", "aliases, values, harmless_lines and crash_lines must be lists");
    FOR_EACH_JSON (item, array) {
        const char *word = json_string_value(item);
        if (is_empty(word))
            return refuse(reader, "", "a list holds something that is not text, or is empty");
        words_add(reader->arena, words, copy_text(reader, word));
    }
    return true;
}

static bool read_input(const Reader *reader, json_t *object, Profile *profile)
{
    const char *key, *pattern, *open_name = "";
    int optional = 0, copy = 0;
    json_error_t problem;
    if (json_unpack_ex(object, &problem, JSON_STRICT, "{s:s s:s s?s s?b s?b}", "key", &key,
                       "pattern", &pattern, "open_name", &open_name, "optional", &optional, "copy",
                       &copy))
        return refuse(reader, "inputs: ", problem.text);
    *LIST_ADD(reader->arena, &profile->inputs) =
        (ProfileInput){copy_text(reader, key), copy_text(reader, pattern),
                       copy_text(reader, open_name), optional, copy};
    return true;
}

static bool read_output(const Reader *reader, json_t *object, Profile *profile)
{
    const char *open_name, *last_line = NULL, *pattern = NULL;
    int optional = 0, not_empty = 0;
    json_error_t problem;
    if (json_unpack_ex(object, &problem, JSON_STRICT, "{s:s s?s s?s s?b s?b}", "open_name",
                       &open_name, "last_line", &last_line, "last_line_pattern", &pattern,
                       "optional", &optional, "not_empty", &not_empty))
        return refuse(reader, "outputs: ", problem.text);
    *LIST_ADD(reader->arena, &profile->outputs) =
        (ProfileOutput){copy_text(reader, open_name), copy_text(reader, last_line),
                        copy_text(reader, pattern), optional, not_empty};
    return true;
}

static bool read_tunable(const Reader *reader, json_t *object, Profile *profile)
{
    const char *option;
    json_t *values;
    json_error_t problem;
    if (json_unpack_ex(object, &problem, JSON_STRICT, "{s:s s:o}", "option", &option, "values",
                       &values))
        return refuse(reader, "tunable: ", problem.text);
    if (profile->tunables.count == MOST_TUNABLES)
        return refuse(reader, "tunable: ", "it may list at most 12 options");
    Tunable *tunable = LIST_ADD(reader->arena, &profile->tunables);
    tunable->option = copy_text(reader, option);
    return read_words(reader, values, &tunable->values);
}

static bool read_objects(const Reader *reader, const json_t *array,
                         bool (*read)(const Reader *, json_t *, Profile *), Profile *profile)
{
    if (array && !json_is_array(array))
        return refuse(reader, "", "inputs, outputs and tunable must be lists");
    FOR_EACH_JSON (item, array)
        if (!read(reader, item, profile))
            return false;
    return true;
}

/* Removes the members that it reads from `object`, so that any left at the end can be reported as
 * misspelt. */
static bool read_texts(const Reader *reader, json_t *object, Profile *profile)
{
    const struct {
        const char *key, **value;
    } members[] = {
        {"name", &profile->name},
        {"title", &profile->title},
        {"apps", &profile->app_pattern},
        {"app_files", &profile->app_files_pattern},
        {"master_url", &profile->master_url},
        {"command_line", &profile->command_line},
        {"command_line_help", &profile->command_line_help},
        {"threads_option", &profile->threads_option},
        {"result_tag", &profile->result_tag},
        {"result_count_tag", &profile->result_count_tag},
    };
    FOR_EACH_ROW (member, members) {
        *member->value = json_member_text(reader->arena, object, member->key);
        if (json_object_del(object, member->key) == 0 && !*member->value)
            return refuse(reader, member->key, " must be text");
    }
    return (profile->name && profile->app_pattern) ||
           refuse(reader, "", "a profile needs \"name\" and \"apps\"");
}

static bool read_profile(const Reader *reader, json_t *object, Profiles *profiles)
{
    Profile profile = {0};
    if (!object || !read_texts(reader, object, &profile))
        return false;
    json_t *aliases = NULL, *inputs = NULL, *outputs = NULL, *harmless = NULL, *crash = NULL;
    int stand_in = 0, sporadic = 0;
    if (json_integer_value(json_object_get(object, "format")) != 1 ||
        json_object_del(object, "format"))
        return refuse(reader, "", "this boinc-replay reads only profiles with \"format\": 1");
    if (!rules_from_json(reader->arena, reader->origin, json_object_get(object, "compare"),
                         &profile.rules, reader->error))
        return false;
    json_object_del(object, "compare");
    if (!read_objects(reader, json_object_get(object, "tunable"), read_tunable, &profile))
        return false;
    json_object_del(object, "tunable");
    json_error_t problem;
    if (json_unpack_ex(object, &problem, JSON_STRICT, "{s?o s?o s?o s?o s?o s?b s?b}", "aliases",
                       &aliases, "inputs", &inputs, "outputs", &outputs, "harmless_lines",
                       &harmless, "crash_lines", &crash, "stand_in", &stand_in, "sporadic",
                       &sporadic))
        return refuse(reader, "", problem.text);
    profile.stand_in = stand_in;
    profile.sporadic = sporadic;
    if (!read_words(reader, aliases, &profile.aliases) ||
        !read_words(reader, harmless, &profile.harmless_lines) ||
        !read_words(reader, crash, &profile.crash_lines) ||
        !read_objects(reader, inputs, read_input, &profile) ||
        !read_objects(reader, outputs, read_output, &profile))
        return false;
    FOR_EACH (earlier, *profiles)
        if (text_equal(earlier->name, profile.name))
            return true;
    *LIST_ADD(reader->arena, profiles) = profile;
    return true;
}

static Words user_directories(Arena *arena)
{
    const char *search = getenv("BOINC_REPLAY_PROFILES");
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    Words directories = text_split(arena, search ? search : "", ":");
    if (!is_empty(config))
        words_format(arena, &directories, "%s/boinc-replay/profiles", config);
    else if (!is_empty(home))
        words_format(arena, &directories, "%s/.config/boinc-replay/profiles", home);
    return directories;
}

bool profiles_load(Arena *arena, Profiles *profiles, Error *error)
{
    FOR_EACH (directory, user_directories(arena)) {
        FOR_EACH (name, directory_names(arena, *directory)) {
            if (!ends_with(*name, ".json") || is_desktop_clutter(*name))
                continue;
            Reader reader = {arena, path_join(arena, *directory, *name), error};
            AUTO_JSON json_t *object = json_read(reader.origin, error);
            if (!read_profile(&reader, object, profiles))
                return false;
        }
    }
    FOR_EACH_ROW (text, builtin_profiles) {
        Reader reader = {arena, "a built-in profile", error};
        AUTO_JSON json_t *object = json_parse(reader.origin, *text, error);
        if (!read_profile(&reader, object, profiles))
            return false;
    }
    return true;
}

const Profile *profile_of_task(const Profiles *profiles, const Task *task)
{
    const TaskFile *program = task_program(task);
    const char *const names[] = {task->version.app_name, program ? program->name : ""};
    FOR_EACH_ROW (name, names)
        FOR_EACH (profile, *profiles)
            if (matches_any(profile->app_pattern, *name) || text_equal(profile->name, *name))
                return profile;
    return NULL;
}

bool profile_is_called(const Profile *profile, const char *word)
{
    FOR_EACH (alias, profile->aliases)
        if (strcasecmp(*alias, word) == 0)
            return true;
    return strcasecmp(profile->name, word) == 0;
}

const ProfileOutput *profile_output(const Profile *profile, const char *logical_name)
{
    if (!profile || !profile->outputs.count)
        return NULL;
    FOR_EACH (output, profile->outputs)
        if (text_equal(output->open_name, logical_name))
            return output;
    return &profile->outputs.items[0];
}
