#include "base/process_tree.h"

#include "base/file.h"
#include "base/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FORKED_WITHOUT_EXEC = 0x40 }; /* This is the kernel's PF_FORKNOEXEC. */

const char *process_path(Arena *arena, pid_t pid, pid_t thread, const char *name)
{
    return thread ? text_format(arena, "/proc/%d/task/%d/%s", pid, thread, name)
                  : text_format(arena, "/proc/%d/%s", pid, name);
}

const char *process_file(Arena *arena, pid_t pid, pid_t thread, const char *name)
{
    return file_head(arena, process_path(arena, pid, thread, name), 16 << 20);
}

bool process_status(pid_t pid, pid_t thread, ProcessStatus *status)
{
    /* Fields are counted from the end of the name, which may itself hold spaces and brackets. */
    enum {
        STATE,
        PARENT,
        FLAGS = 6,
        FAULTS_OF_CHILDREN = 8,
        USER = 11,
        SYSTEM,
        REAPED_USER,
        REAPED_SYSTEM,
        THREADS = 17,
        STARTED = 19,
        RESIDENT = 21,
        WAIT_STATUS = 49
    };
    SCOPED_ARENA(scratch);
    const char *text = process_file(&scratch, pid, thread, "stat");
    const char *open = strchr(text, '('), *close = strrchr(text, ')');
    Words fields = text_split(&scratch, close ? close + 1 : "", " ");
    if (!open || !close || fields.count <= RESIDENT)
        return false;
    double ticks = (double)sysconf(_SC_CLK_TCK);
    *status = (ProcessStatus){
        .state = *fields.items[STATE],
        .parent = (pid_t)strtol(fields.items[PARENT], NULL, 10),
        .threads = strtol(fields.items[THREADS], NULL, 10),
        .is_fork = (strtoul(fields.items[FLAGS], NULL, 10) & FORKED_WITHOUT_EXEC) != 0,
        .has_reaped = !text_equal(fields.items[FAULTS_OF_CHILDREN], "0"),
        .user_seconds = strtod(fields.items[USER], NULL) / ticks,
        .system_seconds = strtod(fields.items[SYSTEM], NULL) / ticks,
        .reaped_seconds =
            (strtod(fields.items[REAPED_USER], NULL) + strtod(fields.items[REAPED_SYSTEM], NULL)) /
            ticks,
        .resident_bytes = strtod(fields.items[RESIDENT], NULL) * getpagesize(),
        .wait_status =
            fields.count > WAIT_STATUS ? (int)strtol(fields.items[WAIT_STATUS], NULL, 10) : -1,
        .started = strtoull(fields.items[STARTED], NULL, 10),
    };
    snprintf(status->name, sizeof status->name, "%.*s", (int)(close - open - 1), open + 1);
    return true;
}

uint64_t process_start_time(pid_t pid)
{
    ProcessStatus status;
    return process_status(pid, 0, &status) ? status.started : UINT64_MAX;
}

bool process_is_running(pid_t pid, uint64_t started)
{
    ProcessStatus status;
    if (pid <= 0 || !process_status(pid, 0, &status) || (started && status.started != started))
        return false;
    /* A process whose first thread has ended shows as a zombie while the others run on. */
    return !strchr("ZX", status.state) || status.threads > 1;
}

static Pids as_pids(Arena *arena, Words words)
{
    Pids pids = {0};
    long number;
    FOR_EACH (word, words)
        if (parse_integer(*word, &number))
            *LIST_ADD(arena, &pids) = (pid_t)number;
    return pids;
}

Pids all_processes(Arena *arena)
{
    return as_pids(arena, directory_names(arena, "/proc"));
}

Pids process_threads(Arena *arena, pid_t pid)
{
    return as_pids(arena, directory_names(arena, process_path(arena, pid, 0, "task")));
}

static Pids children_by_search(Arena *arena, pid_t parent)
{
    Pids all = all_processes(arena), children = {0};
    ProcessStatus status;
    FOR_EACH (pid, all)
        if (process_status(*pid, 0, &status) && status.parent == parent)
            *LIST_ADD(arena, &children) = *pid;
    return children;
}

Pids process_children(Arena *arena, pid_t parent)
{
    if (!path_exists("/proc/thread-self/children")) /* Not every kernel is built with this file. */
        return children_by_search(arena, parent);
    Pids threads = process_threads(arena, parent);
    Words children = {0};
    FOR_EACH (thread, threads)
        words_extend(arena, &children,
                     text_split(arena, process_file(arena, parent, *thread, "children"), " \n"));
    return as_pids(arena, children);
}

Pids process_descendants(Arena *arena, pid_t pid)
{
    Pids tree = {0};
    for (size_t next = 0; pid > 0; pid = next < tree.count ? tree.items[next++] : 0) {
        FOR_EACH (child, process_children(arena, pid))
            if (process_is_running(*child, 0))
                *LIST_ADD(arena, &tree) = *child;
    }
    return tree;
}

Pids process_family(Arena *arena, pid_t pid)
{
    Pids family = {0};
    if (pid)
        *LIST_ADD(arena, &family) = pid;
    LIST_EXTEND(arena, &family, process_descendants(arena, pid));
    return family;
}

bool pids_contain(Pids pids, pid_t pid)
{
    FOR_EACH (candidate, pids)
        if (*candidate == pid)
            return true;
    return false;
}
