#include "probe/app_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

static bool copy_through_pipe(char *target, const char *source, size_t size)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    size_t done = 0;
    while (done < size) {
        ssize_t count = write(ends[1], source + done, size - done);
        if (count <= 0 || read(ends[0], target + done, (size_t)count) != count)
            break;
        done += (size_t)count;
    }
    close(ends[0]);
    close(ends[1]);
    return done == size;
}

/* process_vm_readv is quicker, but a sandbox may forbid it, and it cannot read the memory that a
 * GPU's driver maps. */
bool copy_from_app(void *target, const void *source, size_t size)
{
    int saved_errno = errno;
    struct iovec to = {target, size}, from = {(void *)source, size};
    bool is_copied = process_vm_readv(getpid(), &to, 1, &from, 1, 0) == (ssize_t)size ||
                     copy_through_pipe(target, source, size);
    errno = saved_errno;
    return is_copied;
}
