#include "base/write.h"

#include "base/file.h"
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FOLDER_FLAGS = O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

static bool is_link_in(int folder, const char *name)
{
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode);
}

/* Opens a folder within `parent`. If `mode` is not 0, a missing folder is made. A symbolic link
 * fails with ELOOP. */
static int open_subfolder(int parent, const char *name, mode_t mode)
{
    int folder = openat(parent, name, O_PATH | FOLDER_FLAGS);
    if (folder < 0 && errno == ENOTDIR && is_link_in(parent, name))
        errno = ELOOP;
    if (folder >= 0 || errno != ENOENT || !mode)
        return folder;
    bool made = mkdirat(parent, name, mode) == 0;
    if (!made && errno != EEXIST) /* Another run may have made it just now. */
        return -1;
    folder = openat(parent, name, (made ? O_RDONLY : O_PATH) | FOLDER_FLAGS);
    if (made && mode != 0777)
        fchmod(folder, mode);
    return folder;
}

static int open_folder(const char *path, mode_t mode)
{
    SCOPED_ARENA(scratch);
    /* A file at such a path could not be opened by its name later. */
    if (strlen(path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    int folder = open_subfolder(AT_FDCWD, *path == '/' ? "/" : ".", 0);
    Words names = text_split(&scratch, path, "/");
    for (size_t i = 0; i < names.count && folder >= 0; i++) {
        AUTO_CLOSE int parent = folder;
        folder = open_subfolder(parent, names.items[i], mode);
    }
    return folder;
}

static int open_parent(const char *path)
{
    SCOPED_ARENA(scratch);
    return open_folder(path_directory(&scratch, path), 0);
}

/* Sets the error and returns false. It leaves errno as it was. */
static bool failed_to(const char *operation, const char *path, Error *error)
{
    if (errno == ENAMETOOLONG)
        error_set(error, CAUSE_BAD_INPUT, "cannot %s %.200s...: the path is too long", operation,
                  path);
    else if (errno == ELOOP)
        error_set(error, CAUSE_BAD_INPUT,
                  "cannot %s %s: a symbolic link is in the way, and nothing is written through one",
                  operation, path);
    else
        error_set_errno(error, CAUSE_SYSTEM_ERROR, "cannot %s %s", operation, path);
    return false;
}

/* O_NONBLOCK keeps the open from blocking for ever if the name turns out to be a FIFO. */
static int open_in(int folder, const char *name, int flags, mode_t mode)
{
    if (folder < 0)
        return -1;
    int descriptor = openat(folder, name, flags | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK, mode);
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode)) {
        close_descriptor(&descriptor);
        errno = EINVAL;
    }
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, flags);
    return descriptor;
}

int file_open(const char *path, int flags, mode_t mode, Error *error)
{
    AUTO_CLOSE int folder = open_parent(path);
    int descriptor = open_in(folder, path_name(path), flags, mode);
    if (descriptor < 0)
        failed_to(flags & O_EXCL ? "create" : "write", path, error);
    return descriptor;
}

int file_create(const char *path, mode_t mode, Error *error)
{
    return file_open(path, O_WRONLY | O_CREAT | O_EXCL, mode, error);
}

static FILE *stream_for_writing(int descriptor)
{
    FILE *stream = fdopen(descriptor, "w");
    if (!stream)
        out_of_memory();
    return stream;
}

