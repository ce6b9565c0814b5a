#include "base/interrupt.h"
#include "base/suggest.h"
#include "cli/command_table.h"
#include "cli/memory.h"
#include "cli/option_table.h"
#include "cli/output.h"
#include "cli/secret_words.h"
#include "process/pauser.h"
#include "process/suspend.h"
#include "replay/sole_task.h"
#include "runtime/container/container.h"

#include <fcntl.h>
#include <unistd.h>

/* If a standard stream is closed, the next file that we opened would take its number and so become
 * the app's stream. */
static void fill_standard_streams(void)
{
    int descriptor;
    while ((descriptor = open("/dev/null", O_RDWR)) >= 0 && descriptor <= STDERR_FILENO)
        continue;
    close_descriptor(&descriptor);
}

static bool make_room_for_exports(Arena *arena, Options *options, Error *error)
{
    Words notes = {0};
    Exports resolved = options->exports;
    bool made = exports_make_room(arena, &resolved, &notes, error);
    FOR_EACH (note, notes)
        print_note("warning: %s", *note);
    if (!made)
        options->exports = (Exports){0};
    return made;
}

/* Trials, rerun.sh and printed commands must keep to this task when the client has moved on. */
static bool name_sole_task(Arena *arena, CommandId command, Words *words, Options *options,
                           Error *error)
{
    bool is_named =
        options->captures_all || options->capture.keeps_watching || options->operands.count;
    const char *name =
        command & TAKES_ONE_TASK && !is_named ? sole_task_name(arena, &options->task) : NULL;
    if (!name)
        return true;
    Words named = WORDS(arena, "--wu", name);
    words_extend(arena, &named, *words);
    *words = named;
    return options_parse(arena, command, named, options, error);
}

/* The program's name alone must not start the client's task. */
static bool parse_words(Arena *arena, const Command *named, Words words, Options *options,
                        Error *error)
{
    bool parsed = options_parse(arena, (named ? named : command_table)->id, words, options, error);
    return named || words.count
               ? parsed
               : FAIL(
                     error, CAUSE_USAGE,
                     "name a task with --wu, or say `boinc-replay run` for the client's only task");
}

int main(int argc, char **argv)
{
    SCOPED_ARENA(arena);
    if (argc == 1 && text_equal(argv[0], PAUSER_NAME))
        return pauser_main();
    if (argc && is_engine_call(argv[0]))
        return engine_call_main(argv);
    fill_standard_streams();
    if (argc == 2 && text_equal(argv[1], "--version"))
        return print_result("boinc-replay " BOINC_REPLAY_VERSION "\n", 0);
    const Command *named = argc > 1 ? command_named(argv[1]) : NULL;
    const Command *command = named ? named : command_table;
    Words words = {0};
    for (int i = named ? 2 : 1; i < argc; i++)
        words_add(&arena, &words, argv[i]);

    Options options;
    Error error;
    if (!parse_words(&arena, named, words, &options, &error)) {
        const char *meant = argc > 1 && !named && argv[1][0] != '-'
                                ? nearest_word(command_names(&arena), argv[1])
                                : NULL;
        if (meant)
            error_set(&error, CAUSE_USAGE, "there is no command \"%s\"; did you mean %s?", argv[1],
                      meant);
        error_set(&error, error.cause, "%s (see boinc-replay%s%s --help)", error.text,
                  named ? " " : "", named ? named->name : "");
        return print_failure(&arena, &options, &error);
    }
    report_lack_of_memory(&arena, options.json);
    if (options.help)
        return print_result(command_help(&arena, command), 0);

    if (!name_sole_task(&arena, command->id, &words, &options, &error) ||
        !options_drop_secrets(&arena, command->id, words, &options, &error) ||
        !make_room_for_exports(&arena, &options, &error))
        return print_failure(&arena, &options, &error);
    if (command->id & (COMMAND_BATCH | COMMAND_BISECT | COMMAND_STRESS | COMMAND_TUNE))
        print_service_limits(&options);
    if (!(command->id & (COMMAND_LIST | COMMAND_MERGE)))
        interrupts_hold();
    suspend_children_with_us();
    return command->perform(&arena, &options);
}
