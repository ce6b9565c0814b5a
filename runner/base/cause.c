#include "base/cause.h"

#include "base/text.h"

static const char *const words[CAUSE_COUNT] = {
    [CAUSE_OK] = "ok",
    [CAUSE_STOPPED_EARLY] = "stopped-early",
    [CAUSE_USAGE] = "usage",
    [CAUSE_BAD_INPUT] = "bad-input",
    [CAUSE_MISSING_INPUT] = "missing-input",
    [CAUSE_INPUT_MISMATCH] = "input-mismatch",
    [CAUSE_TOOL_NOT_FOUND] = "tool-not-found",
    [CAUSE_CANNOT_START] = "cannot-start",
    [CAUSE_SYSTEM_ERROR] = "system-error",
    [CAUSE_INTERRUPTED] = "interrupted",
    [CAUSE_STILL_RUNNING] = "still-running",
    [CAUSE_HANG] = "hang",
    [CAUSE_TIMEOUT] = "timeout",
    [CAUSE_APP_NOT_STARTED] = "app-not-started",
    [CAUSE_WRONG_DIRECTORY] = "wrong-directory",
    [CAUSE_INIT_FAILED] = "init-failed",
    [CAUSE_CRASH_AT_EXIT] = "crash-at-exit",
    [CAUSE_CRASH] = "crash",
    [CAUSE_KILLED] = "killed",
    [CAUSE_TEMPORARY_EXIT] = "temporary-exit",
    [CAUSE_FINISH_CODE] = "finish-code",
    [CAUSE_EXIT_STATUS] = "exit-status",
    [CAUSE_NO_FINISH_FILE] = "no-finish-file",
    [CAUSE_NO_STDERR] = "no-stderr",
    [CAUSE_NOT_ATTACHED] = "not-attached",
    [CAUSE_GPU_CALLS_FAILED] = "gpu-calls-failed",
    [CAUSE_NO_PROGRESS] = "no-progress",
    [CAUSE_LINK_READ] = "link-read",
    [CAUSE_MISSING_OUTPUT] = "missing-output",
    [CAUSE_STALE_OUTPUT] = "stale-output",
    [CAUSE_OUTPUT_TOO_LARGE] = "output-too-large",
    [CAUSE_INCOMPLETE_OUTPUT] = "incomplete-output",
    [CAUSE_STARTED_OVER] = "started-over",
    [CAUSE_IGNORED_QUIT] = "ignored-quit",
    [CAUSE_IGNORED_SUSPEND] = "ignored-suspend",
    [CAUSE_OUTLIVED_CLIENT] = "outlived-client",
    [CAUSE_RESULT_DIFFERS] = "result-differs",
    [CAUSE_MISSING_REPORT] = "missing-report",
    [CAUSE_TOOL_FAILED] = "tool-failed",
    [CAUSE_NO_EVIDENCE] = "no-evidence",
};

const char *cause_word(Cause cause)
{
    return words[cause];
}

bool cause_from_word(const char *word, Cause *cause)
{
    for (*cause = CAUSE_OK; *cause < CAUSE_COUNT; ++*cause)
        if (text_equal(words[*cause], word))
            return true;
    return false;
}

VerdictKind cause_verdict(Cause cause)
{
    if (cause <= CAUSE_STOPPED_EARLY)
        return VERDICT_PASS;
    if (cause < CAUSE_HANG || cause >= CAUSE_NO_EVIDENCE)
        return VERDICT_ERROR;
    return cause <= CAUSE_TIMEOUT ? VERDICT_HANG : VERDICT_FAIL;
}

const char *verdict_word(VerdictKind kind)
{
    static const char *const names[] = {"pass", "fail", "hang", "error"};
    return names[kind];
}

/* The statuses suit `git bisect run`, where 125 means "skip" and anything above 127 ends the
 * search. */
int cause_exit_status(Cause cause)
{
    static const int statuses[] = {
        [VERDICT_PASS] = 0, [VERDICT_FAIL] = 1, [VERDICT_HANG] = 3, [VERDICT_ERROR] = 125};
    if (cause == CAUSE_USAGE)
        return 2;
    if (cause == CAUSE_INTERRUPTED)
        return 130;
    return statuses[cause_verdict(cause)];
}
