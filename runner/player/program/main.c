/* This is the program replay-player. It carries out a recording on one driver. */
#include "player/program/play.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* The steering takes this as it takes the kernel's own answer to a lack of memory. */
static void end_without_memory(void)
{
    fputs(PLAYER_PROGRAM ": out of memory\n", stderr);
    raise(SIGKILL);
}

int main(int count, char **arguments)
{
    set_out_of_memory_handler(end_without_memory);
    if (count == 3 && text_equal(arguments[1], STEERED_FLAG))
        return run_steered(arguments, arguments[2]);
    if (count == 2 && *arguments[1] != '-')
        return run_unsteered(arguments, arguments[1]);
    fputs(PLAYER_PROGRAM ": use `boinc-replay play RECORDING`\n", stderr);
    return cause_exit_status(CAUSE_USAGE);
}
