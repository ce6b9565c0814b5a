#include "base/ownership.h"

#include "base/file.h"
#include "base/path.h"
#include "base/write.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MARK_START "{\"format\": 1, \"made_by\": \"boinc-replay\", \"kind\": \""

static const char *mark_text(Arena *arena, const DirectoryKind *kind)
{
    return text_format(arena, MARK_START "%s\"}\n", kind->name);
}

static const char *read_mark(Arena *arena, const char *path)
{
    const char *mark = path_join(arena, path, MARK_FILE);
    return is_symbolic_link(path) || is_symbolic_link(mark) ? "" : file_head(arena, mark, 256);
}

bool directory_has_mark(const char *path, const DirectoryKind *kind)
{
    SCOPED_ARENA(scratch);
    return text_equal(read_mark(&scratch, path), mark_text(&scratch, kind));
}

bool directory_is_marked(const char *path)
{
    SCOPED_ARENA(scratch);
    return starts_with(read_mark(&scratch, path), MARK_START);
}

static bool refuse(const char *path, const DirectoryKind *kind, Error *error)
{
    SCOPED_ARENA(scratch);
    return FAIL(
        error, CAUSE_USAGE, "--out %s is refused: it must be a new or empty directory%s", path,
        kind->resumable ? text_format(&scratch, ", or that of an earlier %s", kind->name) : "");
}

/* A file system without locks is not an error. There, only the exclusive creation of the mark keeps
 * two processes apart. */
static bool take_lock(int mark, const char *path, const DirectoryKind *kind, Error *error)
{
    struct flock whole = {.l_type = F_WRLCK};
    return fcntl(mark, F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES) ||
           FAIL(error, CAUSE_STILL_RUNNING, "another %s is running in %s", kind->name, path);
}

/* The lock is taken before the text is written, because another process tries for the lock as soon
 * as it can read the text. */
static bool make_mark(const char *path, const DirectoryKind *kind, int *lock, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *mark = path_join(&scratch, path, MARK_FILE), *text = mark_text(&scratch, kind);
    *lock = file_create(mark, 0666, error);
    if (*lock < 0)
        return errno == EEXIST && refuse(path, kind, error);
    if (take_lock(*lock, path, kind, error) &&
        (write_all(*lock, text, strlen(text)) ||
         FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", mark)))
        return true;
    remove_file(mark);
    return false;
}

/* A folder still counts as empty if it holds only what a file manager or git has left there. */
static bool is_empty_directory(const char *path)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (name, directory_names(&scratch, path))
        if (!matches_any(".DS_Store|.directory|Thumbs.db|desktop.ini|.gitkeep|.gitignore", *name))
            return false;
    return is_directory(path) && access(path, R_OK) == 0;
}

bool directory_claim(const char *path, const DirectoryKind *kind, int *lock, Error *error)
{
    SCOPED_ARENA(scratch);
    if (kind->resumable && directory_has_mark(path, kind)) {
        *lock = file_open(path_join(&scratch, path, MARK_FILE), O_WRONLY, 0, error);
        return *lock >= 0 && take_lock(*lock, path, kind, error);
    }
    if (is_empty_directory(path) || (kind->is_of_first_release && kind->is_of_first_release(path)))
        return make_mark(path, kind, lock, error);
    return refuse(path, kind, error);
}
