#include "judge/exit_codes.h"

#include "base/text.h"

#include <signal.h>
#include <string.h>

static const struct {
    long code;
    const char *meaning;
} codes[] = {
    {126, "a program could not be executed"},
    {127, "a program or a shared library was not found"},
    {192, "the state file could not be written"},
    {193, "the BOINC API caught a signal"},
    {194, "aborted by the client"},
    {195, "a child process failed"},
    {196, "disk limit exceeded"},
    {197, "time limit exceeded"},
    {198, "memory limit exceeded"},
    {199, "the client is exiting"},
    {200, "not started by the deadline"},
    {201, "the coprocessor is missing"},
    {202, "aborted by the project"},
    {203, "aborted by the user"},
    {204, "unknown error"},
    {205, "out of memory"},
    {206, "initialisation failed"},
    {207, "no subtasks"},
    {208, "a subtask failed"},
    {209, "overdue"},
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

bool is_crash_signal(int signal_number)
{
    static const int crashes[] = {SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE, SIGSYS, SIGTRAP};
    FOR_EACH_ROW (crash, crashes)
        if (*crash == signal_number)
            return true;
    return false;
}
