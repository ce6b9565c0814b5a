#include "inspect/reason.h"

#include "base/file.h"
#include "base/lines.h"
#include "inspect/crash.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { TAIL_BYTES = 256 << 10, QUOTED_BYTES = 240, LONGEST_ROW = 8, FARTHEST_COMPLAINT = 5 };
enum { LONGEST_BUILD_LOG = 40 };

/* Each of the following is matched against a line in lower case, with a space at both ends. */
static const char complaints[] =
    "*error*|*fail*|*fatal*|* cannot *|* can not *|*n't *|* not *|* no *|*unable*|*invalid*|"
    "* bad *|*missing*|*unknown*|*unrecogni[sz]ed*|*unsupported*|*unexpected*|*unavailable*|"
    "*denied*|*corrupt*|*assert*|*exception*|*terminate called*|*out of *|*too [a-z]*|*illegal*|"
    "*insufficient*|*mismatch*|*wrong*|*exceed*|* must *|*fault*|*smashing*|*double free*|*panic*|"
    "*severe*|* null |*fehler*|*erreur*|*truncated*|*timed out*|*overflow*|*already exists*";
static const char recoveries[] =
    "*using*default*|*falling back*|*fall back*|*fallback*|*retrying*|*trying again*|*ignor[ei]*|"
    "*continuing*|*switching to*|*from scratch*|* instead[ .]*|*recovered*|*disabling*|"
    "*starting a new*|*starting fresh*|*starting over*|*using the cpu*|*using cpu*";
static const char good_news[] =
    "* no error*|* 0 error*|*without error*|*error*[:=] 0[ ,]*|*fail*[:=] 0[ ,]*|*error\":null*|"
    "*max* error*|* error [0-9].[0-9]*|* error[:=] [0-9].[0-9]*|"
    "*_success*| warning:*| completed [0-9]* out of [0-9]* steps*";
/* Apps write these after their reason: as they clean up, or as a backtrace and general hints. */
static const char clean_up[] = " releasing *| freeing *| closing *| destroying *| unloading *";
static const char aftermath[] =
    " mv: cannot stat *|*fpu status flags*| #[0-9]* 0x*| \\[0x*\\] | \tat *|* 0000[0-9a-f]???????"
    "[0-9a-f][0-9a-f][0-9a-f][0-9a-f] *| image *routine *source | note: run with *|"
    "*for more information*|*website at *| for debugging consider *| compile with *|"
    "*might be asynchronously reported*";
/* A Folding@home core marks each line of GROMACS's report as an error, and not only its reason. */
static const char frame_of_report[] =
    " error:program gromacs*| error:program: *| error:source code file: *| error:source file: *|"
    " error:function: *| error:mpi rank: *| warning:unexpected exit*";
/* The BOINC API, its wrapper, the C library and gdb write these in runs that go well too. */
static const char routine_lines[] =
    "*standalone mode*|*called boinc_finish*|*shmget in attach_shmem*|*mmap: *boinc_mmap_file*|"
    "* wrapper: *|* wrapper (*): starting*|* app exit status: 0x*|* exited; cpu time *|"
    " \\[inferior *| \\[*thread *\\] | using host libthread_db*| \\[detaching *| no stack. |"
    "*backtrace: |*== backtrace*|*memory map: ==*";

/* A line that has no other words says only that the program is about to end. */
static const char farewell_words[] =
    "exit|exiting|exited|abort|aborting|aborted|quit|quitting|terminating|terminated|stopping|"
    "stopped|shutting|shutdown|down|cleaning|cleanup|up|giving|bailing|out|done|bye|goodbye|"
    "program|application|app|run|task|now|with|code|status|due|to|an|a|the|error|errors|fatal|"
    "info|warn|warning|core|dumped|failed|failure|finished|calling|boinc|finish|will";

static bool holds_any(const char *line, Words parts)
{
    FOR_EACH (part, parts)
        if (strstr(line, *part))
            return true;
    return false;
}

bool is_crash_line(const char *line, KnownLines known)
{
    /* The API's handler prints one of these before it turns a crash into an ordinary exit. */
    static const char *const banners[] = {
        "SIGSEGV: segmentation violation", "SIGABRT: abort called",     "SIGBUS: bus error",
        "SIGILL: illegal instruction",     "SIGSYS: system call given", "Stack trace (",
        "Unhandled Exception Detected",
    };
    FOR_EACH_ROW (banner, banners)
        if (strstr(line, *banner))
            return true;
    return holds_any(line, known.crash);
}

