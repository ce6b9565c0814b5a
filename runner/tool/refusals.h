/* Knows the lines with which a tool says that it cannot do its work. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *lines;
    const char *reason;  /* Scripts get this word. */
    const char *problem; /* This follows the tool's name in a sentence. */
    const char *remedy;
    bool ends_app; /* The tool then ends the app's process, which looks like the app's failure. */
} Refusal;

/* Gives NULL for any other line. */
const Refusal *refusal_in(const char *line);
