#include "inspect/guest_stacks.h"

#include "base/clock.h"
#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const double patience_seconds = 3;

static pid_t start_helper(Arena *arena, const char *helper, pid_t pid, int output)
{
    /* It finds valgrind through TMPDIR, so it gets the app's value and no other variable. */
    Words theirs = process_words(arena, pid, "environ"), environment = {0};
    FOR_EACH (entry, theirs)
        if (matches_any("TMPDIR=*|USER=*|LOGNAME=*|HOST=*|HOSTNAME=*", *entry))
            words_add(arena, &environment, *entry);
    words_add(arena, &environment, "LC_ALL=C");
    const char *argv[] = {helper, text_format(arena, "--pid=%d", pid), "v.info", "scheduler", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t child;
    int problem = posix_spawn(&child, helper, &actions, NULL, (char *const *)argv,
                              (char *const *)environment.items);
    posix_spawn_file_actions_destroy(&actions);
    return problem ? 0 : child;
}

static const char *ask_helper(Arena *arena, const char *helper, pid_t pid)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return "";
    AUTO_CLOSE int reading = ends[0];
    pid_t child = start_helper(arena, helper, pid, ends[1]);
    close(ends[1]);
    Buffer answer = {0};
    char chunk[4096];
    for (double end = monotonic_seconds() + patience_seconds; monotonic_seconds() < end;) {
        if (poll(&(struct pollfd){reading, POLLIN, 0}, 1, 100) <= 0)
            continue;
        ssize_t length = read(reading, chunk, sizeof chunk);
        if (length <= 0)
            break;
        buffer_add(arena, &answer, chunk, (size_t)length);
    }
    if (child) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    return buffer_text(&answer);
}

static ThreadLook *thread_of_heading(const ThreadLooks *threads, const char *heading)
{
    const char *id = strstr(heading, "(lwpid ");
    FOR_EACH (thread, *threads)
        if (id && thread->tid == strtol(id + strlen("(lwpid "), NULL, 10))
            return thread;
    return NULL;
}

bool take_guest_stacks(Arena *arena, const char *helper, pid_t pid, ThreadLooks *threads)
{
    Words lines = text_split(arena, ask_helper(arena, helper, pid), "\n");
    AUTO_SYMBOLS Dwfl *symbols = symbols_of_process(pid);
    ThreadLook *thread = NULL;
    bool taken = false;
    FOR_EACH (line, lines) {
        if (starts_with(*line, "Thread ") && (thread = thread_of_heading(threads, *line))) {
            thread->frames = (Frames){0};
            thread->method = "vgdb";
        } else if (thread && matches_any("* at 0x*|* by 0x*", *line)) {
            uint64_t address = strtoull(strstr(*line, "0x"), NULL, 16);
            *LIST_ADD(arena, &thread->frames) = frame_at(arena, symbols, address);
            taken = true;
        }
    }
    return taken;
}
