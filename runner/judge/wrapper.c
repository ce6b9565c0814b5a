#include "judge/wrapper.h"

#include "base/access.h"
#include "base/escape.h"
#include "base/path.h"
#include "inspect/binary.h"
#include "inspect/reason.h"
#include "judge/exit_codes.h"
#include "judge/wrapper_log.h"
#include "task/slot_files.h"
#include "task/wrapper.h"
#include "watch/child_exits.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Until this release the wrapper logged the status as wait() gives it. */
enum { LAST_RELEASE_WITH_RAW_STATUS = 26014 };

typedef struct {
    Assessment *assessment;
    Arena *arena;
    const Slot *slot;
    WrapperLog log;
    const JobChild *child; /* It is NULL if the job is not known. */
    const char *subject;   /* This names the child in a sentence. */
} Inquiry;

bool ran_wrapper(const Assessment *assessment)
{
    SCOPED_ARENA(scratch);
    const Slot *slot = assessment->slot;
    /* A wrapper announces itself at once, so an ordinary app's long log is not read through. */
    Buffer head = file_part(&scratch, slot_path(&scratch, slot, STDERR_FILE),
                            slot_stderr_offset(slot), 16 << 10);
    return task_is_wrapped(slot->task) ||
           (strstr(buffer_text(&head), "wrapper") && wrapper_log_read(&scratch, slot).has_banner);
}

/* Gives the rest of the first line that begins with `start`, or NULL. */
static const char *after(Words lines, const char *start)
{
    FOR_EACH (line, lines)
        if (starts_with(*line, start))
            return *line + strlen(start);
    return NULL;
}

static bool has_variable(const JobChild *child, const char *start)
{
    FOR_EACH (setting, child->variables)
        if (starts_with(setting->variable, start))
            return true;
    return false;
}

/* The wrapper's own lines end the part of stderr.txt that is the child's. */
static Reason reason_in(const Inquiry *inquiry, const char *path, off_t offset)
{
    KnownLines known = {.crash = WORDS(inquiry->arena, " exited; CPU time ", "app exit status: ")};
    return reason_in_log(inquiry->arena, path, offset, known);
}

/* A job may name any file, and one outside the run is not quoted. */
static Reason reason_in_own_file(const Inquiry *inquiry, const char *name)
{
    const char *path = slot_resolved_path(inquiry->arena, inquiry->slot, name);
    return *name && check_stays_inside(path, inquiry->slot->data_directory, IGNORED_ERROR)
               ? reason_in(inquiry, path, slot_baseline(inquiry->slot, name).size)
               : (Reason){.text = ""};
}

/* Standard output is mostly results, so it is quoted only for a complaint. */
static Reason child_reason(const Inquiry *inquiry, const char **file)
{
    const JobChild *child = inquiry->child;
    *file = child && *child->stderr_file ? child->stderr_file : STDERR_FILE;
    Reason reason = text_equal(*file, STDERR_FILE)
                        ? reason_in(inquiry, slot_path(inquiry->arena, inquiry->slot, STDERR_FILE),
                                    inquiry->log.began_at)
                        : reason_in_own_file(inquiry, *file);
    if (reason.is_complaint || !child)
        return reason;
    Reason printed = reason_in_own_file(inquiry, child->stdout_file);
    if (printed.is_complaint)
        *file = child->stdout_file;
    return printed.is_complaint ? printed : reason;
}

static const char *status_text(Arena *arena, int status)
{
    if (WIFSIGNALED(status) && is_crash_signal(WTERMSIG(status)))
        return text_format(arena, "crashed with SIG%s", sigabbrev_np(WTERMSIG(status)));
    /* A child's exit status means nothing to BOINC, but a shell passes a signal on in this way. */
    int code = WEXITSTATUS(status);
    if (WIFEXITED(status) && code > 128 && (is_crash_signal(code - 128) || code - 128 == SIGKILL))
        return text_format(arena, "exited with status %d, which in a script stands for SIG%s", code,
                           sigabbrev_np(code - 128));
    return WIFEXITED(status) ? text_format(arena, "exited with status %d", code)
                             : wait_status_text(arena, status);
}

/* Newer wrappers log an exit status as its number, and a signal as its number too. */
static const char *ending_text(const Inquiry *inquiry)
{
    Arena *arena = inquiry->arena;
    unsigned long logged = inquiry->log.status;
    if (!inquiry->slot->task->platform->has_signals)
        return text_format(
            arena, logged > 0xffff ? "exited with status 0x%lX" : "exited with status %lu", logged);
    const char *seen = NULL;
    FOR_EACH (status, inquiry->assessment->start->child_exits)
        if ((int)logged == *status || (WIFEXITED(*status) && (int)logged == WEXITSTATUS(*status)))
            seen = status_text(arena, *status);
    if (seen)
        return seen;
    long release = inquiry->log.release;
    if (logged > 0xff || (release && release <= LAST_RELEASE_WITH_RAW_STATUS))
        return status_text(arena, (int)logged);
    int signal_number = (int)logged & 0x7f;
    if (!is_crash_signal(signal_number) && signal_number != SIGKILL)
        return status_text(arena, W_EXITCODE((int)logged, 0));
    return text_format(arena, "ended with status %lu, which the wrapper also logs for SIG%s",
                       logged, sigabbrev_np(signal_number));
}

