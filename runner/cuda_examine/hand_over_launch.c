/* Tries a launch's reproducer on both sides, and writes it. */
#include "base/interrupt.h"
#include "cuda_examine/launch_trial.h"
#include "snapshot/reproducer.h"

#include <math.h>
#include <sys/param.h>

enum { FEW_ROUNDS = 16, CHANCE_ROUNDS = 500, TRYING_SECONDS = 15, LEAST_HANG_SECONDS = 10 };
/* A fault that came after N launches is missed in 20 N launches hardly ever. */
enum { CHANCE_FACTOR = 20, MOST_ROUNDS = 100000 };

typedef struct {
    Answer shows;
    unsigned round; /* This is the first that goes wrong, counted from 1. */
    SnapshotRun run;
} Showing;

static Showing try_reproducer(const LaunchTrial *trial, const CudaReproducer *reproducer,
                              const PlayerDriver *driver, uint64_t rounds)
{
    PlayerOptions options = {.guard_bytes = reproducer->guard_bytes,
                             .guard_fill = reproducer->guard_fill};
    Showing showing = {.run = run_alone(trial, driver, options, (unsigned)MIN(rounds, MOST_ROUNDS),
                                        TRYING_SECONDS)};
    FOR_EACH (round, showing.run.rounds) {
        showing.round++;
        if (!cuda_reproducer_accepts(reproducer, *round)) {
            showing.shows = YES;
            return showing;
        }
    }
    const PlayStop *stop = &showing.run.stop;
    showing.round++;
    showing.shows = !stop->ending                                      ? NO
                    : stop->ending >= PLAY_BUILD_FAILED && stop->entry ? YES
                                                                       : UNKNOWN;
    return showing;
}

/* Gives the sentence that says what the reproducer does on the suspect. */
static const char *try_on_suspect(const LaunchTrial *trial, const ExaminedLaunch *launch,
                                  const Conclusion *conclusion, CudaReproducer *reproducer,
                                  Answer *shows)
{
    Arena *arena = trial->arena;
    const PlayerDriver *suspect = trial->inquiry->suspect;
    uint64_t number = launch->snapshot.launch;
    Showing showing = {launch->goes_wrong_alone ? YES : NO, .round = 1};
    /* A hang has been waited for often enough. */
    if (conclusion->kind != FAULT_HANG || !launch->goes_wrong_alone)
        showing =
            try_reproducer(trial, reproducer, suspect, launch->goes_wrong_alone ? 1 : FEW_ROUNDS);
    if (showing.shows == NO && launch->was_examined)
        showing = try_reproducer(trial, reproducer, suspect, MAX(number, CHANCE_ROUNDS));
    *shows = showing.shows;
    if (showing.shows == UNKNOWN)
        return text_format(arena, "The reproducer could not be tried: %s.", showing.run.stop.text);
    if (showing.shows == NO)
        return text_format(arena,
                           "The launch does not go wrong by itself on %s, so no program "
                           "reproduces the fault.",
                           suspect->name);
    if (showing.round == 1 && (launch->goes_wrong_alone || launch->needs_guard_zones))
        return text_format(arena, "The reproducer goes wrong on %s.", suspect->name);
    bool is_by_count = showing.round == number && number > 1 && conclusion->kind != FAULT_RACE &&
                       !conclusion->is_unstable;
    reproducer->rounds = is_by_count
                             ? showing.round
                             : MIN(CHANCE_FACTOR * MAX(showing.round, FEW_ROUNDS), MOST_ROUNDS);
    return text_format(arena,
                       "The reproducer makes the launch up to %s times, and went wrong in "
                       "round %s on %s.",
                       count_text(arena, reproducer->rounds), count_text(arena, showing.round),
                       suspect->name);
}

static const char *try_on_witness(const LaunchTrial *trial, const CudaReproducer *reproducer,
                                  const PlayerDriver *witness)
{
    Showing showing = try_reproducer(trial, reproducer, witness, reproducer->rounds);
    static const char *const outcomes[] = {
        [UNKNOWN] = "could not be tried", [NO] = "passes", [YES] = "goes wrong"};
    return text_format(trial->arena, "On %s the reproducer %s.", witness->name,
                       outcomes[showing.shows]);
}

static bool differs_in_last_digits(const Conclusion *conclusion)
{
    return conclusion->differences.count &&
           conclusion->differences.items->difference.kind == ROUNDING_ONLY;
}

bool hand_over_launch(Inquiry *inquiry, const ExaminedLaunch *launch, Conclusion *conclusion,
                      const char *folder, Error *error)
{
    SCOPED_ARENA(arena);
    LaunchTrial trial = launch_trial_of(&arena, inquiry, &launch->snapshot);
    CudaReproducer reproducer = cuda_reproducer_of(&launch->snapshot);
    reproducer.is_exact = differs_in_last_digits(conclusion);
    if (conclusion->kind == FAULT_HANG)
        reproducer.seconds = (unsigned)fmax(LEAST_HANG_SECONDS, inquiry->stall_seconds);
    if (launch->needs_guard_zones) {
        reproducer.guard_bytes = GUARD_ZONE_BYTES;
        reproducer.guard_fill = FILL_PATTERN;
    }
    Answer shows;
    Words tried = WORDS(&arena, try_on_suspect(&trial, launch, conclusion, &reproducer, &shows));
    if (trial.independent && (conclusion->kind != FAULT_HANG || conclusion->blame == BLAME_DRIVER))
        words_add(&arena, &tried, try_on_witness(&trial, &reproducer, trial.independent));
    const char *said = words_join(inquiry->arena, tried, " ");
    if (!check_interrupt(error))
        return false;
    add_outcome(inquiry, "reproducer", "%s", said);
    reproducer.notes = WORDS(&arena,
                             text_format(&arena, "boinc-replay found that %s",
                                         words_join(&arena, conclusion->summary, " ")),
                             said);
    conclusion->reproducer_misses_fault = shows == NO;
    if (shows != YES)
        add_sentence(inquiry->arena, conclusion, text_copy(inquiry->arena, tried.items[0]));
    return cuda_reproducer_write(&reproducer, folder, error);
}
