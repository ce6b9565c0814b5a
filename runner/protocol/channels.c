#include "protocol/channels.h"

#include "base/file.h"
#include "base/write.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

enum { SHARED_BYTES = 8 * CHANNEL_BYTES };

bool channels_open_file(Channels *channels, const char *path, Error *error)
{
    static const char zeros[SHARED_BYTES];
    *channels = NO_CHANNELS;
    remove_file(path);
    channels->descriptor = file_open(path, O_RDWR | O_CREAT | O_EXCL, 0666, error);
    return channels->descriptor >= 0 &&
           (write_all(channels->descriptor, zeros, sizeof zeros) ||
            FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path));
}

bool channels_open_segment(Channels *channels, Error *error)
{
    *channels = NO_CHANNELS;
    channels->key = 0x42000000 + getpid();
    while ((channels->segment_id =
                shmget(channels->key, SHARED_BYTES, IPC_CREAT | IPC_EXCL | 0600)) < 0) {
        if (errno != EEXIST)
            return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot create System V shared memory");
        channels->key++;
    }
    void *segment = shmat(channels->segment_id, NULL, 0);
    if ((intptr_t)segment != -1) {
        channels->segment = segment;
        return true;
    }
    error_set_errno(error, CAUSE_SYSTEM_ERROR, "cannot attach System V shared memory");
    shmctl(channels->segment_id, IPC_RMID, NULL);
    return false;
}

void channels_close(Channels *channels)
{
    close_descriptor(&channels->descriptor);
    if (channels->segment) {
        shmctl(channels->segment_id, IPC_RMID, NULL);
        shmdt((const void *)channels->segment);
    }
    *channels = NO_CHANNELS;
}

/* We read and write the file instead of mapping it, because an app that truncated a mapped file
 * would crash us with SIGBUS. */
static bool get(const Channels *channels, size_t offset, char *bytes, size_t length)
{
    if (!channels->segment)
        return pread(channels->descriptor, bytes, length, (off_t)offset) == (ssize_t)length;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    for (size_t i = 0; i < length; i++)
        bytes[i] = channels->segment[offset + i];
    return true;
}

static bool put(const Channels *channels, size_t offset, const char *bytes, size_t length)
{
    if (!channels->segment)
        return pwrite(channels->descriptor, bytes, length, (off_t)offset) == (ssize_t)length;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    for (size_t i = 0; i < length; i++)
        channels->segment[offset + i] = bytes[i];
    return true;
}

/* A mailbox that cannot be read counts as full, so that it never looks as if the app emptied it. */
bool channel_is_full(const Channels *channels, Channel channel)
{
    char flag;
    return !get(channels, (size_t)channel * CHANNEL_BYTES, &flag, 1) || flag;
}

bool channel_send(const Channels *channels, Channel channel, const char *text)
{
    size_t start = (size_t)channel * CHANNEL_BYTES;
    return !channel_is_full(channels, channel) &&
           put(channels, start + 1, text, strlen(text) + 1) && put(channels, start, "\1", 1);
}

const char *channel_receive(Arena *arena, const Channels *channels, Channel channel)
{
    size_t start = (size_t)channel * CHANNEL_BYTES;
    char *text = arena_alloc(arena, CHANNEL_BYTES);
    bool received = channel_is_full(channels, channel) &&
                    get(channels, start + 1, text, CHANNEL_BYTES - 1) &&
                    put(channels, start, "", 1);
    return received ? text : NULL;
}
