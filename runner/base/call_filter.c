#include "base/call_filter.h"

#include "base/file.h"

#include <sys/mman.h>
#include <unistd.h>

bool call_filter_export(Arena *arena, scmp_filter_ctx filter, struct sock_fprog *program)
{
    AUTO_CLOSE int file = memfd_create("filter", MFD_CLOEXEC);
    off_t size = file >= 0 && seccomp_export_bpf(filter, file) == 0 ? lseek(file, 0, SEEK_END) : 0;
    if (size <= 0)
        return false;
    program->len = (unsigned short)((size_t)size / sizeof *program->filter);
    program->filter = arena_alloc(arena, (size_t)size);
    return pread(file, program->filter, (size_t)size, 0) == size;
}
