#include "inspect/guest_stacks.h"

#include "base/child.h"

#include <stdlib.h>
#include <string.h>

static const double answer_seconds = 3;

static const char *ask_helper(Arena *arena, const char *helper, pid_t pid)
{
    /* vgdb finds valgrind by a path that it builds from these variables, so it gets the app's
     * values. */
    Words environment = WORDS(arena, "LC_ALL=C");
    FOR_EACH (entry, process_words(arena, pid, "environ"))
        if (matches_any("TMPDIR=*|USER=*|LOGNAME=*|HOST=*|HOSTNAME=*", *entry))
            words_add(arena, &environment, *entry);
    Words argv = WORDS(arena, helper, text_format(arena, "--pid=%d", pid), "v.info", "scheduler");
    return command_output(arena, &(ChildCommand){argv, environment, .seconds = answer_seconds},
                          NULL);
}

static ThreadSnapshot *thread_of_heading(const ThreadSnapshots *threads, const char *heading)
{
    const char *id = strstr(heading, "(lwpid ");
    FOR_EACH (thread, *threads)
        if (id && thread->tid == strtol(id + strlen("(lwpid "), NULL, 10))
            return thread;
    return NULL;
}

bool take_guest_stacks(Arena *arena, const char *helper, pid_t pid, ThreadSnapshots *threads)
{
    Words lines = text_split(arena, ask_helper(arena, helper, pid), "\n");
    AUTO_SYMBOLS Dwfl *symbols = symbols_of_process(pid);
    ThreadSnapshot *thread = NULL;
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
