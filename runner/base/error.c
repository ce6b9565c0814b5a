#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The message is formatted before it is stored, so its arguments may include the error's old
 * text. */
static void store(Error *error, Cause cause, const char *message, const char *reason)
{
    error->cause = cause;
    snprintf(error->text, sizeof error->text, "%s%s%s", message, *reason ? ": " : "", reason);
}

void error_set(Error *error, Cause cause, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    store(error, cause, text_vformat(&scratch, format, arguments), "");
    va_end(arguments);
}

void error_set_errno(Error *error, Cause cause, const char *format, ...)
{
    int number = errno;
    SCOPED_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    store(error, cause, text_vformat(&scratch, format, arguments), strerror(number));
    va_end(arguments);
    errno = number;
}
