/* Blocks Ctrl-C and similar signals and lets them be polled, so that every step can clean up. */
#pragma once

#include "base/error.h"

#include <signal.h>

/* This must be called once, before any work. */
void interrupts_hold(void);
void interrupt_signals(sigset_t *signals);
/* Fails if an interrupt is pending. Long steps outside the event loop call it regularly. */
bool check_interrupt(Error *error);
/* Unblocks all signals in a child that is about to exec. */
void interrupts_release(void);
