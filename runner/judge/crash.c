/* Judges whether the app crashed, and says where. */
#include "base/path.h"
#include "inspect/gpu.h"
#include "judge/assessment.h"
#include "judge/exit_codes.h"
#include "task/slot_files.h"

#include <signal.h>
#include <string.h>

enum { TAIL_BYTES = 256 << 10 };

static const struct {
    int number;
    const char *meaning, *next_step;
    bool gives_reason; /* A program says why before it raises this signal. */
} signals[] = {
    {SIGSEGV, "it used memory that is not its own", NULL, false},
    {SIGABRT, "it aborted itself", NULL, true},
    {SIGILL, "it ran an instruction that this processor lacks, or one that marks a bug",
     "If there is a version of the app for an older processor, such as one without AVX, try that.",
     false},
    {SIGFPE, "it divided a whole number by zero", NULL, false},
    {SIGBUS, "it used a part of a file that is not there, as on a full disk", NULL, false},
    {SIGSYS, "it made a system call that is forbidden here", NULL, false},
    {SIGTRAP, "it reached a breakpoint", NULL, true},
};

static const Diagnosis *crashed_and_stuck(const Assessment *assessment)
{
    const Diagnosis *diagnosis = assessment->start->limit.diagnosis;
    return diagnosis && diagnosis->crash.signal_number ? diagnosis : NULL;
}

bool has_crashed_while_running(const Assessment *assessment)
{
    return assessment->start->limit.log_reported_crash || crashed_and_stuck(assessment);
}

/* Gives what shows a crash, or NULL. */
static const char *crash_sign(const Assessment *assessment, Exit ended)
{
    Arena *arena = assessment->arena;
    if (assessment->start->runtime_end.crash)
        return assessment->start->runtime_end.crash;
    if (assessment->log.crash_line)
        return text_format(arena, "%s says \"%s\"", path_name(assessment->slot->log_path),
                           assessment->log.crash_line);
    if (crashed_and_stuck(assessment))
        return "its signal handler was running";
    /* A tool reports the crashes of child processes too, which an app may well survive. Its word
     * therefore does not count if the app exited with status 0. */
    if (assessment->tool_log.crash_line &&
        (!ended.known || !is_good_exit(assessment->protocol, ended.status)))
        return text_format(arena, "%s says \"%s\"", assessment->tool->name,
                           assessment->tool_log.crash_line);
    /* Some apps catch a signal on purpose, to test the processor, and then go on. */
    bool has_failed = assessment->log.finish_code ||
                      (ended.known && !is_good_exit(assessment->protocol, ended.status));
    if (assessment->log.caught_line && has_failed)
        return text_format(arena, "%s says \"%s\"", path_name(assessment->slot->log_path),
                           assessment->log.caught_line);
    bool crashed = WIFSIGNALED(ended.status)
                       ? is_crash_signal(WTERMSIG(ended.status))
                       : ended.status &&
                             WEXITSTATUS(ended.status) == assessment->protocol->crash_status &&
                             assessment->log.finish_code != assessment->protocol->crash_status;
    return ended.known && crashed
               ? text_format(arena, "it %s", wait_status_text(arena, ended.status))
               : NULL;
}

static Crash locate_crash(const Assessment *assessment, Exit ended)
{
    Arena *arena = assessment->arena;
    const Slot *slot = assessment->slot;
    if (crashed_and_stuck(assessment))
        return crashed_and_stuck(assessment)->crash;
    /* A log that we did not see written may name any file of this host, so none is opened. Nor are
     * a container's files this host's. */
    bool has_payload = assessment->observation->payload;
    const char *program = has_payload ? "the container's program" : slot->program;
    const char *directory = assessment->start->ending == ENDED_UNWATCHED || has_payload
                                ? NULL
                                : slot->working_directory;
    const char *log = slot->log_path;
    off_t start = slot_stderr_offset(slot), tail = file_tail_offset(log, TAIL_BYTES);
    Crash crash = crash_in_log(arena, log, tail > start ? tail : start, program, directory);
    if (!crash.frame.module && assessment->tool_log.crash_line) {
        int logged = crash.signal_number;
        crash = crash_in_log(arena, assessment->tool->log, 0, program, directory);
        crash.signal_number = crash.signal_number ? crash.signal_number : logged;
    }
    const Diagnosis *stuck = assessment->start->limit.diagnosis;
    if (!crash.frame.module && stuck && stuck->thread) {
        int logged = crash.signal_number;
        crash = crash_in_frames(interrupted_frames(stuck->thread));
        crash.signal_number = logged;
    }
    /* A debugger names no module for code that has debug information. */
    if (crash.frame.module && !*crash.frame.module)
        crash.frame.module = NULL;
    if (ended.known && WIFSIGNALED(ended.status) && is_crash_signal(WTERMSIG(ended.status)) &&
        !assessment->log.crash_line)
        crash.signal_number = WTERMSIG(ended.status);
    return crash;
}

