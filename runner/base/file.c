#include "base/file.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void close_descriptor(int *descriptor)
{
    int number = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    errno = number;
}

FileStamp file_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (FileStamp){0};
    return (FileStamp){status.st_ino, status.st_size,
                       status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec};
}

bool same_stamp(FileStamp a, FileStamp b)
{
    return a.inode == b.inode && a.size == b.size && a.modified_ns == b.modified_ns;
}

int open_regular(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode)) {
        close_descriptor(&descriptor);
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    }
    return descriptor;
}

Buffer file_part(Arena *arena, const char *path, off_t offset, size_t limit)
{
    Buffer part = {0};
    buffer_add(arena, &part, "", 0);
    AUTO_CLOSE int descriptor = open_regular(path);
    if (descriptor < 0 || (offset && lseek(descriptor, offset, SEEK_SET) < 0))
        return part;
    char chunk[16384];
    while (part.count < limit) {
        size_t room = limit - part.count;
        ssize_t length = read(descriptor, chunk, room < sizeof chunk ? room : sizeof chunk);
        if (length <= 0)
            break;
        buffer_add(arena, &part, chunk, (size_t)length);
    }
    return part;
}

const char *file_head(Arena *arena, const char *path, size_t limit)
{
    return file_part(arena, path, 0, limit).items;
}

const char *file_last_line(Arena *arena, const char *path)
{
    enum { TAIL_BYTES = 400 };
    int64_t size = file_stamp(path).size;
    Buffer tail = file_part(arena, path, size > TAIL_BYTES ? size - TAIL_BYTES : 0, TAIL_BYTES);
    Words lines = text_split(arena, text_trim(arena, tail.items), "\r\n");
    return lines.count ? text_trim(arena, lines.items[lines.count - 1]) : "";
}

bool write_all(int descriptor, const void *bytes, size_t length)
{
    for (const char *at = bytes; length;) {
        ssize_t written = write(descriptor, at, length);
        if (written < 0)
            return false;
        at += written;
        length -= (size_t)written;
    }
    return true;
}

bool file_write(const char *path, const char *text, mode_t mode, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *partial =
        text_format(&scratch, "%s/.partial-%d", path_directory(&scratch, path), getpid());
    unlink(partial);
    AUTO_CLOSE int descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor >= 0 && write_all(descriptor, text, strlen(text)) && rename(partial, path) == 0)
        return true;
    error_set_errno(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path);
    unlink(partial);
    return false;
}

bool make_directories(const char *path, mode_t mode, Error *error)
{
    if (is_directory(path))
        return true;
    if (strlen(path) >= PATH_MAX) /* and each level would take a level of the stack */
        return FAIL(error, CAUSE_BAD_INPUT,
                    "cannot create directory %.200s...: the path is too long", path);
    if (!make_parent_directories(path, mode, error))
        return false;
    if (mkdir(path, mode) != 0 && !(errno == EEXIST && is_directory(path)))
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot create directory %s", path);
    /* The client sets its own mode whatever the umask; 0777 asks for the ordinary one. */
    if (mode != 0777)
        chmod(path, mode);
    return true;
}

bool make_parent_directories(const char *path, mode_t mode, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *parent = path_directory(&scratch, path);
    return text_equal(parent, path) || make_directories(parent, mode, error);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void remove_tree_at(const char **path)
{
    if (*path)
        remove_tree(*path);
}

bool make_temporary_directory(Arena *arena, const char *parent, const char **path, Error *error)
{
    const char *usual = is_empty(getenv("TMPDIR")) ? "/tmp" : getenv("TMPDIR");
    char *pattern = text_format(arena, "%s/.boinc-replay-XXXXXX", parent ? parent : usual);
    if (!mkdtemp(pattern))
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot create a folder in %s",
                          parent ? parent : usual);
    *path = pattern;
    return true;
}

bool sync_tree(const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    Words names = tree_names(&scratch, path);
    FOR_EACH (name, names)
        if (!sync_tree(path_join(&scratch, path, *name), error))
            return false;
    AUTO_CLOSE int descriptor = open_regular(path);
    return descriptor < 0 || fsync(descriptor) == 0 || errno == EINVAL ||
           FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path);
}
