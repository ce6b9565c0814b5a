/* Runs whole bisects of simulated apps that fail by chance. */
#include "bisect/finding.h"
#include "unit.h"

#include <stdlib.h>

enum { LAST_NUMBER = 100, FIRST_BAD = 37, CERTAIN = 1000 };

typedef struct {
    /* It fails this often in 1,000 runs, without and with the culprit. */
    unsigned background, with_culprit;
    unsigned period, pattern; /* With a period, a run fails if its bit in the pattern is set. */
    unsigned runs, abort_at;  /* Unless `abort_at` is 0, that run aborts the search. */
    unsigned ways;            /* Unless it is 0, a failure has one of this many exit statuses. */
    uint64_t seed;
} App;

typedef enum { OF_RANGE, OF_PARTS, OF_FLAGS, OF_CHECKPOINT, OF_LINKS, OF_MODES, KINDS } Kind;

static bool has_culprit(Words command)
{
    SCOPED_ARENA(scratch);
    const char *line = words_join(&scratch, command, " ");
    return strtol(line, NULL, 10) >= FIRST_BAD ||
           matches_any("*B=1*D=1*|*-fast*|*--resume*", line) ||
           (starts_with(line, "linked") && !matches_any("*--copy-inputs*|*b=file,copy*", line)) ||
           (matches_any("*valgrind*", line) && !matches_any("*--tool=massif*", line));
}

static const TrialResult *simulate(Trials *trials, TriedCommand *command, const char *key)
{
    (void)key;
    App *app = trials->context;
    bool fails = app->period
                     ? app->pattern >> app->runs % app->period & 1
                     : next_random(&app->seed, CERTAIN) <
                           (has_culprit(command->words) ? app->with_culprit : app->background);
    if (++app->runs == app->abort_at)
        return NULL;
    TrialResult result = {.signature.cause = fails ? CAUSE_EXIT_STATUS : CAUSE_OK, .summary = ""};
    if (app->ways)
        result.signature.code =
            text_format(trials->arena, "%u", next_random(&app->seed, app->ways));
    return ARENA_COPY(trials->arena, result);
}

typedef struct {
    size_t right, wrong;
} Answers;

static Finding bisect_once(Trials *trials, Kind kind)
{
    Arena *arena = trials->arena;
    if (kind == OF_RANGE)
        return bisect_ordered(trials, text_split(arena, "{n}", " "),
                              (Series){.ends = {0, LAST_NUMBER}});
    static const char *const variables[KINDS] = {
        [OF_PARTS] = "A=1|B=1|C=1|D=1|E=1", [OF_FLAGS] = "F=-a -fast -b"};
    SplitCommand command =
        split_command(arena, WORDS(arena, kind == OF_LINKS ? "linked" : "--plain"),
                      text_split(arena, variables[kind] ? variables[kind] : "", "|"), (Words){0},
                      kind == OF_MODES ? WORDS(arena, "valgrind") : (Words){0});
    if (kind == OF_CHECKPOINT)
        split_command_add_run_option(arena, &command, RESUME_OPTION, NULL)->is_pinned = true;
    FOR_EACH (name, text_split(arena, kind == OF_LINKS ? "a b c" : "", " "))
        *LIST_ADD(arena, &command.links) = (LinkedFile){*name, "file", .is_input = true};
    return bisect_parts(trials, &command);
}

static Answers bisect_many(App app, Kind kind, int count)
{
    static const char *const right[] = {"37",       "B=1 D=1", "F=-fast",
                                        "--resume", "link b",  "--tool=memcheck"};
    Answers answers = {0};
    while (count--) {
        SCOPED_ARENA(arena);
        Trials trials = {.arena = &arena, .run = simulate, .context = &app, .attempts = 1};
        Finding finding = bisect_once(&trials, kind);
        assert_false(trials.is_aborted);
        bool is_right = app.with_culprit > app.background &&
                        text_equal(words_join(&arena, finding.culprit, " "), right[kind]);
        /* If a random failure hides the mode or the link that works, the wider answer is true. */
        bool is_wider = app.background && app.with_culprit > app.background &&
                        matches_any("tool|links", words_join(&arena, finding.culprit, " "));
        answers.right += is_right;
        answers.wrong += finding.culprit.count && !is_right && !is_wider;
    }
    return answers;
}

