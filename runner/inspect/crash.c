#include "inspect/crash.h"

#include "base/lines.h"
#include "base/path.h"
#include "inspect/gpu.h"
#include "inspect/reason.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FRAMES = 128 };

static const int crash_signals[] = {SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE, SIGSYS, SIGTRAP};

bool is_crash_signal(int signal_number)
{
    FOR_EACH_ROW (crash, crash_signals)
        if (*crash == signal_number)
            return true;
    return false;
}

static uint64_t signal_mask(const char *status, const char *key)
{
    const char *line = strstr(status, key);
    return line ? strtoull(line + strlen(key), NULL, 16) : 0;
}

int handled_crash_signal(pid_t pid, pid_t thread)
{
    SCOPED_ARENA(scratch);
    const char *status = process_file(&scratch, pid, thread, "status");
    uint64_t blocked = signal_mask(status, "\nSigBlk:");
    int found = 0, count = 0;
    FOR_EACH_ROW (crash, crash_signals)
        if (blocked >> (*crash - 1) & 1) {
            found = *crash;
            count++;
        }
    return count == 1 && signal_mask(status, "\nSigCgt:") >> (found - 1) & 1 ? found : 0;
}

static Frames frames_from(Frames frames, size_t first)
{
    return first < frames.count
               ? (Frames){.items = frames.items + first, .count = frames.count - first}
               : (Frames){0};
}

/* The API's timer may interrupt the handler in turn, so the outermost signal is the crash. */
Frames interrupted_frames(const ThreadSnapshot *thread)
{
    size_t first = thread->frames.count;
    for (size_t i = 1; i < thread->frames.count; i++)
        if (thread->frames.items[i].was_interrupted)
            first = i;
    return frames_from(thread->frames, first);
}

Crash crash_in_frames(Frames frames)
{
    Crash crash = {0};
    FOR_EACH (frame, frames) {
        /* A call through a bad pointer leads to no code at all, so its caller is the place. */
        if (!crash.frame.module && !is_runtime_frame(frame) &&
            (frame->function || !matches_any("\\?", *frame->module ? frame->module : "?")))
            crash.frame = *frame;
        else if (crash.frame.module && !crash.driver && is_gpu_driver(frame->module) &&
                 !is_gpu_driver(crash.frame.module))
            crash.driver = frame->module;
    }
    return crash;
}

static const char *unless_empty(const char *text)
{
    return is_empty(text) || text_equal(text, "??") ? NULL : text;
}

/* glibc writes "PATH(FUNCTION+0x12)[0x7f00]", and leaves out what it does not know. Without a
 * function, the offset counts from the start of the module. */
static bool read_glibc_frame(Arena *arena, const char *line, Frame *frame)
{
    const char *address = strrchr(line, '[');
    if (!matches_any("*\\[0x*\\]", line) || !starts_with(address, "[0x"))
        return false;
    char *path = text_trim(arena, text_slice(arena, line, (size_t)(address - line)));
    char *symbol = ends_with(path, ")") ? strrchr(path, '(') : NULL;
    const char *plus = symbol ? strrchr(symbol, '+') : NULL;
    if (symbol)
        *symbol++ = '\0';
    if (strchr(path, ' ') && !strchr(path, '/'))
        return false;
    *frame = (Frame){.path = path, .module = *path ? path_name(path) : "?"};
    if (plus && plus > symbol)
        frame->function = text_slice(arena, symbol, (size_t)(plus - symbol));
    frame->offset = strtoull(plus ? plus + 1 : address + 1, NULL, 16);
    return true;
}

/* gdb writes "#1  0x7f00 in FUNCTION (ARGUMENTS) from PATH", or "at FILE:LINE" where it has debug
 * information. It names no module for the program itself. */
static bool read_gdb_frame(Arena *arena, const char *line, const char *program, Frame *frame)
{
    if (!matches_any("#[0-9]* (*", line))
        return false;
    const char *name = line + strspn(line, "#0123456789 ");
    if (*name == 'x' && strstr(name, " in "))
        name = strstr(name, " in ") + strlen(" in ");
    const char *end = strstr(name, " ("), *from = strstr(name, ") from "),
               *at = strstr(name, ") at ");
    *frame =
        (Frame){.module = from ? path_name(text_copy(arena, from + strlen(") from "))) : "",
                .function = unless_empty(text_slice(arena, name, end ? (size_t)(end - name) : 0)),
                .source = at ? text_copy(arena, at + strlen(") at ")) : NULL};
    /* With its debug information installed, the C library shows only by the form of its paths. */
    if (matches_any("./*/*.[chS]:*|../sysdeps/*", frame->source))
        frame->module = "libc.so.6";
    if (!from && !at && frame->function)
        frame->module = path_name(program);
    frame->source = frame->source ? path_name(frame->source) : NULL;
    return true;
}

