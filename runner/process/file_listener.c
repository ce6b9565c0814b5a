#include "process/file_listener.h"

#include "base/child.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* This flag of Linux 5.19 keeps a signal from breaking into a call that we have received. */
enum { WAIT_KILLABLE = 1 << 5 };

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} DescriptorMessage;

int file_listener_open(const struct sock_fprog *filter)
{
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return -1;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE, filter);
    if (listener < 0 && errno == EINVAL)
        listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, filter);
    return (int)listener;
}

/* Before Linux 5.5 a call cannot be let through, and the flag for that is refused before the
 * notice is looked up. The result goes out by a call that the filter does not pick. */
static void try_filter(const void *filter)
{
    int listener = file_listener_open(filter);
    bool works = listener >= 0 && !file_listener_continue(listener, 0) && errno == ENOENT;
    int problem = works ? 0 : errno;
    send(STDOUT_FILENO, &problem, sizeof problem, MSG_NOSIGNAL);
}

bool file_listener_check(const struct sock_fprog *filter, Error *error)
{
    SCOPED_ARENA(scratch);
    Child child = child_start(try_filter, filter);
    Buffer answer = child_finish(&scratch, &child, 60);
    int problem = EPERM;
    if (answer.count == sizeof problem)
        memcpy(&problem, answer.items, sizeof problem);
    return !problem || FAIL(error, CAUSE_SYSTEM_ERROR,
                            "seccomp's notifications, which need Linux 5.5, do not work here: %s",
                            strerror(problem));
}

static struct msghdr message_of(struct iovec *data, DescriptorMessage *control)
{
    return (struct msghdr){.msg_iov = data,
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof *control};
}

bool file_listener_send(int socket, int listener)
{
    struct iovec data = {&(char){0}, 1};
    DescriptorMessage control = {.bytes = {0}};
    control.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof listener), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &listener, sizeof listener);
    struct msghdr message = message_of(&data, &control);
    return sendmsg(socket, &message, MSG_NOSIGNAL) == 1;
}

int file_listener_accept(int socket)
{
    struct iovec data = {&(char){0}, 1};
    DescriptorMessage control = {.bytes = {0}};
    struct msghdr message = message_of(&data, &control);
    int listener = -1;
    if (recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) == 1 && CMSG_FIRSTHDR(&message))
        memcpy(&listener, CMSG_DATA(&control.header), sizeof listener);
    return listener;
}

bool file_listener_receive(int listener, struct seccomp_notif *notice)
{
    *notice = (struct seccomp_notif){0};
    return ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, notice) == 0;
}

bool file_listener_continue(int listener, uint64_t id)
{
    struct seccomp_notif_resp response = {.id = id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    return ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response) == 0;
}
