/* A sporadic app computes only now and then. It asks in its status messages, and the client answers
 * in its heartbeats. */
#pragma once

#include "base/text.h"

/* These are the numbers in <sporadic_ca> and <sporadic_ac>. The client's 1, "do not compute", is
 * for a host that has nothing to spare, so we never send it. */
typedef enum { CLIENT_SAYS_NOTHING = 0, CLIENT_MAY_LET = 2, CLIENT_LETS = 3 } ClientAnswer;
typedef enum { APP_SAYS_NOTHING = 0, APP_IS_IDLE = 1, APP_WANTS_TO_COMPUTE = 2 } AppWish;

typedef struct {
    bool is_sporadic; /* The task says so, or the app has. */
    AppWish wish;
    /* These are what we decided, what the last heartbeat holds, and what the app has read. */
    ClientAnswer decided, sent, read;
    double settled_at;    /* A grant stands at least until then. */
    unsigned long rounds; /* The app has read or written a message in so many. */
} SporadicExchange;

/* `number` is that of <sporadic_ac>, or NAN if the status has none. */
void sporadic_take_wish(SporadicExchange *exchange, double number);
/* Call this once in each round, before the heartbeat. */
void sporadic_decide(SporadicExchange *exchange, double now);
/* Gives the end of the next heartbeat, which is "" for an ordinary app. Call it only when the app
 * has read the last one. */
const char *sporadic_next_heartbeat(Arena *arena, SporadicExchange *exchange);