FILE *file_create_stream(const char *path, mode_t mode, Error *error)
{
    int descriptor = file_create(path, mode, error);
    return descriptor < 0 ? NULL : stream_for_writing(descriptor);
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

bool output_replace(Arena *arena, const char *path, mode_t mode, Output *output, Error *error)
{
    const char *partial = unique_name(arena);
    int folder = open_parent(path);
    int descriptor = open_in(folder, partial, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (descriptor < 0) {
        close_descriptor(&folder);
        return failed_to("write", path, error);
    }
    *output = (Output){stream_for_writing(descriptor), path, partial, folder};
    return true;
}

bool output_commit(Output *output, Error *error)
{
    bool written = !ferror(output->file);
    written &= fclose(output->file) == 0;
    output->file = NULL;
    if (!written || (output->partial && renameat(output->folder, output->partial, output->folder,
                                                 path_name(output->path)) != 0))
        return failed_to("write", output->path, error);
    if (output->partial)
        close_descriptor(&output->folder);
    output->partial = NULL;
    return true;
}

void output_abandon(Output *output)
{
    if (output->file)
        fclose(output->file);
    if (output->partial) {
        unlinkat(output->folder, output->partial, 0);
        close_descriptor(&output->folder);
    }
}

bool file_write(const char *path, const char *text, mode_t mode, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_OUTPUT(output);
    if (!output_replace(&scratch, path, mode, &output, error))
        return false;
    fputs(text, output.file);
    return output_commit(&output, error);
}

void file_set_time(const char *path, struct timespec time)
{
    AUTO_CLOSE int folder = open_parent(path);
    utimensat(folder, path_name(path), (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW);
}

bool make_new_directory(const char *path, mode_t mode, Error *error)
{
    AUTO_CLOSE int folder = open_parent(path);
    return (folder >= 0 && mkdirat(folder, path_name(path), mode) == 0) ||
           failed_to("create directory", path, error);
}

bool make_directories(const char *path, mode_t mode, Error *error)
{
    AUTO_CLOSE int folder = open_folder(path, mode);
    return folder >= 0 || failed_to("create directory", path, error);
}

bool make_parent_directories(const char *path, mode_t mode, Error *error)
{
    SCOPED_ARENA(scratch);
    return make_directories(path_directory(&scratch, path), mode, error);
}

bool make_symbolic_link(const char *target, const char *path, Error *error)
{
    AUTO_CLOSE int folder = open_parent(path);
    return (folder >= 0 && symlinkat(target, folder, path_name(path)) == 0) ||
           failed_to("create the link", path, error);
}

bool make_hard_link(const char *from, const char *to)
{
    AUTO_CLOSE int source = open_parent(from);
    AUTO_CLOSE int target = open_parent(to);
    return !is_link_in(source, path_name(from)) &&
           linkat(source, path_name(from), target, path_name(to), 0) == 0;
}

bool move_path(const char *from, const char *to, Move how, Error *error)
{
    static const unsigned flags[] = {
        [MOVE_TO_NEW_NAME] = RENAME_NOREPLACE, [MOVE_EXCHANGING] = RENAME_EXCHANGE};
    AUTO_CLOSE int source = open_parent(from);
    AUTO_CLOSE int target = source < 0 ? -1 : open_parent(to);
    if (target < 0)
        return failed_to("write", to, error);
    int status = renameat2(source, path_name(from), target, path_name(to), flags[how]);
    /* NFS refuses all flags with EINVAL. By then the kernel has already checked that the new name
     * is free, so a plain rename will do. */
    if (status != 0 && errno == EINVAL && how == MOVE_TO_NEW_NAME)
        status = renameat(source, path_name(from), target, path_name(to));
    return status == 0 || failed_to("write", to, error);
}

void remove_file(const char *path)
{
    AUTO_CLOSE int folder = open_parent(path);
    unlinkat(folder, path_name(path), 0);
}

bool remove_empty_directory(const char *path)
{
    AUTO_CLOSE int folder = open_parent(path);
    return unlinkat(folder, path_name(path), AT_REMOVEDIR) == 0;
}

/* What is mounted below a folder of ours is not ours to remove, even if it is a bind mount of the
 * same file system. */
static bool is_mount_point(int parent, int folder)
{
    struct statx inner, outer;
    return statx(folder, "", AT_EMPTY_PATH, 0, &inner) != 0 ||
           statx(parent, "", AT_EMPTY_PATH, 0, &outer) != 0 ||
           inner.stx_attributes & STATX_ATTR_MOUNT_ROOT ||
           inner.stx_dev_major != outer.stx_dev_major || inner.stx_dev_minor != outer.stx_dev_minor;
}

static void remove_from(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return;
    int folder = openat(parent, name, O_RDONLY | FOLDER_FLAGS);
    DIR *entries = folder < 0 || is_mount_point(parent, folder) ? NULL : fdopendir(folder);
    if (entries) {
        fchmod(folder, 0700); /* The app may have made the folder read-only. */
        for (const struct dirent *entry; (entry = readdir(entries));)
            if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
                remove_from(folder, entry->d_name);
        closedir(entries);
    } else {
        close_descriptor(&folder);
    }
    unlinkat(parent, name, AT_REMOVEDIR);
}

void remove_tree(const char *path)
{
    AUTO_CLOSE int parent = open_parent(path);
    if (parent >= 0 && path_stays_inside(path_name(path)))
        remove_from(parent, path_name(path));
}

bool sync_tree(const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (name, tree_names(&scratch, path))
        if (!sync_tree(path_join(&scratch, path, *name), error))
            return false;
    AUTO_CLOSE int descriptor = open_regular(path);
    return descriptor < 0 || fsync(descriptor) == 0 || errno == EINVAL ||
           failed_to("write", path, error);
}
