/* An Error carries a failure up to the command, which prints it once. */
#pragma once

#include "base/cause.h"
#include "base/text.h"

typedef struct {
    Cause cause;
    char text[2048];
} Error;

/* Leaves errno as it was. `error_set_errno` appends errno's text to the message. */
PRINTF_LIKE(4)
void error_store(Error *error, Cause cause, bool adds_errno, const char *format, ...);
#define error_set(error, cause, ...) error_store(error, cause, false, __VA_ARGS__)
#define error_set_errno(error, cause, ...) error_store(error, cause, true, __VA_ARGS__)

/* Pass this where only success or failure matters, and not the reason. */
#define IGNORED_ERROR (&(Error){0})

/* These are for `return FAIL(...)` in a function that returns false on failure. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_ERRNO(...) (error_set_errno(__VA_ARGS__), false)
