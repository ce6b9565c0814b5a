#include "unit.h"

#include "judge/sporadic.h"

#include <math.h>
#include <string.h>

/* Makes one round with an app that reads every heartbeat, and gives the number that we send. */
static int round_at(SporadicExchange *exchange, double now, double wish)
{
    SCOPED_ARENA(scratch);
    sporadic_take_wish(exchange, wish);
    sporadic_decide(exchange, now);
    const char *text = sporadic_next_heartbeat(&scratch, exchange);
    return *text ? text[strlen("<sporadic_ca>")] - '0' : 0;
}

TEST(an_app_is_let_for_as_long_as_it_asks)
{
    SporadicExchange exchange = {0};
    assert_int_equal(round_at(&exchange, 0, NAN), 0);
    assert_int_equal(round_at(&exchange, 1, 7), 0);
    assert_int_equal(round_at(&exchange, 2, APP_WANTS_TO_COMPUTE), CLIENT_MAY_LET);
    assert_int_equal(round_at(&exchange, 3, APP_WANTS_TO_COMPUTE), CLIENT_LETS);
    assert_int_equal(round_at(&exchange, 30, NAN), CLIENT_LETS);
    assert_int_equal(round_at(&exchange, 31, APP_IS_IDLE), CLIENT_MAY_LET);
}

TEST(a_grant_stands_until_the_app_can_have_heard_of_it)
{
    SporadicExchange exchange = {.is_sporadic = true};
    assert_int_equal(round_at(&exchange, 0, NAN), CLIENT_MAY_LET);
    assert_int_equal(round_at(&exchange, 1, APP_WANTS_TO_COMPUTE), CLIENT_LETS);
    assert_int_equal(round_at(&exchange, 3, APP_IS_IDLE), CLIENT_LETS);
    assert_int_equal(round_at(&exchange, 4, APP_IS_IDLE), CLIENT_MAY_LET);
}

typedef struct {
    AppWish wish;
    double cores;
    bool logs, is_silent;
    int runnable_every; /* One look in so many finds it waiting for a processor. */
} Conduct;

/* Looks once a second. It gives the number of looks that found the app not to be stuck. */
static int watch_for(Arena *arena, SporadicLog *log, int seconds, Conduct conduct)
{
    int alive = 0;
    for (int i = 0; i < seconds; i++) {
        SporadicLook look = log->last;
        look.now++;
        look.cpu_seconds += conduct.cores;
        look.is_runnable = conduct.runnable_every && (i + 1) % conduct.runnable_every == 0;
        look.log_bytes += conduct.logs;
        look.exchange.rounds += !conduct.is_silent;
        round_at(&look.exchange, look.now, conduct.wish);
        alive += sporadic_log_take(arena, log, look);
    }
    return alive;
}

static SporadicLog log_of_app_that_is_let(Arena *arena)
{
    SporadicLog log = {0};
    assert_int_equal(watch_for(arena, &log, 5, (Conduct){.wish = APP_IS_IDLE}), 5);
    assert_int_equal(watch_for(arena, &log, 2, (Conduct){.wish = APP_WANTS_TO_COMPUTE}), 2);
    assert_int_equal(log.let, 1);
    return log;
}

TEST(an_app_that_is_let_must_be_busy_and_write)
{
    SCOPED_ARENA(arena);
    static const Conduct stuck[] = {
        {.wish = APP_WANTS_TO_COMPUTE},
        {APP_WANTS_TO_COMPUTE, .cores = 1},
        {APP_WANTS_TO_COMPUTE, .cores = 0.01, .logs = true, .runnable_every = 5},
        {APP_IS_IDLE, .logs = true, .is_silent = true}};
    FOR_EACH_ROW (conduct, stuck) {
        SporadicLog log = log_of_app_that_is_let(&arena);
        assert_int_equal(watch_for(&arena, &log, 60, *conduct), 0);
    }
    SporadicLog log = log_of_app_that_is_let(&arena);
    assert_int_equal(
        watch_for(&arena, &log, 60, (Conduct){APP_WANTS_TO_COMPUTE, .cores = 1, .logs = true}), 60);
    Conduct starved = {APP_WANTS_TO_COMPUTE, .cores = 0.01, .logs = true, .runnable_every = 1};
    assert_int_equal(watch_for(&arena, &log, 60, starved), 60);
}

static CheckResult check_at_stop_point(Arena *arena, SporadicLog log, bool was_advancing)
{
    Observation observation = {.sporadic = log};
    AppStart start = {.stop = {.was_advancing = was_advancing, .stuck_at = "It sleeps"},
                      .limit.reached_at = log.last.now};
    Assessment assessment = {
        .arena = arena, .observation = &observation, .start = &start, .reason.text = ""};
    assert_true(check_sporadic_progress(&assessment));
    return assessment.verdict.checks.items[0].result;
}

TEST(a_stop_point_passes_only_after_a_turn_with_work_in_it)
{
    SCOPED_ARENA(arena);
    static const Conduct idles = {.wish = APP_IS_IDLE},
                         computes = {APP_WANTS_TO_COMPUTE, .cores = 1},
                         waits = {APP_WANTS_TO_COMPUTE, .cores = 0.01};
    SporadicLog log = log_of_app_that_is_let(&arena);
    watch_for(&arena, &log, 60, waits);
    assert_int_equal(check_at_stop_point(&arena, log, true), CHECK_UNKNOWN);
    watch_for(&arena, &log, 5, idles);
    assert_int_equal(check_at_stop_point(&arena, log, true), CHECK_UNKNOWN);
    watch_for(&arena, &log, 5, computes);
    watch_for(&arena, &log, 5, idles);
    assert_int_equal(check_at_stop_point(&arena, log, true), CHECK_PASSED);
    assert_int_equal(check_at_stop_point(&arena, log, false), CHECK_UNKNOWN);
    /* A good turn does not vouch for the next one, which may be a loop that is stuck. */
    watch_for(&arena, &log, 5, computes);
    assert_int_equal(check_at_stop_point(&arena, log, false), CHECK_UNKNOWN);
}

TEST(turns_are_counted_beyond_the_list)
{
    SCOPED_ARENA(arena);
    SporadicLog log = {0};
    for (int turn = 0; turn < MOST_LISTED_TURNS + 20; turn++) {
        watch_for(&arena, &log, 4, (Conduct){APP_WANTS_TO_COMPUTE, .cores = 1});
        watch_for(&arena, &log, 4, (Conduct){.wish = APP_IS_IDLE});
    }
    assert_int_equal(log.completed, MOST_LISTED_TURNS + 20);
    assert_int_equal(log.listed.count, MOST_LISTED_TURNS);
    assert_int_equal(log.listed.items[MOST_LISTED_TURNS - 1].number, log.asked);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_app_is_let_for_as_long_as_it_asks),
        cmocka_unit_test(a_grant_stands_until_the_app_can_have_heard_of_it),
        cmocka_unit_test(an_app_that_is_let_must_be_busy_and_write),
        cmocka_unit_test(a_stop_point_passes_only_after_a_turn_with_work_in_it),
        cmocka_unit_test(turns_are_counted_beyond_the_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
