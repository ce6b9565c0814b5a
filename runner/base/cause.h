/* A Cause says why a run ended as it did. Users' scripts depend on the words for them, so a word
 * may be added but never renamed. */
#pragma once

#include <stdbool.h>

typedef enum { VERDICT_PASS, VERDICT_FAIL, VERDICT_HANG, VERDICT_ERROR } VerdictKind;

/* When several checks fail, the cause that comes first here is reported, because it is likely to
 * explain the later ones. */
typedef enum {
    CAUSE_OK,
    CAUSE_STOPPED_EARLY,

    CAUSE_USAGE,
    CAUSE_BAD_INPUT,
    CAUSE_MISSING_INPUT,
    CAUSE_INPUT_MISMATCH,
    CAUSE_TOOL_NOT_FOUND,
    CAUSE_CANNOT_START,
    CAUSE_SYSTEM_ERROR,
    CAUSE_INTERRUPTED,
    CAUSE_STILL_RUNNING,

    CAUSE_HANG,
    CAUSE_TIMEOUT,

    CAUSE_APP_NOT_STARTED,
    CAUSE_WRONG_DIRECTORY,
    CAUSE_INIT_FAILED,
    CAUSE_CRASH_AT_EXIT,
    CAUSE_CRASH,
    CAUSE_KILLED,
    CAUSE_TEMPORARY_EXIT,
    CAUSE_FINISH_CODE,
    CAUSE_EXIT_STATUS,
    CAUSE_NO_FINISH_FILE,
    CAUSE_NO_STDERR,
    CAUSE_NOT_ATTACHED,
    CAUSE_GPU_CALLS_FAILED,
    CAUSE_NO_PROGRESS,
    CAUSE_LINK_READ,
    CAUSE_MISSING_OUTPUT,
    CAUSE_STALE_OUTPUT,
    CAUSE_OUTPUT_TOO_LARGE,
    CAUSE_INCOMPLETE_OUTPUT,
    CAUSE_STARTED_OVER,
    CAUSE_IGNORED_QUIT,
    CAUSE_IGNORED_SUSPEND,
    CAUSE_OUTLIVED_CLIENT,
    CAUSE_RESULT_DIFFERS,
    CAUSE_MISSING_REPORT,
    CAUSE_TOOL_FAILED,

    CAUSE_NO_EVIDENCE,
    CAUSE_COUNT
} Cause;

const char *cause_word(Cause cause);
bool cause_from_word(const char *word, Cause *cause);
VerdictKind cause_verdict(Cause cause);
const char *verdict_word(VerdictKind kind);
int cause_exit_status(Cause cause);
