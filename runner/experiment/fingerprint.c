#include "experiment/fingerprint.h"

#include "base/path.h"
#include "bundle/saved.h"
#include "compare/validator_files.h"
#include "driver/survey.h"
#include "inspect/libraries.h"
#include "slot/environment.h"
#include "task/arguments.h"
#include "task/profile.h"
#include "tool/known.h"

#include <stdlib.h>
#include <unistd.h>

#define LIBRARY_PATH "LD_LIBRARY_PATH"

typedef struct {
    const TaskRequest *request;
    const ReplayOptions *replay;
    Words programs;
    OpenclChoices opencl;
} UserInputs;

static void add_words(FileDigest *digest, Words words)
{
    FOR_EACH (word, words)
        digest_add_text(digest, *word);
    digest_add_text(digest, NULL);
}

static void add_app_program(FileDigest *digest, const UserInputs *given, const char *path)
{
    digest_add_program(digest, path, variable_value(given->replay->variables, LIBRARY_PATH));
}

static void add_validators(FileDigest *digest, Rules rules)
{
    FOR_EACH (file, validator_files(digest->arena, rules))
        digest_add_program(digest, *file, getenv(LIBRARY_PATH));
}

static void add_profile(FileDigest *digest, const Profile *profile)
{
    Arena *arena = digest->arena;
    XmlWriter rules = {.arena = arena};
    FOR_EACH (rule, profile->rules) {
        fields_write(&rules, rule_fields, rule);
        xml_write_text(&rules, "end", "rule");
    }
    add_words(digest,
              WORDS(arena, profile->name, profile->app_pattern, profile->command_line,
                    profile->result_tag, profile->result_count_tag, buffer_text(&rules.text)));
    add_words(digest, profile->harmless_lines);
    add_words(digest, profile->crash_lines);
    FOR_EACH (output, profile->outputs) {
        digest_add_text(digest, output->open_name);
        digest_add_text(digest, output->last_line);
        digest_add_text(digest, output->last_line_pattern);
        digest_add_text(digest, text_format(arena, "%d %d", output->optional, output->not_empty));
    }
    add_validators(digest, profile->rules);
}

static void add_programs(FileDigest *digest, const UserInputs *given)
{
    FOR_EACH (program, given->programs)
        add_app_program(digest, given, *program);
}

static void add_preloaded_libraries(FileDigest *digest, const UserInputs *given)
{
    Arena *arena = digest->arena;
    Words variables = given->replay->variables;
    const char *list = variable_value(variables, "LD_PRELOAD");
    LibrarySearch search = {".", ".", variable_value(variables, LIBRARY_PATH)};
    FOR_EACH (name, text_split(arena, list ? list : "", ": ")) {
        const char *path = is_file(*name) ? *name : find_library(arena, &search, *name);
        if (path)
            add_app_program(digest, given, path);
    }
}

static void add_opencl_drivers(FileDigest *digest, const UserInputs *given)
{
    DriverUser user = {.variables = given->replay->variables};
    FOR_EACH (choice, given->opencl) {
        FOR_EACH (driver, (*choice)->drivers) {
            const char *path = driver_file(digest->arena, &user, driver);
            if (path)
                add_app_program(digest, given, path);
            else
                digest_add_text(digest, driver->library);
        }
    }
}

static void add_rule_file(FileDigest *digest, const UserInputs *given)
{
    const char *path = given->request->rule_file;
    Error ignored; /* Each trial will report the error itself. */
    Rules rules = {0};
    if (path)
        digest_add_path(digest, path);
    if (path && rules_from_file(digest->arena, path, &rules, &ignored))
        add_validators(digest, rules);
}

static void add_expected(FileDigest *digest, const UserInputs *given)
{
    const char *path = given->request->expect;
    if (path && !text_equal(path, "none"))
        digest_add_path(digest, path);
}

static void add_inputs(FileDigest *digest, const UserInputs *given)
{
    FOR_EACH (input, given->request->inputs)
        digest_add_path(digest, input->path);
}

/* The tool may come after a launcher such as env. Of the files among its arguments, only programs
 * are added, because the others may be its output. */
static void add_tool(FileDigest *digest, const UserInputs *given)
{
    Words words = given->replay->tool;
    if (!words.count)
        return;
    ToolCommand command = tool_command_parse(digest->arena, words);
    FOR_EACH (word, words) {
        bool is_command = (size_t)(word - words.items) <= command.program_index;
        const char *path = is_command ? find_tool_program(digest->arena, *word) : *word;
        if (path && is_file(path) && (is_program(path) || access(path, X_OK) == 0))
            digest_add_program(digest, path, getenv(LIBRARY_PATH));
    }
}

static void add_service(FileDigest *digest, const UserInputs *given)
{
    Service service;
    if (!given->replay->service.unit ||
        !service_read(digest->arena, &given->replay->service, &service, IGNORED_ERROR))
        return;
    FOR_EACH (file, service.unit.files)
        digest_add_path(digest, *file);
    FOR_EACH (item, service.environment_files)
        FOR_EACH (file, paths_matching(digest->arena, item->text + (*item->text == '-')))
            digest_add_path(digest, *file);
}

