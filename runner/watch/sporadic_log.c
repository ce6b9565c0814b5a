#include "watch/sporadic_log.h"

#include <math.h>

/* An app that only waits uses less than these, in all and of one core. */
static const double least_cpu_seconds = 0.1, least_cores = 0.02;

static SporadicTurn *last_turn(const SporadicLog *log)
{
    return &log->listed.items[log->listed.count - 1];
}

const SporadicTurn *sporadic_current_turn(const SporadicLog *log)
{
    return log->is_in_turn ? last_turn(log) : NULL;
}

bool sporadic_idles_since(const SporadicLog *log, double time)
{
    return log->has_spoken && !log->is_in_turn && log->answered_at > time;
}

static void begin_turn(Arena *arena, SporadicLog *log, SporadicLook look)
{
    if (log->listed.count < MOST_LISTED_TURNS)
        LIST_ADD(arena, &log->listed);
    *last_turn(log) = (SporadicTurn){++log->asked, look.now, .let_at = NAN, .ended_at = NAN};
    log->is_in_turn = true;
    log->activity = (TurnActivity){0};
    log->last = look;
}

static bool is_busy(double cpu_seconds, double seconds)
{
    return cpu_seconds >= fmax(least_cpu_seconds, least_cores * seconds);
}

/* A loop that is stuck is usually either busy and silent, or idle and repeating itself. */
static bool is_busy_and_logs(SporadicLog *log, SporadicLook look, double cpu_seconds)
{
    TurnActivity *activity = &log->activity;
    activity->seconds += look.now - log->last.now;
    activity->cpu_seconds += cpu_seconds;
    activity->runnable_seconds += look.is_runnable ? look.now - log->last.now : 0;
    activity->used_gpu |= look.used_gpu;
    activity->has_logged |= look.log_bytes > log->last.log_bytes;
    /* On a busy host, an app of low priority mostly waits for a processor. */
    bool is_starved = activity->runnable_seconds >= fmax(1, activity->seconds / 2);
    if (!activity->has_logged ||
        !(activity->used_gpu || is_starved || is_busy(activity->cpu_seconds, activity->seconds)))
        return false;
    *activity = (TurnActivity){0};
    return true;
}

/* The app has read the grant at some time since the last look, so all that time counts. */
static bool follow_turn(SporadicLog *log, SporadicLook look)
{
    SporadicTurn *turn = last_turn(log);
    if (isnan(turn->let_at) && look.exchange.read != CLIENT_LETS)
        return false;
    if (isnan(turn->let_at)) {
        turn->let_at = look.now;
        log->let++;
    }
    double used = fmax(look.cpu_seconds - log->last.cpu_seconds, 0);
    turn->cpu_seconds += used;
    bool has_computed = look.used_gpu || look.advances > log->last.advances ||
                        is_busy(turn->cpu_seconds, look.now - turn->let_at);
    log->computed += has_computed && !turn->has_computed;
    turn->has_computed |= has_computed;
    return is_busy_and_logs(log, look, used);
}

static void end_turn(SporadicLog *log, double now)
{
    SporadicTurn *turn = last_turn(log);
    turn->ended_at = now;
    log->completed += turn->has_computed;
    log->longest_turn = fmax(log->longest_turn, now - turn->asked_at);
    log->is_in_turn = false;
}

bool sporadic_log_take(Arena *arena, SporadicLog *log, SporadicLook look)
{
    AppWish wish = look.exchange.wish;
    bool has_answered = look.exchange.rounds > log->last.exchange.rounds;
    log->is_sporadic = true;
    log->has_spoken |= wish != APP_SAYS_NOTHING;
    if (has_answered)
        log->answered_at = look.now;
    /* Only an app that was started again takes back what it has said. */
    log->is_in_turn &= wish != APP_SAYS_NOTHING;
    if (wish == APP_WANTS_TO_COMPUTE && !log->is_in_turn)
        begin_turn(arena, log, look);
    /* The time for which it may be silent counts from the look that finds it let. */
    bool waited = !log->is_in_turn || log->last.exchange.read != CLIENT_LETS;
    bool works = log->is_in_turn && follow_turn(log, look);
    if (log->is_in_turn && wish == APP_IS_IDLE)
        end_turn(log, look.now);
    log->last = look;
    return works || (has_answered && (waited || !log->is_in_turn));
}
