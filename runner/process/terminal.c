#include "process/terminal.h"

#include <unistd.h>

bool terminal_is_ours(void)
{
    return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

void terminal_lend(TerminalLoan *loan)
{
    loan->lent = tcgetattr(STDIN_FILENO, &loan->modes) == 0;
}

void terminal_take_back(TerminalLoan *loan)
{
    if (!loan->lent)
        return;
    tcsetpgrp(STDIN_FILENO, getpgrp());
    tcsetattr(STDIN_FILENO, TCSANOW, &loan->modes);
    loan->lent = false;
}
