#include "judge/assessment.h"

void add_check(Assessment *assessment, const char *name, Cause cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *detail = text_vformat(assessment->arena, format, arguments);
    va_end(arguments);
    *LIST_ADD(assessment->arena, &assessment->verdict.checks) =
        (Check){name, detail, cause == CAUSE_OK ? CHECK_PASSED : CHECK_FAILED, cause, false};
}

void add_unknown_check(Assessment *assessment, const char *name, bool needed, const char *format,
                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *detail = text_vformat(assessment->arena, format, arguments);
    va_end(arguments);
    *LIST_ADD(assessment->arena, &assessment->verdict.checks) =
        (Check){name, detail, CHECK_UNKNOWN, needed ? CAUSE_NO_EVIDENCE : CAUSE_OK, false};
}

void add_earlier_event(Assessment *assessment, EventKind kind, const char *next_step,
                       const char *format, ...)
{
    if (assessment->event.text && assessment->event.kind <= kind)
        return;
    va_list arguments;
    va_start(arguments, format);
    assessment->event =
        (EarlierEvent){kind, text_vformat(assessment->arena, format, arguments), next_step, NULL};
    va_end(arguments);
}

const char *quote_log(const Assessment *assessment)
{
    return reason_quote(assessment->arena, assessment->reason);
}

const char *quote_complaint(const Assessment *assessment)
{
    Reason reason = assessment->reason;
    return reason.is_complaint && reason.later_lines <= 1 ? reason_quote(assessment->arena, reason)
                                                          : "";
}
