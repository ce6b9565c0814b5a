#include "report/sporadic_report.h"

#include "base/clock.h"

#include <math.h>

enum { USUAL_TURNS_SHOWN = 3 };
/* An app answers every second, so one that is silent for longer than this has stopped. */
static const double answer_seconds = 3;

static bool has_stopped_answering(const Observation *observation)
{
    const SporadicLog *log = &observation->sporadic;
    const AppStart *start = last_start(observation);
    bool hung_while_idle =
        start->ending == ENDED_AT_HANG && !log->is_in_turn && start->limit.phase == PHASE_RUNNING;
    return hung_while_idle || start->limit.reached_at - log->answered_at > answer_seconds;
}

static const char *state_text(Arena *arena, const Observation *observation)
{
    const SporadicLog *log = &observation->sporadic;
    const SporadicTurn *turn = sporadic_current_turn(log);
    const AppStart *start = last_start(observation);
    if (start->ending == ENDED_BY_ITSELF || !start->attached)
        return "";
    if (has_stopped_answering(observation))
        return text_format(arena, " It stopped answering after %s.",
                           duration_text(arena, log->answered_at));
    if (!turn)
        return log->has_spoken ? " At the end it was idle." : "";
    return isnan(turn->let_at)
               ? " At the end it was waiting to be let."
               : " At the end it was let compute, and had not said that it was done.";
}

static const char *summary_text(Arena *arena, const Observation *observation)
{
    const SporadicLog *log = &observation->sporadic;
    if (!log->asked)
        return text_format(arena, "Sporadic: it never asked to compute.%s",
                           state_text(arena, observation));
    return text_format(
        arena,
        "Sporadic: it asked to compute %u time%s, was let %u time%s, and computed %u time%s.%s",
        log->asked, plural(log->asked), log->let, plural(log->let), log->computed,
        plural(log->computed), state_text(arena, observation));
}

static const char *turn_text(Arena *arena, const SporadicTurn *turn)
{
    Words parts = {0};
    words_format(arena, &parts, "Turn %u: asked at %s", turn->number,
                 duration_text(arena, turn->asked_at));
    if (!isnan(turn->let_at))
        words_format(arena, &parts, "let at %s, %s (%s of CPU time)",
                     duration_text(arena, turn->let_at),
                     turn->has_computed ? "computed" : "not seen to compute",
                     duration_text(arena, turn->cpu_seconds));
    if (!isnan(turn->ended_at))
        words_format(arena, &parts, "idle again at %s", duration_text(arena, turn->ended_at));
    return words_join(arena, parts, ", ");
}

json_t *sporadic_json(Arena *arena, const Observation *observation)
{
    const SporadicLog *log = &observation->sporadic;
    json_t *turns = json_array();
    FOR_EACH (turn, log->listed)
        json_append(turns, "{s:i s:f s:o s:o s:f s:b}", "number", turn->number, "asked_at",
                    turn->asked_at, "let_at", json_known_real(turn->let_at), "ended_at",
                    json_known_real(turn->ended_at), "cpu_seconds", turn->cpu_seconds, "computed",
                    turn->has_computed);
    return json_pack("{s:o s:i s:i s:i s:o}", "summary",
                     json_text(summary_text(arena, observation)), "asked", log->asked, "let",
                     log->let, "computed", log->computed, "turns", turns);
}

void write_sporadic(Page *page, const Observation *observation, bool lists_each)
{
    if (!observation || !observation->sporadic.is_sporadic)
        return;
    const SporadicLog *log = &observation->sporadic;
    page_line(page, "%s", summary_text(page->arena, observation));
    FOR_EACH (turn, log->listed)
        if (lists_each || turn->number + USUAL_TURNS_SHOWN > log->asked)
            page_line(page, "  %s.", turn_text(page->arena, turn));
}
