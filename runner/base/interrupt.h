/* Ctrl-C and its kin are held back and read as events, so every step can clean up after itself. */
#pragma once

#include "base/error.h"

#include <signal.h>

/* Call once, before any work. */
void interrupts_hold(void);
void interrupt_signals(sigset_t *signals);
/* For long steps outside the event loop: fails if an interrupt is waiting. */
bool check_interrupt(Error *error);
/* For a child that is about to exec. */
void interrupts_release(void);
