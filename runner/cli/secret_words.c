#include "cli/secret_words.h"

#include "base/path.h"
#include "base/temporary.h"
#include "bundle/saved.h"
#include "cli/output.h"
#include "task/data_directory.h"
#include "task/secrets.h"
#include "task/slot_files.h"
#include "task/task_file.h"

#define OPTIONS_FOR_THE_APP "--cmdline|--extra-args|--env|--variant"

/* Only what is passed to the app or the tool can hold a secret. The other options take paths, names
 * and numbers. */
static bool reaches_app_or_tool(Words words, size_t index)
{
    const char *word = words.items[index];
    if (words_contain((Words){.items = words.items, .count = index}, "--"))
        return !path_exists(word);
    SCOPED_ARENA(scratch);
    return (index && matches_any(OPTIONS_FOR_THE_APP, words.items[index - 1])) ||
           (strchr(word, '=') &&
            matches_any(OPTIONS_FOR_THE_APP, text_slice(&scratch, word, strcspn(word, "="))));
}

/* A source that cannot be read is reported later, when the task is chosen. */
static Privacy privacy_of_request(Arena *arena, const TaskRequest *request)
{
    Task task = {0};
    const char *wu = request->wu, *data_dir = request->data_dir;
    const char *folder = !wu ? NULL : is_directory(wu) ? wu : path_directory(arena, wu);
    const char *client = folder ? client_of_folder(arena, folder) : NULL;
    bool is_unit = folder && is_file(path_join(arena, folder, TASK_FILE)) &&
                   task_file_read(arena, path_join(arena, folder, TASK_FILE), &task, IGNORED_ERROR);
    ClientValues *values =
        is_unit ? task.client_values : client_values_read(arena, client ? client : "", NULL);
    if (folder)
        privacy_learn_file(arena, &values->privacy, path_join(arena, folder, INIT_DATA_FILE));
    AUTO_REMOVE const char *unpacked = NULL;
    if (data_dir && unpack_data_directory(arena, &data_dir, &unpacked, IGNORED_ERROR))
        client_values_add(arena, values, data_dir);
    return values->privacy;
}

bool options_drop_secrets(Arena *arena, CommandId command, Words words, Options *options,
                          Error *error)
{
    if (command == COMMAND_CAPTURE) /* `capture` scrubs what it saves, with its own warnings. */
        return true;
    SCOPED_ARENA(scratch);
    Privacy privacy = {0};
    Words clean = words_copy(arena, words);
    for (size_t i = 0; i < words.count; i++) {
        if (!reaches_app_or_tool(words, i))
            continue;
        if (!privacy.buckets)
            privacy = privacy_of_request(&scratch, &options->task);
        clean.items[i] =
            text_copy(arena, without_private_text(&scratch, &privacy, ALL_SECRETS, words.items[i]));
    }
    if (words_equal(clean, words))
        return true;
    print_note("warning: a key or a password in the options was replaced by zeros");
    return options_parse(arena, command, clean, options, error);
}
