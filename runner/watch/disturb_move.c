/* Makes a move. An app is free to ignore the device or the driver that it is given, so asking it to
 * use another proves nothing. */
#include "watch/disturbing.h"

#include <string.h>

static unsigned cards_used(const Watch *watch)
{
    unsigned count = 0;
    FOR_EACH (card, watch->request->gpu->monitor.seen.cards)
        count += card->holds_app;
    return count;
}

static bool has_loaded_any(const Watch *watch, Words libraries)
{
    SCOPED_ARENA(scratch);
    const Tracker *tracker = &watch->events.tracker;
    FOR_EACH (pid, app_family(&scratch, &tracker->run, &tracker->app)) {
        const char *maps = process_file(&scratch, *pid, 0, "maps");
        FOR_EACH (library, libraries)
            if (strstr(maps, text_format(&scratch, " %s\n", *library)))
                return true;
    }
    return false;
}

StepResult step_move(Watch *watch, const Disturbance *disturbance)
{
    watch->request->disturber->cards_before_move = cards_used(watch);
    return step_quit(watch, disturbance);
}

void follow_move(Watch *watch)
{
    Disturber *disturber = watch->request->disturber;
    unsigned before = disturber->cards_before_move;
    FOR_EACH (made, disturber->log.made)
        if (made->what->target && !made->has_moved &&
            made->start + 1 == restart_count(watch->observation))
            made->has_moved = starts_with(made->what->target, DEVICE_PREFIX)
                                  ? before && cards_used(watch) > before
                                  : has_loaded_any(watch, disturber->libraries_after_move);
}