int caught_signal(const char *line)
{
    const char *caught = strstr(line, "aught ");
    if (!caught)
        return 0;
    caught += strlen("aught ");
    bool says_signal = starts_with(caught, "signal ");
    caught += says_signal ? strlen("signal ") : 0;
    for (int number = 1; number < SIGRTMIN; number++)
        if (is_crash_signal(number) &&
            (starts_with(caught, "SIG") ? starts_with(caught + strlen("SIG"), sigabbrev_np(number))
                                        : says_signal && strtol(caught, NULL, 10) == number))
            return number;
    return 0;
}

bool is_harmless_line(const char *line, KnownLines known)
{
    return holds_any(line, known.harmless);
}

const char *without_timestamp(const char *line)
{
    size_t length = strspn(line, "0123456789:.-[]() ");
    /* The prefix must end at a space or a bracket, so that it takes no part of the message. */
    while (length && !strchr(" ]", line[length - 1]))
        length--;
    const char *colon = memchr(line, ':', length);
    bool has_time = colon && colon > line && isdigit((unsigned char)colon[-1]) &&
                    isdigit((unsigned char)colon[1]);
    if (!has_time)
        return line;
    const char *end = memmem(line, length, "): ", strlen("): "));
    return end ? end + strlen("): ") : line + length;
}

static bool says(const char *patterns, const char *line)
{
    SCOPED_ARENA(scratch);
    return matches_any(patterns, text_format(&scratch, " %s ", text_lower(&scratch, line)));
}

static bool is_complaint(const char *line)
{
    SCOPED_ARENA(scratch);
    /* The word "default" ends in "fault", and says nothing bad. */
    const char *rest = text_replace(&scratch, text_lower(&scratch, line), "default", "");
    return says(complaints, rest) && !says(good_news, rest);
}

static bool is_farewell(const char *line)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (word, text_split(&scratch, text_lower(&scratch, line), " \t.,:;!-_=*#()[]<>"))
        if (!matches_any(farewell_words, *word) && !isdigit((unsigned char)**word))
            return false;
    return true;
}

static bool is_last_line_to_read(const char *line, KnownLines known)
{
    static const char ends[] = "* signal sigsegv,*|* signal sigabrt,*|* signal sigbus,*|"
                               "* signal sigill,*|* signal sigfpe,*| goroutine * \\[*";
    return is_crash_line(line, known) || caught_signal(line) || says(ends, line) ||
           matches_any("*called boinc_finish([-1-9]*", line);
}

/* A terminal would show only what follows the last carriage return, and no colour codes. */
static const char *as_shown(Arena *arena, const char *line)
{
    Words parts = text_split(arena, line, "\r");
    char *shown = text_copy(arena, parts.count ? parts.items[parts.count - 1] : ""), *to = shown;
    for (const char *from = shown; *from; from++) {
        size_t code = starts_with(from, "\033[") ? 2 + strspn(from + 2, "0123456789;") : 0;
        if (code && from[code] == 'm')
            from += code;
        else
            *to++ = *from;
    }
    *to = '\0';
    return shown;
}

/* A message may go on in lines that are indented or begin with an arrow. */
static void add_message(Arena *arena, Words *messages, const char *line)
{
    size_t arrow = matches_any("-*-> *", line) ? strspn(line, "->") : 0;
    const char *text = text_trim(arena, without_timestamp(line + arrow));
    const char **last = messages->count ? &messages->items[messages->count - 1] : NULL;
    if (last && (arrow || (isspace((unsigned char)*line) && is_complaint(*last)))) {
        if (strlen(*last) < QUOTED_BYTES)
            *last = text_format(arena, "%s %s", *last, text);
    } else if (!last || !text_equal(*last, text)) {
        words_add(arena, messages, text);
    }
}

static Words closing_messages(Arena *arena, const char *path, off_t offset, KnownLines known)
{
    off_t tail = file_tail_offset(path, TAIL_BYTES);
    Words messages = {0};
    bool in_usage = false;
    SCOPED_LINES(lines, path, tail > offset ? tail : offset);
    FOR_EACH_LINE (written, lines) {
        const char *line = as_shown(arena, written);
        if (is_last_line_to_read(line, known))
            break;
        /* The reason for printing a help text stands before that text, or else after it. */
        if (in_usage && !says(" error*| fatal*| *: error*", without_timestamp(line)))
            continue;
        in_usage = says(" usage:*", without_timestamp(line));
        if (!is_farewell(line) && !is_harmless_line(line, known) && !says(routine_lines, line) &&
            !says(aftermath, line) && !says(frame_of_report, line) &&
            !(says(clean_up, line) && !is_complaint(line)))
            add_message(arena, &messages, line);
    }
    return messages;
}