static const char *place_text(const Assessment *assessment, const Crash *crash)
{
    Arena *arena = assessment->arena;
    const Frame *frame = &crash->frame;
    if (!frame->module && frame->function)
        return text_format(arena, " in %s%s%s", frame->function, frame->source ? " at " : "",
                           frame->source ? frame->source : "");
    if (!frame->module || text_equal(frame->module, "?"))
        return "";
    return text_format(arena, " in %s%s%s%s", is_gpu_driver(frame->module) ? "the GPU driver " : "",
                       frame_text(arena, frame), crash->driver ? ", called by the GPU driver " : "",
                       crash->driver ? crash->driver : "");
}

static const char *how_text(Assessment *assessment, const Crash *crash, const char *sign)
{
    Arena *arena = assessment->arena;
    bool quotes = false;
    FOR_EACH_ROW (known, signals) {
        if (known->number != crash->signal_number || assessment->start->runtime_end.crash)
            continue;
        sign = text_format(arena, "SIG%s, %s", sigabbrev_np(known->number),
                           crash->is_overflow && known->number == SIGSEGV
                               ? "its stack seems to have overflowed"
                               : known->meaning);
        quotes = known->gives_reason;
        assessment->verdict.next_step = known->next_step;
    }
    return text_format(arena, "%s%s", sign,
                       quotes ? quote_log(assessment) : quote_complaint(assessment));
}

/* The C library notices a damaged heap only at some later call, which may be anyone's. */
static bool is_heap_damage(const Assessment *assessment)
{
    return matches_any("*malloc(): *|*free(): *|*realloc(): *|*double free or corruption*|"
                       "*corrupted size vs*|*corrupted double-linked*|*munmap_chunk(): *|"
                       "*malloc_consolidate(): *|*malloc.c:*Assertion*|*malloc assertion failure*",
                       assessment->reason.text);
}

static void check_heap_damage(Assessment *assessment, Crash crash)
{
    Verdict *verdict = &assessment->verdict;
    const char *place = place_text(assessment, &crash);
    add_check(assessment, "no-crash", CAUSE_CRASH,
              "the app crashed because its memory had been damaged, by its own code or a "
              "library's. That showed only later%s: SIGABRT%s",
              place, quote_log(assessment));
    crash = (Crash){.signal_number = crash.signal_number};
    verdict->crash = ARENA_COPY(assessment->arena, crash);
    if (assessment->tool || assessment->start->ending == ENDED_UNWATCHED)
        return;
    verdict->next_step = "Find out what damages it";
    verdict->next_options = "--tool valgrind";
}

static bool went_on(const Assessment *assessment, bool after_finish)
{
    const AppLog *log = &assessment->log;
    return !after_finish && log->finish_logged && !log->finish_code &&
           assessment->observation->use.history.saw_children;
}

void check_crash(Assessment *assessment, Exit ended)
{
    const char *sign = crash_sign(assessment, ended);
    if (!sign) {
        add_check(assessment, "no-crash", CAUSE_OK, "no sign of a crash");
        if (assessment->log.caught_line)
            add_caveat(assessment,
                       "the app may have crashed and hidden it; its last words were: %s",
                       assessment->log.caught_line);
        return;
    }
    Crash crash = locate_crash(assessment, ended);
    assessment->verdict.crash = ARENA_COPY(assessment->arena, crash);
    bool after_finish =
        assessment->log.crash_line || assessment->log.caught_line
            ? assessment->log.crashed_after_finish
            : !assessment->observation->payload &&
                  path_exists(slot_path(assessment->arena, assessment->slot, FINISH_FILE));
    if (crash.signal_number == SIGABRT && !after_finish && is_heap_damage(assessment))
        check_heap_damage(assessment, crash);
    else
        add_check(assessment, "no-crash", after_finish ? CAUSE_CRASH_AT_EXIT : CAUSE_CRASH,
                  "%s crashed%s%s: %s",
                  went_on(assessment, after_finish) ? "the app finished, but a process of it had"
                                                    : "the app",
                  place_text(assessment, &crash),
                  after_finish ? " after boinc_finish, as it was exiting" : "",
                  how_text(assessment, &crash, sign));
}
