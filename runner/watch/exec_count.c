#include "watch/exec_count.h"

#include "base/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/fanotify.h>
#include <unistd.h>

/* Only root may leave out FAN_REPORT_FID. */
ExecCount exec_count_begin(const char *program)
{
    if (!program)
        return (ExecCount){-1};
    ExecCount count = {
        fanotify_init(FAN_CLASS_NOTIF | FAN_REPORT_FID | FAN_NONBLOCK | FAN_CLOEXEC, O_RDONLY)};
    if (fanotify_mark(count.descriptor, FAN_MARK_ADD, FAN_OPEN_EXEC, AT_FDCWD, program) != 0)
        exec_count_end(&count);
    return count;
}

/* Events have lengths that leave the next one unaligned, so each is copied out. */
unsigned exec_count_take(const ExecCount *count)
{
    unsigned executions = 0;
    char events[4096];
    struct fanotify_event_metadata event;
    for (ssize_t size;
         count->descriptor >= 0 && (size = read(count->descriptor, events, sizeof events)) > 0;)
        for (size_t at = 0; at + sizeof event <= (size_t)size; at += event.event_len) {
            memcpy(&event, events + at, sizeof event);
            executions++;
        }
    return executions;
}

void exec_count_end(ExecCount *count)
{
    close_descriptor(&count->descriptor);
}
