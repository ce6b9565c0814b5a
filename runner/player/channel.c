#include "player/channel.h"

#include "base/file.h"
#include "base/write.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

Bytes bytes_of_text(const char *text)
{
    return (Bytes){(const unsigned char *)text, text ? strlen(text) : 0};
}

bool message_send(int descriptor, MessageType type, uint64_t number, Bytes first, Bytes second)
{
    SCOPED_ARENA(scratch);
    MessageHeader header = {type, number, first.size + second.size};
    Bytes parts[] = {BYTES_OF(header), first, second};
    unsigned char small[512];
    size_t size = sizeof header + header.size, filled = 0;
    unsigned char *whole = size <= sizeof small ? small : arena_alloc(&scratch, size);
    FOR_EACH_ROW (part, parts) {
        if (part->size)
            memcpy(whole + filled, part->start, part->size);
        filled += part->size;
    }
    return write_all(descriptor, whole, size);
}

bool body_take(Bytes *body, void *target, size_t size)
{
    if (body->size < size)
        return false;
    if (size) {
        memcpy(target, body->start, size);
        *body = (Bytes){body->start + size, body->size - size};
    }
    return true;
}

bool message_take(Bytes *received, MessageHeader *header, Bytes *body)
{
    Bytes rest = *received;
    if (!body_take(&rest, header, sizeof *header) || rest.size < header->size)
        return false;
    *body = (Bytes){rest.start, header->size};
    *received = (Bytes){rest.start + header->size, rest.size - header->size};
    return true;
}

enum { FILES_BYTES = SHARED_COUNT * sizeof(int) };

typedef struct {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(FILES_BYTES)];
    char byte;
    struct iovec data;
    struct msghdr message;
} FileMessage;

static void prepare(FileMessage *files)
{
    files->data = (struct iovec){&files->byte, 1};
    files->message = (struct msghdr){.msg_iov = &files->data,
                                     .msg_iovlen = 1,
                                     .msg_control = files->control,
                                     .msg_controllen = sizeof files->control};
}

bool files_send(int socket, const int files[SHARED_COUNT])
{
    FileMessage sent = {0};
    prepare(&sent);
    struct cmsghdr header = {
        .cmsg_len = CMSG_LEN(FILES_BYTES), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(sent.control, &header, sizeof header);
    memcpy(sent.control + CMSG_LEN(0), files, FILES_BYTES);
    return sendmsg(socket, &sent.message, MSG_NOSIGNAL) == 1;
}

bool files_receive(int socket, int files[SHARED_COUNT])
{
    FileMessage received = {0};
    prepare(&received);
    if (recvmsg(socket, &received.message, MSG_CMSG_CLOEXEC) != 1 ||
        received.message.msg_controllen < CMSG_LEN(FILES_BYTES))
        return false;
    memcpy(files, received.control + CMSG_LEN(0), FILES_BYTES);
    return true;
}

static void unmap(SharedView *view)
{
    if (view->start)
        munmap(view->start, view->size);
    view->start = NULL;
    view->size = 0;
}

bool view_reserve(SharedView *view, size_t size)
{
    if (size <= view->size)
        return true;
    struct stat status;
    if (size > INT64_MAX || fstat(view->descriptor, &status) != 0 ||
        ((size_t)status.st_size < size && ftruncate(view->descriptor, (off_t)size) != 0))
        return false;
    unmap(view);
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, view->descriptor, 0);
    if (start == MAP_FAILED)
        return false;
    view->start = start;
    view->size = size;
    return true;
}

void view_close(SharedView *view)
{
    unmap(view);
    close_descriptor(&view->descriptor);
}
