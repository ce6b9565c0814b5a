#include "base/memory_file.h"

#include "base/file.h"
#include "base/write.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The image may name another user, so the file is open to all, and its folder must be private. The
 * space is taken now, since a full file system would later show as SIGBUS. */
static bool create_named(const char *path, size_t size, int *descriptor)
{
    *descriptor = file_open(path, O_RDWR | O_CREAT | O_EXCL, 0600, IGNORED_ERROR);
    return *descriptor >= 0 && fchmod(*descriptor, 0666) == 0 &&
           (errno = posix_fallocate(*descriptor, 0, (off_t)size)) == 0;
}

static bool create_unnamed(const char *label, size_t size, int *descriptor)
{
    *descriptor = memfd_create(label, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*descriptor < 0 || ftruncate(*descriptor, (off_t)size) != 0)
        return false;
    /* If the app could shrink the memory, our next read of it would crash with SIGBUS. */
    fcntl(*descriptor, F_ADD_SEALS, F_SEAL_SHRINK);
    return true;
}

void *memory_file_create(const char *label, const char *path, size_t size, int *descriptor)
{
    bool exists =
        path ? create_named(path, size, descriptor) : create_unnamed(label, size, descriptor);
    void *memory =
        exists ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *descriptor, 0) : MAP_FAILED;
    if (memory != MAP_FAILED)
        return memory;
    int number = errno;
    close_descriptor(descriptor);
    errno = number;
    return NULL;
}

const char *memory_file_path(Arena *arena, const char *path, int descriptor)
{
    return path ? path : text_format(arena, "/proc/%d/fd/%d", getpid(), descriptor);
}
