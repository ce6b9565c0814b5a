#include "judge/hearing.h"

void add_check(Hearing *hearing, const char *name, Cause cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *detail = text_vformat(hearing->arena, format, arguments);
    va_end(arguments);
    *LIST_ADD(hearing->arena, &hearing->verdict.checks) =
        (Check){name, detail, cause == CAUSE_OK ? CHECK_PASSED : CHECK_FAILED, cause};
}

void add_unknown_check(Hearing *hearing, const char *name, bool needed, const char *detail)
{
    *LIST_ADD(hearing->arena, &hearing->verdict.checks) =
        (Check){name, detail, CHECK_UNKNOWN, needed ? CAUSE_NO_EVIDENCE : CAUSE_OK};
}

void add_warning(Hearing *hearing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    words_add(hearing->arena, &hearing->verdict.warnings,
              text_vformat(hearing->arena, format, arguments));
    va_end(arguments);
}