static void explain_failed_exec(const Inquiry *inquiry, const char *error_text)
{
    Arena *arena = inquiry->arena;
    const char *program = inquiry->log.program ? inquiry->log.program : "",
               *path = *program == '/' ? program : slot_path(arena, inquiry->slot, program);
    const char *why = NULL, *next_step = NULL;
    BinaryFacts facts = binary_facts(arena, path);
    if (inquiry->child && *inquiry->child->exec_dir && *program != '/' &&
        strstr(error_text, "No such file")) {
        why = "its path is relative to the slot, and <exec_dir> leaves the slot";
        next_step = "In job.xml, begin <application> with $PROJECT_DIR/.";
    } else if (facts.interpreter && ends_with(facts.interpreter, "\r")) {
        why = "it is a script with Windows line ends";
        next_step = "Save it with Unix line ends, for example with dos2unix.";
    } else if (is_file(path) && !(why = binary_obstacle(arena, &facts)) &&
               access(path, X_OK) != 0) {
        why = "it is not marked as executable";
        next_step = "The task needs <executable/> for that file; --input NAME=PATH puts in a copy "
                    "that can be run.";
    }
    add_earlier_event(inquiry->assessment, EVENT_CHILD, next_step, "%s could not be executed: %s",
                      inquiry->subject, why ? why : error_text);
}

static const char *advice_on_child(const Inquiry *inquiry, const char *ending, const char *reason)
{
    const JobChild *child = inquiry->child;
    if (child && child->variables.count && !has_variable(child, "LD_LIBRARY_PATH=") &&
        strstr(reason, "error while loading shared libraries"))
        return "The <setenv> in job.xml takes the library path away from the child; add "
               "<setenv>LD_LIBRARY_PATH=$PROJECT_DIR:.</setenv> there.";
    if (!starts_with(ending, "crashed"))
        return NULL;
    return "To see where it crashes, run the child alone: name it with --app, give its arguments "
           "with --cmdline, and add --plain --tool gdb.";
}

static void explain_failed_child(const Inquiry *inquiry)
{
    Arena *arena = inquiry->arena;
    const char *file;
    Reason reason = child_reason(inquiry, &file);
    Words lines = WORDS(arena, reason.text);
    words_extend(arena, &lines, inquiry->log.last_lines);
    const char *exec_error = inquiry->log.status == 0x6c || inquiry->log.status == 0x6c00
                                 ? strstr(words_join(arena, lines, "\n"), "execv() failed: ")
                                 : NULL;
    if (exec_error) {
        exec_error += strlen("execv() failed");
        exec_error += strspn(exec_error, ": ");
        explain_failed_exec(inquiry, text_slice(arena, exec_error, strcspn(exec_error, "\n")));
        return;
    }
    const char *ending = ending_text(inquiry);
    add_earlier_event(
        inquiry->assessment, EVENT_CHILD, advice_on_child(inquiry, ending, reason.text), "%s %s%s",
        inquiry->subject, ending,
        *reason.text ? text_format(arena, "; %s %s: %s", file,
                                   reason.is_complaint ? "says" : "ends with", reason.text)
                     : "");
}

/* With these lines the wrapper gives up before the child runs. The text between `start` and `end`
 * goes between the two parts of the explanation. */
static const struct {
    const char *start, *end, *before, *after, *next_step;
} refusals[] = {
    {"can't open job file ", "\n", "the wrapper did not find its job, ", "",
     "Name the job with --input job.xml=PATH."},
    {"application ", " missing\n", "the wrapper did not find its child ", "",
     "Supply it with --input NAME=PATH, where NAME is the <application> in job.xml."},
    {"Can't open ", " for stdin; exiting\n", "the wrapper could not open ",
     " as its child's standard input", "Supply it with --input NAME=PATH."},
    {"Can't open ", " for std", "the wrapper could not create ", " for its child's output", NULL},
    {"chdir() to ", " failed", "the wrapper could not enter ", ", which is its child's <exec_dir>",
     NULL},
    {"can't run app: ", "\n", "the wrapper could not start its child: ", "", NULL},
    {"boinc_unzip() error: ", "\n", "the wrapper could not unzip an input (error ", ")", NULL},
    {"Unrecognized option ", "\n", "the wrapper does not know the option ", "",
     "Options for its child go after --passthrough_child."},
};

static bool explain_refusal(const Inquiry *inquiry)
{
    Arena *arena = inquiry->arena;
    FOR_EACH_ROW (row, refusals) {
        const char *rest = after(inquiry->log.last_lines, row->start);
        const char *what =
            rest ? text_between(arena, text_format(arena, "%s\n", rest), "", row->end) : NULL;
        if (!what)
            continue;
        add_earlier_event(inquiry->assessment, EVENT_CHILD, row->next_step, "%s%s%s", row->before,
                          what, row->after);
        return true;
    }
    return false;
}

