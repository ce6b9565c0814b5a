#include "play/play.h"
#include "base/temporary.h"
#include "bundle/saved_recording.h"
#include "cli/commands.h"
#include "cli/live_line.h"
#include "cli/output.h"
#include "process/terminal.h"

static void announce_first_play(uint64_t first_launch)
{
    SCOPED_ARENA(scratch);
    if (first_launch > 1 && terminal_is_ours())
        print_note("Playing the launches before launch %s, to get the buffers' contents",
                   count_text(&scratch, first_launch));
}

int play_command(Arena *arena, const Options *options)
{
    PlayRequest request = {.recording = *options->operands.items,
                           .given = *options->operands.items,
                           .first_launch = options->played_launches.first,
                           .last_launch = options->played_launches.last,
                           .is_exact = options->task.exact,
                           .writes_checksums = options->writes_checksums,
                           .before_first_play = announce_first_play};
    AUTO_REMOVE const char *unpacked = NULL;
    Error error;
    if (!unpack_recording(arena, &request.recording, &unpacked, &error))
        return print_failure(arena, options, &error);
    LiveLine line;
    ReplayOptions replay_options = options->replay;
    replay_options.has_terminal = terminal_is_ours();
    replay_options.callbacks = live_line_begin(&line);
    Report report = play_recording(arena, &request, &replay_options);
    live_line_clear(&line);
    return print_report(arena, options, &report, NULL);
}
