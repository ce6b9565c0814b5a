/* Lends the terminal to an interactive debugger, and restores it afterwards. */
#pragma once

#include <stdbool.h>
#include <termios.h>

/* Gives true if standard input is a terminal and we are its foreground job. */
bool terminal_is_ours(void);

typedef struct {
    bool lent;
    struct termios modes;
} TerminalLoan;

void terminal_lend(TerminalLoan *loan);
void terminal_take_back(TerminalLoan *loan);