/* Gives the number of messages up to the last complaint that still stands, or 0. */
static size_t end_of_complaints(Words messages)
{
    for (size_t end = messages.count; end && messages.count - end < FARTHEST_COMPLAINT; end--) {
        if (says(recoveries, messages.items[end - 1]))
            return 0;
        if (is_complaint(messages.items[end - 1]))
            return end;
    }
    return 0;
}

static bool has_fallen_back(Words messages)
{
    for (size_t i = messages.count; i && messages.count - i < FARTHEST_COMPLAINT; i--)
        if (says("*fall*back*|*using the cpu*|*using cpu*", messages.items[i - 1]))
            return true;
    return false;
}

/* An app prints a compiler's messages, and then complains that its program was not built. */
static const char *compiler_error_before(Words messages, size_t first_complaint)
{
    if (!says("*build*|*compil*|* generated*", messages.items[first_complaint]))
        return NULL;
    for (size_t i = first_complaint > LONGEST_BUILD_LOG ? first_complaint - LONGEST_BUILD_LOG : 0;
         i < first_complaint; i++)
        if (says("*:[0-9]*: error: *|*error: *:[0-9]*:[0-9]*: *", messages.items[i]))
            return messages.items[i];
    return NULL;
}

/* The way from a slot to its project's folder says nothing, and would hide the file's name. */
static const char *shortened(Arena *arena, const char *text)
{
    const char *project = text_between(arena, text, "../../projects/", "/");
    if (project)
        text = text_replace(arena, text, text_format(arena, "../../projects/%s/", project), "");
    size_t length = strnlen(text, QUOTED_BYTES);
    while (length && (text[length] & 0xc0) == 0x80) /* A UTF-8 character is kept whole. */
        length--;
    return text_format(arena, "%.*s%s", (int)length, text, text[length] ? "..." : "");
}

Reason reason_in_log(Arena *arena, const char *path, off_t offset, KnownLines known)
{
    SCOPED_ARENA(scratch);
    Words messages = closing_messages(&scratch, path, offset, known), quoted = {0};
    if (!messages.count)
        return (Reason){.text = ""};
    const char *last = messages.items[messages.count - 1];
    size_t end = end_of_complaints(messages), first = end;
    /* Each caller of a function that failed may complain in turn, so the first of a row of
     * complaints is the most exact. */
    while (first && is_complaint(messages.items[first - 1]) &&
           !says(recoveries, messages.items[first - 1]) && end - first < LONGEST_ROW)
        first--;
    const char *compiler_error = end ? compiler_error_before(messages, first) : NULL;
    if (compiler_error)
        words_add(&scratch, &quoted, shortened(&scratch, compiler_error));
    for (size_t i = first; i < end; i++)
        if (i < first + 2 || i == end - 1)
            words_add(&scratch, &quoted, shortened(&scratch, messages.items[i]));
    /* What follows may give details, or be the reason in words that we do not know. */
    Words rest = {.items = messages.items + end, .count = messages.count - end};
    if (!end || strlen(words_join(&scratch, rest, "")) > QUOTED_BYTES / 2)
        words_add(&scratch, &quoted, shortened(&scratch, last));
    else if (!says(" usage:*", last))
        words_extend(&scratch, &quoted, rest);
    return (Reason){.text = words_join(arena, quoted, " / "),
                    .is_complaint = end > 0,
                    .later_lines = rest.count,
                    .has_fallen_back = !end && has_fallen_back(messages)};
}

const char *reason_quote(Arena *arena, Reason reason)
{
    if (is_empty(reason.text))
        return "";
    return text_format(arena, "; %s %s: %s", reason.file ? reason.file : "the log",
                       reason.is_complaint ? "says" : "ends with", reason.text);
}

bool ends_in_waiting(Reason reason)
{
    const char *last = reason.text;
    for (const char *next; (next = strstr(last, " / "));)
        last = next + strlen(" / ");
    return is_complaint(last) || says("*waiting*|*retry*|*attempt*|* again*", last);
}
