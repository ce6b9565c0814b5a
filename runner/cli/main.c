#include "base/interrupt.h"
#include "base/suggest.h"
#include "cli/command_table.h"
#include "cli/memory.h"
#include "cli/output.h"
#include "cli/secret_words.h"
#include "process/pauser.h"
#include "process/suspend.h"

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

int main(int argc, char **argv)
{
    SCOPED_ARENA(arena);
    if (argc == 1 && text_equal(argv[0], PAUSER_NAME))
        return pauser_main();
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
    if (!options_parse(&arena, command->id, words, &options, &error)) {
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

    if (!options_drop_secrets(&arena, command->id, words, &options, &error) ||
        !make_room_for_exports(&arena, &options, &error))
        return print_failure(&arena, &options, &error);
    if (!(command->id & (COMMAND_LIST | COMMAND_MERGE)))
        interrupts_hold();
    suspend_children_with_us();
    return command->perform(&arena, &options);
}
