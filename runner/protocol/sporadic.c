#include "protocol/sporadic.h"

/* The client gives an app this long to hear of a grant and to answer. */
static const double message_delay = 2.5;

void sporadic_take_wish(SporadicExchange *exchange, double number)
{
    if (number != APP_IS_IDLE && number != APP_WANTS_TO_COMPUTE)
        return;
    exchange->is_sporadic = true;
    exchange->wish = (AppWish)number;
}

void sporadic_decide(SporadicExchange *exchange, double now)
{
    /* Our rounds may come faster than the app's, and it has to see every step. */
    if (!exchange->is_sporadic || exchange->decided != exchange->sent || now < exchange->settled_at)
        return;
    bool wants = exchange->wish == APP_WANTS_TO_COMPUTE;
    if (exchange->decided == CLIENT_SAYS_NOTHING || !wants) {
        exchange->decided = CLIENT_MAY_LET;
    } else if (exchange->decided == CLIENT_MAY_LET) {
        exchange->decided = CLIENT_LETS;
        exchange->settled_at = now + message_delay;
    }
}

const char *sporadic_next_heartbeat(Arena *arena, SporadicExchange *exchange)
{
    exchange->read = exchange->sent;
    exchange->sent = exchange->decided;
    return exchange->sent ? text_format(arena, "<sporadic_ca>%d</sporadic_ca>", (int)exchange->sent)
                          : "";
}
