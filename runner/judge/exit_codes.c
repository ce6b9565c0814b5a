#include "judge/exit_codes.h"

#include "base/text.h"

#include <string.h>
#include <sys/wait.h>

/* The client has more codes, such as 197 for a time limit. It never passes them to an app, so an
 * app that exits with one means something else by it. */
static const struct {
    long code;
    const char *meaning;
} codes[] = {
    {126, "a program could not be executed"},
    {127, "a program or a shared library was not found"},
    {193, "the BOINC API caught a signal"},
    {194, "aborted by the client"},
    {204, "unknown error"},
    {205, "out of memory"},
    {206, "initialisation failed"},
    {207, "no subtasks"},
    {208, "a subtask failed"},
    {-101, "out of memory"},
    {-102, "a read failed"},
    {-103, "a write failed"},
    {-108, "a file could not be opened"},
    {-112, "XML could not be parsed"},
    {-131, "a file is too big"},
    {-161, "something was not found"},
    {-185, "the app could not be started"},
    {-226, "too many exits"},
};

const char *exit_code_text(Arena *arena, long code)
{
    FOR_EACH_ROW (row, codes)
        if (row->code == code)
            return text_format(arena, "%ld (%s)", code, row->meaning);
    return text_format(arena, "%ld", code);
}

const char *wait_status_text(Arena *arena, int status)
{
    if (WIFEXITED(status))
        return text_format(arena, "exited with status %s",
                           exit_code_text(arena, WEXITSTATUS(status)));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? text_format(arena, "was ended by SIG%s", name)
                : text_format(arena, "was ended by signal %d", WTERMSIG(status));
}
