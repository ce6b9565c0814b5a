#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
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
    Buffer tail = file_part(arena, path, file_tail_offset(path, TAIL_BYTES), TAIL_BYTES);
    Words lines = text_split(arena, text_trim(arena, tail.items), "\r\n");
    return lines.count ? text_trim(arena, lines.items[lines.count - 1]) : "";
}

off_t file_tail_offset(const char *path, off_t bytes)
{
    off_t size = file_stamp(path).size;
    return size > bytes ? size - bytes : 0;
}

bool file_is_locked(const char *path)
{
    AUTO_CLOSE int descriptor = open_regular(path);
    struct flock holder = {.l_type = F_WRLCK};
    return descriptor >= 0 && fcntl(descriptor, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
}
