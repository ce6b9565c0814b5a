#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The message is formatted before it is stored, so its arguments may include the error's old
 * text. */
void error_store(Error *error, Cause cause, bool adds_errno, const char *format, ...)
{
    int number = errno;
    SCOPED_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_vformat(&scratch, format, arguments);
    va_end(arguments);
    error->cause = cause;
    snprintf(error->text, sizeof error->text, "%s%s%s", message, adds_errno ? ": " : "",
             adds_errno ? strerror(number) : "");
    errno = number;
}
