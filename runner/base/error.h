/* An Error carries a failure up to the command, which prints it once. */
#pragma once

#include "base/cause.h"
#include "base/text.h"

typedef struct {
    Cause cause;
    char text[2048];
} Error;

PRINTF_LIKE(3) void error_set(Error *error, Cause cause, const char *format, ...);
/* Appends errno's text to the message, and leaves errno as it was. */
PRINTF_LIKE(3) void error_set_errno(Error *error, Cause cause, const char *format, ...);

/* These are for `return FAIL(...)` in a function that returns false on failure. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_ERRNO(...) (error_set_errno(__VA_ARGS__), false)
