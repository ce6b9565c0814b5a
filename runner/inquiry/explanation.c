#include "inquiry/explanation.h"

void add_outcome(Inquiry *inquiry, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *outcome = text_vformat(inquiry->arena, format, arguments);
    va_end(arguments);
    *LIST_ADD(inquiry->arena, &inquiry->outcomes) =
        (ExperimentOutcome){.name = name, .outcome = outcome};
    experiment_note(inquiry->experiment, "%s: %s", name, outcome);
}

void add_sentence(Arena *arena, Conclusion *conclusion, const char *sentence)
{
    Words *summary = &conclusion->summary;
    words_add(arena, summary, sentence);
    if (conclusion->blame == BLAME_NOBODY && summary->count > 2) {
        const char **last = &summary->items[summary->count - 1];
        *last = last[-1];
        last[-1] = sentence;
    }
}

FaultKind kind_of_stop(const PlayStop *stop)
{
    static const FaultKind kinds[] = {[PLAY_BUILD_FAILED] = FAULT_BUILD_FAILURE,
                                      [PLAY_CALL_FAILED] = FAULT_API_ERROR,
                                      [PLAY_CRASHED] = FAULT_CRASH,
                                      [PLAY_HUNG] = FAULT_HANG,
                                      [PLAY_LEFT_BUFFER] = FAULT_OUT_OF_BOUNDS};
    return kinds[stop->ending];
}

bool start_play(Arena *arena, const Inquiry *inquiry, const PlayerDriver *driver,
                PlayerOptions options, Player *player)
{
    return player_start(arena, recording_facts(inquiry->recording)->path, driver, &options,
                        inquiry->experiment->temporary, player);
}

const char *blame_word(Blame blame)
{
    static const char *const words[] = {[BLAME_APP] = "app", [BLAME_DRIVER] = "driver"};
    return words[blame];
}

const char *fault_word(FaultKind kind)
{
    static const char *const words[] = {[FAULT_WRONG_VALUE] = "wrong-value",
                                        [FAULT_UNINITIALISED_READ] = "uninitialised-read",
                                        [FAULT_OUT_OF_BOUNDS] = "out-of-bounds",
                                        [FAULT_RACE] = "race",
                                        [FAULT_HOST_MEMORY] = "host-memory",
                                        [FAULT_MISSING_SYNC] = "missing-sync",
                                        [FAULT_BUILD_FAILURE] = "build-failure",
                                        [FAULT_API_ERROR] = "api-error",
                                        [FAULT_CRASH] = "fault",
                                        [FAULT_HANG] = "hang",
                                        [FAULT_ROUNDING] = "rounding"};
    return words[kind];
}
