/* The terminal, lent to an interactive debugger. */
#pragma once

#include <stdbool.h>
#include <termios.h>

/* True if standard input is a terminal and we are its foreground job. */
bool terminal_is_ours(void);

typedef struct {
    bool lent;
    struct termios modes;
} TerminalLoan;

void terminal_lend(TerminalLoan *loan);
void terminal_take_back(TerminalLoan *loan);