static void add_all_profiles(FileDigest *digest, const UserInputs *given __attribute__((unused)))
{
    Error ignored; /* Each trial will report the error itself. */
    Profiles profiles = {0};
    profiles_load(digest->arena, &profiles, &ignored);
    FOR_EACH (profile, profiles)
        add_profile(digest, profile);
}

static void add_own_program(FileDigest *digest, const UserInputs *given __attribute__((unused)))
{
    digest_add_path(digest, "/proc/self/exe");
}

static const struct {
    const char *name;
    void (*add)(FileDigest *digest, const UserInputs *given);
    bool may_differ_by_host;
    bool is_added_to_trial; /* A trial's fingerprint covers the others by its task or options. */
} common_inputs[] = {
    {"the --app program or its libraries", add_programs, false, false},
    {"the --rule file or its validator", add_rule_file, false, true},
    {"the --expect results", add_expected, false, true},
    {"the --input files", add_inputs, false, true},
    {"the libraries in LD_PRELOAD", add_preloaded_libraries, true, true},
    {"the chosen OpenCL drivers", add_opencl_drivers, true, true},
    {"the tool's program", add_tool, true, true},
    {"the files of the --service unit", add_service, true, true},
    {"the app profiles", add_all_profiles, true, false},
    {"the build of boinc-replay", add_own_program, true, false},
};

json_t *fingerprint_common_inputs(const TaskRequest *request, Words programs, OpenclChoices opencl,
                                  const ReplayOptions *replay)
{
    json_t *inputs = json_array();
    FOR_EACH_ROW (input, common_inputs) {
        SCOPED_ARENA(scratch);
        FileDigest digest = digest_begin(&scratch);
        digest.reads_large_files = true;
        input->add(&digest, &(UserInputs){request, replay, programs, opencl});
        Fingerprint fingerprint = digest_finish(&digest);
        if (digest.has_files || !input->is_added_to_trial)
            json_append(inputs, "{s:s s:s s:b}", "name", input->name, "fingerprint",
                        fingerprint.text, "may_differ_by_host", input->may_differ_by_host);
    }
    return inputs;
}

bool common_input_differs(const json_t *inputs, const json_t *input)
{
    FOR_EACH_JSON (other, inputs)
        if (same_member(other, input, "name"))
            return !same_member(other, input, "fingerprint");
    return false;
}

const char *fingerprint_of_options(Arena *arena, Words options)
{
    FileDigest digest = digest_begin(arena);
    digest.reads_large_files = true;
    add_own_program(&digest, NULL);
    add_words(&digest, options);
    Fingerprint fingerprint = digest_finish(&digest);
    return text_copy(arena, fingerprint.text);
}

static void add_task(FileDigest *digest, const UserInputs *given, const Task *task)
{
    add_words(digest, task_argv(digest->arena, task));
    FOR_EACH (file, task->files) {
        const char *path =
            file->role == ROLE_OUTPUT ? NULL : task_file_location(digest->arena, file);
        digest_add_text(digest, logical_name(file));
        if (path && (file->role == ROLE_APP || file->executable))
            add_app_program(digest, given, path);
        else if (path)
            digest_add_path(digest, path);
    }
    if (task->resume)
        digest_add_path(digest, task->checkpoint.directory);
    if (*task->expected)
        digest_add_path(digest, task->expected);
    /* Each result is added by name too, because a folder's digest skips names like .DS_Store. */
    Words results = is_directory(task->expected) ? result_names(digest->arena, task) : (Words){0};
    FOR_EACH (name, results)
        digest_add_path(digest, path_join(digest->arena, task->expected, *name));
    add_validators(digest, task->rules);
    if (task->profile)
        add_profile(digest, task->profile);
}

Fingerprint fingerprint_of_trial(const Trial *trial, const char *extra)
{
    SCOPED_ARENA(scratch);
    const TaskRequest *request = &trial->request;
    const Selection *selection = &trial->selection;
    FileDigest digest = digest_begin(&scratch);
    UserInputs given = {.request = request, .replay = &trial->options};
    if (trial->options.opencl)
        *LIST_ADD(&scratch, &given.opencl) = trial->options.opencl;
    const char *const unpacked[] = {selection->unpacked, selection->unpacked_data_directory,
                                    selection->expected.unpacked};
    FOR_EACH_ROW (folder, unpacked)
        if (*folder)
            words_add(&scratch, &digest.unpacked, *folder);
    digest_add_text(&digest, extra);
    if (request->wu && is_saved_work_unit(request->wu))
        digest_add_path(&digest, request->wu);
    if (selection->unpacked_data_directory)
        digest_add_path(&digest, request->data_dir);
    if (trial->options.runtime.wine_prefix)
        digest_add_text(&digest, path_real(&scratch, trial->options.runtime.wine_prefix));
    add_task(&digest, &given, &selection->task);
    FOR_EACH_ROW (input, common_inputs)
        if (input->is_added_to_trial)
            input->add(&digest, &given);
    return digest_finish(&digest);
}