TEST(an_app_that_fails_at_random_has_no_culprit)
{
    static const unsigned rates[] = {100, 333, 500, 667, 900};
    size_t wrong = 0;
    for (Kind kind = 0; kind < KINDS; kind++)
        FOR_EACH_ROW (rate, rates)
            wrong += bisect_many((App){*rate, *rate, .seed = *rate}, kind, 700).wrong;
    assert_in_range(wrong, 0, 1); /* There were 21,000 bisects. */
}

TEST(an_app_that_fails_in_a_rhythm_has_no_culprit)
{
    for (Kind kind = 0; kind < KINDS; kind++)
        for (unsigned period = 2; period <= 8; period++)
            for (unsigned pattern = 1; pattern < (1U << period) - 1; pattern++)
                assert_int_equal(
                    bisect_many((App){.period = period, .pattern = pattern}, kind, 1).wrong, 0);
}

TEST(a_culprit_that_fails_only_sometimes_is_found_or_not_named)
{
    static const unsigned rates[] = {300, 500, 800, CERTAIN};
    for (Kind kind = 0; kind < KINDS; kind++) {
        FOR_EACH_ROW (rate, rates) {
            Answers answers =
                bisect_many((App){.with_culprit = *rate, .seed = 1}, kind, CERTAIN / 2);
            assert_int_equal(answers.wrong, 0);
            /* A bisect whose very first trial passes has nothing to look for. */
            assert_in_range(answers.right, *rate / 2 * 7 / 10, CERTAIN / 2);
        }
    }
}

TEST(a_culprit_among_random_failures_is_not_mistaken)
{
    for (Kind kind = 0; kind < KINDS; kind++)
        assert_int_equal(bisect_many((App){100, 900, .seed = 2}, kind, 2000).wrong, 0);
}

TEST(a_failure_of_many_kinds_is_blamed_only_if_it_has_a_culprit)
{
    for (Kind kind = 0; kind < KINDS; kind++)
        assert_int_equal(bisect_many((App){500, 500, .ways = 5, .seed = 3}, kind, 700).wrong, 0);
    App app = {.with_culprit = CERTAIN, .ways = 30, .seed = 3};
    assert_int_equal(bisect_many(app, OF_CHECKPOINT, 100).right, 100);
}

TEST(a_search_ends_without_another_trial_wherever_it_is_aborted)
{
    for (Kind kind = 0; kind < KINDS; kind++) {
        /* Each search and its verification take at least 18 runs together. */
        for (unsigned run = 1; run <= 18; run++) {
            SCOPED_ARENA(arena);
            App app = {.with_culprit = CERTAIN, .abort_at = run, .seed = 1};
            Trials trials = {.arena = &arena, .run = simulate, .context = &app, .attempts = 1};
            bisect_once(&trials, kind);
            assert_true(trials.is_aborted);
            assert_int_equal(app.runs, run);
        }
    }
}

/* Adds up the chance of every way to be accepted, with both commands failing at the same rate. */
static double exact_chance_of_acceptance(double rate)
{
    enum { ROUNDS = 400 };
    double undecided[ROUNDS + 1] = {1}, accepted = 0; /* The index counts the failures. */
    for (size_t round = 1; round <= ROUNDS; round++) {
        for (size_t failures = round + 1; failures--;) {
            double *chance = &undecided[failures];
            *chance = (*chance * (1 - rate) + (failures ? chance[-1] * rate : 0)) * (1 - rate);
            if (chance_of_coincidence((RunCount){.runs = round, .failures = failures}, round, 1) <
                ACCEPTED_CHANCE) {
                accepted += *chance;
                *chance = 0;
            }
        }
    }
    return accepted;
}

TEST(the_stated_chance_holds_at_every_failure_rate)
{
    for (int percent = 1; percent < 100; percent++)
        assert_true(exact_chance_of_acceptance(percent / 100.0) < ACCEPTED_CHANCE);
    assert_true(exact_chance_of_acceptance(0.5) > ACCEPTED_CHANCE / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_app_that_fails_at_random_has_no_culprit),
        cmocka_unit_test(an_app_that_fails_in_a_rhythm_has_no_culprit),
        cmocka_unit_test(a_culprit_that_fails_only_sometimes_is_found_or_not_named),
        cmocka_unit_test(a_culprit_among_random_failures_is_not_mistaken),
        cmocka_unit_test(a_failure_of_many_kinds_is_blamed_only_if_it_has_a_culprit),
        cmocka_unit_test(a_search_ends_without_another_trial_wherever_it_is_aborted),
        cmocka_unit_test(the_stated_chance_holds_at_every_failure_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
