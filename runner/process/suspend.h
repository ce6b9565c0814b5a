/* Makes Ctrl-Z stop everything that we have started, and `fg` or `bg` continue it. The terminal
 * reaches only our own process group, and the app, a tool and each worker have theirs. */
#pragma once

/* Call this once, before any other process is started. The program's `main` must call `pauser_main`
 * if it is started under PAUSER_NAME. */
void suspend_children_with_us(void);
