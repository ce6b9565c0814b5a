#include "service/namespaces.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/process_tree.h"
#include "base/write.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define READY "ready\n"

enum { PASSWD_DESCRIPTOR = 3 };
static const double build_seconds = 60;

/* The user namespace comes first, because it gives the right to enter the others. */
static const char *const kinds[NAMESPACE_KINDS] = {"ns/user", "ns/mnt", "ns/net", "ns/ipc"};

typedef struct {
    Words argv;
    const char *passwd;
} Bubblewrap;

static void execute_bubblewrap(const void *context)
{
    const Bubblewrap *bubblewrap = context;
    dup2(STDOUT_FILENO, STDERR_FILENO);
    const char *passwd = bubblewrap->passwd;
    if (passwd && (memfd_create("passwd", 0) != PASSWD_DESCRIPTOR ||
                   !write_all(PASSWD_DESCRIPTOR, passwd, strlen(passwd)) ||
                   lseek(PASSWD_DESCRIPTOR, 0, SEEK_SET) != 0))
        return;
    interrupts_release();
    execve(bubblewrap->argv.items[0], (char *const *)bubblewrap->argv.items, (char *[]){NULL});
}

/* The command in the sandbox is cat, so our word comes back once all is mounted. */
static bool await_echo(Arena *arena, const Child *child, Buffer *said, Error *error)
{
    send(child->socket, READY, strlen(READY), MSG_NOSIGNAL);
    for (double end = running_seconds() + build_seconds;
         running_seconds() < end && check_interrupt(error);) {
        char chunk[4096];
        if (poll(&(struct pollfd){child->socket, POLLIN, 0}, 1, 50) <= 0)
            continue;
        ssize_t length = read(child->socket, chunk, sizeof chunk);
        if (length <= 0)
            return false;
        buffer_add(arena, said, chunk, (size_t)length);
        if (ends_with(buffer_text(said), READY))
            return true;
    }
    return false;
}

static bool open_namespaces(Arena *arena, pid_t bubblewrap, Namespaces *namespaces, Error *error)
{
    Pids inside = process_children(arena, bubblewrap);
    if (inside.count != 1)
        return FAIL(error, CAUSE_CANNOT_START, "cannot find the process in bubblewrap's sandbox");
    for (size_t i = 0; i < NAMESPACE_KINDS; i++) {
        const char *path = process_path(arena, inside.items[0], 0, kinds[i]);
        if (!text_equal(kinds[i], "ns/mnt") &&
            same_file(path, process_path(arena, getpid(), 0, kinds[i])))
            continue;
        namespaces->descriptors[i] = open(path, O_RDONLY | O_CLOEXEC);
        if (namespaces->descriptors[i] < 0)
            return FAIL_ERRNO(error, CAUSE_CANNOT_START, "cannot open the sandbox's %s", path);
    }
    return true;
}

static bool explain_failure(Arena *arena, const Buffer *said, Error *error)
{
    const char *text = text_trim(arena, buffer_text(said));
    return check_interrupt(error) &&
           FAIL(error, CAUSE_CANNOT_START, "bubblewrap cannot make the service's sandbox: %s%s",
                *text ? text : "it gave no reason",
                matches_any("*namespace*|*uid map*|*make / slave*", text)
                    ? " (the host must let your account make user namespaces)"
                    : "");
}

bool namespaces_build(Words options, const char *passwd, Namespaces *namespaces, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *program = path_of_command(&scratch, BUBBLEWRAP);
    if (!program)
        return FAIL(error, CAUSE_CANNOT_START,
                    "--service needs the program " BUBBLEWRAP "; install the package bubblewrap");
    Words argv = WORDS(&scratch, program, "--unshare-user-try", "--die-with-parent");
    words_extend(&scratch, &argv, options);
    if (passwd)
        words_extend(&scratch, &argv,
                     WORDS(&scratch, "--perms", "0644", "--ro-bind-data",
                           text_format(&scratch, "%d", PASSWD_DESCRIPTOR), "/etc/passwd"));
    words_extend(&scratch, &argv, WORDS(&scratch, "--chdir", "/", "--", "cat"));
    Child child = child_start(execute_bubblewrap, &(Bubblewrap){argv, passwd});
    if (!child.pid)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot start %s", program);
    Buffer said = {0};
    bool is_built = await_echo(&scratch, &child, &said, error)
                        ? open_namespaces(&scratch, child.pid, namespaces, error)
                        : explain_failure(&scratch, &said, error);
    child_finish(&scratch, &child, is_built ? build_seconds : 1);
    return is_built;
}

/* Root would get the bounding set back at its next exec. */
static bool drop_capabilities(void)
{
    for (unsigned long number = 0; prctl(PR_CAPBSET_READ, number) >= 0; number++)
        if (prctl(PR_CAPBSET_DROP, number) != 0)
            return false;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return syscall(SYS_capset, &header, none) == 0;
}

bool namespaces_enter(const Namespaces *namespaces)
{
    FOR_EACH_ROW (descriptor, namespaces->descriptors)
        if (*descriptor >= 0 && setns(*descriptor, 0) != 0)
            return false;
    return drop_capabilities();
}

void namespaces_close(Namespaces *namespaces)
{
    FOR_EACH_ROW (descriptor, namespaces->descriptors)
        close_descriptor(descriptor);
}
