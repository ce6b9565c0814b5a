#include "base/mapped.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

MappedFile file_map(const char *path)
{
    AUTO_CLOSE int descriptor = open_regular(path);
    size_t size = (size_t)file_stamp(path).size;
    const char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED && errno == ENOMEM)
        out_of_memory();
    return bytes == MAP_FAILED ? (MappedFile){0} : (MappedFile){bytes, size};
}

void file_unmap(MappedFile *file)
{
    if (file->bytes)
        munmap((void *)file->bytes, file->size);
}

bool mapped_holds_any(MappedFile file, const char *texts)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (text, text_split(&scratch, texts, "|"))
        if (file.bytes && memmem(file.bytes, file.size, *text, strlen(*text)))
            return true;
    return false;
}
