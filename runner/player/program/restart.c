#include "player/program/restart.h"

#include "base/path.h"

#include <stdio.h>
#include <sys/personality.h>
#include <unistd.h>

#define RESTARTS_VARIABLE "BOINC_REPLAY_PLAYER_RESTARTS"

enum { MOST_RESTARTS = 4, RESTARTS_IN_USUAL_LAYOUT = 2 };

static long restarts(void)
{
    const char *text = getenv(RESTARTS_VARIABLE);
    long count;
    return text && parse_integer(text, &count) && count > 0 ? count : 0;
}

bool may_restart(void)
{
    return restarts() < MOST_RESTARTS;
}

/* A debugger turns the randomisation of addresses off, so that each start would come out the same.
 * Linux's older layout puts the libraries somewhere else altogether. */
void restart(Play *play)
{
    SCOPED_ARENA(scratch);
    const char *program = path_real(&scratch, "/proc/self/exe");
    int persona = personality(0xffffffff);
    if (!may_restart() || !program || (play->before_restart && !play->before_restart(play)))
        return;
    if (restarts() >= RESTARTS_IN_USUAL_LAYOUT && persona != -1)
        personality((unsigned)persona | ADDR_COMPAT_LAYOUT);
    play_enter_phase(play, PHASE_OPENING);
    fflush(stdout);
    if (setenv(RESTARTS_VARIABLE, text_format(&scratch, "%ld", restarts() + 1), true) == 0)
        execv(program, play->arguments);
}