/* The wrapper goes on as if such a child had succeeded, and some projects rely on that. So the
 * limit is blamed only if no later child has failed. */
static void explain_time_limits(const Inquiry *inquiry)
{
    Assessment *assessment = inquiry->assessment;
    FOR_EACH (line, inquiry->log.timed_out) {
        const char *text = text_format(
            inquiry->arena, "the wrapper killed its child %s s (<time_limit> in job.xml)",
            text_replace(inquiry->arena, *line, " reached time limit ", " at its time limit of "));
        add_warning(assessment, "%s, so its work may be unfinished", text);
        if (assessment->start->ending != ENDED_AT_HANG)
            add_earlier_event(assessment, EVENT_CHILD,
                              "Raise the limit in a copy of the job: --input job.xml=PATH.", "%s",
                              text);
    }
}

/* Zipping is the wrapper's last act. Some builds of the zip library exit there without a word. */
static void explain_failed_zip(const Inquiry *inquiry)
{
    const Slot *slot = inquiry->slot;
    const WrapperJob *job = slot->task->job;
    long unfinished = -finished_children(slot);
    FOR_EACH (child, job->children)
        unfinished += !child->is_daemon;
    if (*job->zipped_output && !unfinished &&
        !path_exists(slot_path(inquiry->arena, slot, FINISH_FILE)) &&
        !is_file(slot_resolved_path(inquiry->arena, slot, job->zipped_output)) &&
        inquiry->assessment->start->ending == ENDED_BY_ITSELF)
        add_earlier_event(inquiry->assessment, EVENT_CHILD,
                          "Check that a child writes the files that <zip_output> in job.xml names.",
                          "the wrapper's children succeeded, but it could not pack their results "
                          "into %s",
                          job->zipped_output);
}

/* We add our own variables to the job, but a tool sets its own only when it starts the wrapper. */
static void warn_of_lost_injection(Assessment *assessment)
{
    Arena *arena = assessment->arena;
    Words names = {0};
    FOR_EACH (variable, assessment->start->launches.injected)
        if (matches_any("LD_PRELOAD=?*|LD_AUDIT=*|*INJECTION*=*|OPENCL_LAYERS=*|ROCP*|HSA_TOOLS*",
                        *variable) &&
            !strstr(*variable, "vgpreload") && names.count < 3)
            words_add(arena, &names, text_slice(arena, *variable, strcspn(*variable, "=")));
    FOR_EACH (child, assessment->slot->task->job->children) {
        if (!assessment->tool || !names.count || !child->variables.count)
            continue;
        add_warning(assessment,
                    "%s may not have seen %s, as <setenv> in job.xml hides %s from that child; use "
                    "a copy of the job without <setenv> (--input job.xml=PATH), and set those "
                    "variables with --env",
                    assessment->tool->name, child->application, words_join(arena, names, ", "));
        return;
    }
}

static const char *subject_of(const Inquiry *inquiry)
{
    const JobChild *child = inquiry->child;
    const char *name = child                  ? child->application
                       : inquiry->log.name    ? inquiry->log.name
                       : inquiry->log.program ? inquiry->log.program
                                              : "";
    size_t step = 0, steps = 0;
    for (size_t i = 0; child && i < inquiry->slot->task->job->children.count; i++) {
        const JobChild *other = &inquiry->slot->task->job->children.items[i];
        steps += !other->is_daemon;
        step = other == child ? steps : step;
    }
    return text_format(
        inquiry->arena, "the wrapper's child%s%s%s", *name ? " " : "", path_name(name),
        steps > 1 ? text_format(inquiry->arena, " (step %zu of %zu)", step, steps) : "");
}

void check_wrapper(Assessment *assessment)
{
    const Slot *slot = assessment->slot;
    const WrapperJob *job = slot->task->job;
    if (!ran_wrapper(assessment))
        return;
    Inquiry inquiry = {.assessment = assessment,
                       .arena = assessment->arena,
                       .slot = slot,
                       .log = wrapper_log_read(assessment->arena, slot)};
    inquiry.child = last_child(slot, &inquiry.log);
    inquiry.subject = subject_of(&inquiry);
    if (job)
        warn_of_lost_injection(assessment);
    if (job && job->problem && after(inquiry.log.last_lines, "can't parse job file"))
        add_earlier_event(assessment, EVENT_INPUT,
                          "Correct a copy of it, and name that with --input job.xml=PATH.",
                          "the wrapper cannot read job.xml: %s", job->problem);
    if (!explain_refusal(&inquiry) && inquiry.log.has_failed)
        explain_failed_child(&inquiry);
    explain_time_limits(&inquiry);
    if (job && !job->problem)
        explain_failed_zip(&inquiry);
}
