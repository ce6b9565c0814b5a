/* Runs the player by itself, as `boinc-replay play` does under a tool. */
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "player/program/comparer.h"

#include <fcntl.h>
#include <unistd.h>

static void pass_notice(Play *play, MessageType type, uint64_t number, Bytes first, Bytes second)
{
    (void)second;
    comparer_see_notice(play->listener, type, number, first);
}

static bool open_progress(Play *play, const char *folder, Error *error)
{
    const char *path = path_join(play->arena, folder, PROGRESS_FILE);
    AUTO_CLOSE int file = file_open(path, O_RDWR | O_CREAT | O_TRUNC, 0666, error);
    return file >= 0 && ((write_all(file, &(PlayProgress){0}, sizeof(PlayProgress)) &&
                          play_share_progress(play, file)) ||
                         FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path));
}

static bool save_outcome(const char *folder, const PlayOutcome *outcome, Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_JSON json_t *object = outcome_json(outcome);
    return file_write(path_join(&scratch, folder, OUTCOME_FILE), json_render(&scratch, object),
                      0666, error);
}

/* The first difference is saved at once, since wrong values may well lead to a crash. */
static bool play_to_end(Play *play, Comparer *comparer, const char *folder)
{
    const PlayOutcome *outcome = comparer_outcome(comparer);
    bool has_saved = false;
    for (const Entry *entry; play_next(play, &entry);) {
        if (!entry)
            return play_conclude(play);
        if (!comparer_see_entry(comparer, entry))
            return false;
        if (!has_saved && outcome->mismatches[MISMATCH_VALUES].count)
            has_saved = save_outcome(folder, outcome, IGNORED_ERROR);
    }
    return false;
}

static int give_up(const Error *error)
{
    fprintf(stderr, PLAYER_PROGRAM ": %s\n", error->text);
    return cause_exit_status(error->cause);
}

int run_unsteered(char **arguments, const char *recording)
{
    /* A driver's threads may use this memory until the process is gone. */
    static Arena arena;
    const char *folder = path_real(&arena, ".");
    Play play = {
        .arena = &arena, .arguments = arguments, .keeps_order = true, .notify = pass_notice};
    Comparer *comparer = play.listener = comparer_new(&play);
    PlayOutcome *outcome = comparer_outcome(comparer);
    Error error;
    remove_file(path_join(&arena, folder, OUTCOME_FILE));
    if (!open_progress(&play, folder, &error))
        return give_up(&error);
    if (play_open(&play, recording)) {
        play_find_awaited(&play);
        outcome->reached_end = play_to_end(&play, comparer, folder);
    }
    if (outcome->reached_end) {
        play_enter_phase(&play, PHASE_DONE);
    } else {
        outcome->stop_text = play.stop.text;
        outcome->build_log = play.stop.log;
        outcome->has_failed = play.stop.ending != PLAY_CANNOT;
        fprintf(stderr, "%s%s" PLAYER_PROGRAM ": %s\n", play.stop.log, *play.stop.log ? "\n" : "",
                play.stop.text);
    }
    if (!save_outcome(folder, outcome, &error))
        return give_up(&error);
    /* A driver's own clean-up could crash or hang on the commands that are left. */
    if (!outcome->reached_end && play.progress->ended_launch < play.progress->launch) {
        fflush(stdout);
        _exit(outcome_exit_status(outcome));
    }
    return outcome_exit_status(outcome);
}
