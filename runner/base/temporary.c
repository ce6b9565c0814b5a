#include "base/temporary.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/destination.h"
#include "base/path.h"
#include "base/write.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A cleaner is a process that waits for us to die, and then removes one folder. */
typedef struct Cleaner {
    struct Cleaner *next;
    Child child;
    char folder[];
} Cleaner;

static Cleaner *cleaners;

static void clean_up_after_parent(const void *folder)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_PDEATHSIG, 0);
    prctl(PR_SET_NAME, "replay-cleaner");
    char byte = 0;
    write_all(STDOUT_FILENO, &byte, 1);
    while (read(STDIN_FILENO, &byte, 1) > 0)
        continue;
    /* The parent's other children die with it, but one may still add a file during the removal. */
    for (int attempt = 0; attempt < 10 && path_exists(folder); attempt++) {
        remove_tree(folder);
        sleep_seconds(0.1);
    }
}

static bool has_cleaner(const char *folder)
{
    for (const Cleaner *cleaner = cleaners; cleaner; cleaner = cleaner->next)
        if (path_is_below(folder, cleaner->folder))
            return true;
    return false;
}

/* Waits until the cleaner reports that it would survive our death. The folder is made only after
 * that, so it cannot be left behind. */
static bool start_cleaner(const char *folder, Error *error)
{
    Cleaner *cleaner = malloc(sizeof *cleaner + strlen(folder) + 1);
    if (!cleaner)
        out_of_memory();
    *cleaner = (Cleaner){cleaners, child_start(clean_up_after_parent, folder)};
    memcpy(cleaner->folder, folder, strlen(folder) + 1);
    cleaners = cleaner;
    return (cleaner->child.pid && read(cleaner->child.socket, &(char){0}, 1) == 1) ||
           FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot start a process");
}

static void stop_cleaner(const char *folder)
{
    SCOPED_ARENA(scratch);
    Cleaner **link = &cleaners;
    while (*link && !text_equal((*link)->folder, folder))
        link = &(*link)->next;
    Cleaner *cleaner = *link;
    if (!cleaner)
        return;
    *link = cleaner->next;
    child_finish(&scratch, &cleaner->child, 2);
    free(cleaner);
}

static const char *system_temporary_directory(Arena *arena)
{
    const char *chosen = getenv("TMPDIR");
    bool usable = !is_empty(chosen) && !client_directory_around(arena, chosen);
    return path_real(arena, usable ? chosen : "/tmp");
}

bool make_temporary_directory(Arena *arena, const char *parent, const char **path, Error *error)
{
    parent = parent ? parent : system_temporary_directory(arena);
    const char *folder = path_absolute(arena, path_join(arena, parent, unique_name(arena)));
    if ((!has_cleaner(folder) && !start_cleaner(folder, error)) ||
        !make_new_directory(folder, 0700, error)) {
        stop_cleaner(folder);
        return false;
    }
    *path = folder;
    return true;
}

void remove_temporary_directory(const char **path)
{
    if (!*path)
        return;
    remove_tree(*path);
    stop_cleaner(*path);
    *path = NULL;
}