/* A handler's backtrace begins with the handler itself. Then comes the C library's code that
 * returns from signals, and then the code that crashed. */
static Frames below_handler(Frames frames, const char *program)
{
    for (size_t i = 1; i < frames.count; i++)
        if (is_runtime_library(frames.items[i].module) &&
            !is_runtime_library(frames.items[i - 1].module))
            return frames_from(frames, i + 1);
    /* A static program has the C library in it, and glibc then names no module at all. */
    FOR_EACH (frame, frames) {
        if (*frame->path)
            return (Frames){0};
        *frame = (Frame){.module = path_name(program), .path = program, .offset = frame->offset};
    }
    return frames_from(frames, 2);
}

static int signal_named_in(const char *line)
{
    SCOPED_ARENA(scratch);
    FOR_EACH_ROW (crash, crash_signals)
        if (strstr(line, text_format(&scratch, "SIG%s", sigabbrev_np(*crash))))
            return *crash;
    return caught_signal(line);
}

static void look_up(Arena *arena, Frame *frame, const char *directory, bool is_return_address)
{
    if (!frame->path)
        return;
    AUTO_SYMBOLS Dwfl *symbols =
        directory ? symbols_of_file(*frame->path == '/' ? frame->path
                                                        : path_join(arena, directory, frame->path))
                  : NULL;
    uint64_t start = frame->function ? function_address(symbols, frame->function) : 0;
    if (frame->function && !start) {
        frame->function = demangled(arena, frame->function);
        frame->offset = 0;
        return;
    }
    frame->offset += start;
    Frame found = frame_with_source(arena, symbols, frame->offset - is_return_address);
    frame->function = found.function;
    frame->source = found.source;
}

typedef struct {
    Frames frames;
    int signal_number;
    bool is_from_debugger;
} Backtrace;

/* gdb lists every thread under a heading, after it has said which one got the signal. Frames that
 * it has printed before that are not the crash's. */
static Backtrace read_backtrace(Arena *arena, const char *path, off_t offset, const char *program)
{
    Backtrace trace = {0};
    Frame frame;
    const char *crashed_thread = NULL, *listed_thread = NULL;
    bool has_ended = false;
    SCOPED_LINES(lines, path, offset);
    FOR_EACH_LINE (line, lines) {
        if (has_ended && strstr(line, " received signal ")) {
            trace = (Backtrace){0};
            has_ended = false;
        }
        if (matches_any("Thread [0-9]*", line) && !trace.frames.count)
            *(strstr(line, " received signal ") ? &crashed_thread : &listed_thread) =
                text_between(arena, line, " ", " ");
        if (has_ended ||
            (crashed_thread && listed_thread && !text_equal(listed_thread, crashed_thread)))
            continue;
        bool by_gdb = read_gdb_frame(arena, line, program, &frame);
        trace.is_from_debugger |= by_gdb;
        if (trace.frames.count < MOST_FRAMES && (by_gdb || read_glibc_frame(arena, line, &frame)))
            *LIST_ADD(arena, &trace.frames) = frame;
        else if (trace.frames.count && (trace.signal_number || !trace.is_from_debugger))
            break;
        else if (trace.frames.count)
            has_ended = true;
        else if (signal_named_in(line))
            trace.signal_number = signal_named_in(line);
    }
    return trace;
}

/* A function that calls itself without end fills the whole backtrace. */
static bool is_endless(Frames frames)
{
    size_t repeats = 0;
    FOR_EACH (frame, frames)
        repeats +=
            frame->function && text_equal(frame->function, frames.items[frames.count - 1].function);
    return frames.count == MOST_FRAMES && repeats >= MOST_FRAMES / 4;
}

Crash crash_in_log(Arena *arena, const char *path, off_t offset, const char *program,
                   const char *directory)
{
    Backtrace trace = read_backtrace(arena, path, offset, program);
    Frames frames = trace.is_from_debugger ? trace.frames : below_handler(trace.frames, program);
    FOR_EACH (each, frames)
        if (!is_runtime_library(each->module)) {
            look_up(arena, each, directory, each != frames.items);
            if (!is_runtime_frame(each))
                break;
        }
    Crash crash = crash_in_frames(frames);
    crash.signal_number = trace.signal_number;
    crash.is_overflow = is_endless(trace.frames);
    return crash;
}
