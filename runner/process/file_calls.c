#include "process/file_calls.h"

#include "base/call_filter.h"
#include "base/file.h"

#include <fcntl.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Arguments count from 1, so 0 stands for none. Without `path`, `descriptor` is the file itself,
 * and otherwise the folder in which the path begins. */
typedef struct {
    int descriptor, path;
} FileArguments;

typedef struct CallShape {
    const char *name;
    OperationKind kind;
    FileArguments file, new_name;
    int flags;
} CallShape;

static const CallShape shapes[] = {
    {"write", OPERATION_WRITE, .file = {1, 0}},
    {"writev", OPERATION_WRITE, .file = {1, 0}},
    {"pwrite64", OPERATION_WRITE, .file = {1, 0}},
    {"pwritev", OPERATION_WRITE, .file = {1, 0}},
    {"pwritev2", OPERATION_WRITE, .file = {1, 0}},
    {"sendfile", OPERATION_WRITE, .file = {1, 0}},
    {"sendfile64", OPERATION_WRITE, .file = {1, 0}},
    {"splice", OPERATION_WRITE, .file = {3, 0}},
    {"copy_file_range", OPERATION_WRITE, .file = {3, 0}},
    {"open", OPERATION_OPEN, .file = {0, 1}, .flags = 2},
    {"openat", OPERATION_OPEN, .file = {1, 2}, .flags = 3},
    {"creat", OPERATION_CREATE, .file = {0, 1}},
    {"truncate", OPERATION_TRUNCATE, .file = {0, 1}},
    {"truncate64", OPERATION_TRUNCATE, .file = {0, 1}},
    {"ftruncate", OPERATION_TRUNCATE, .file = {1, 0}},
    {"ftruncate64", OPERATION_TRUNCATE, .file = {1, 0}},
    {"fallocate", OPERATION_TRUNCATE, .file = {1, 0}},
    {"rename", OPERATION_RENAME, .file = {0, 1}, .new_name = {0, 2}},
    {"renameat", OPERATION_RENAME, .file = {1, 2}, .new_name = {3, 4}},
    {"renameat2", OPERATION_RENAME, .file = {1, 2}, .new_name = {3, 4}},
    {"link", OPERATION_LINK, .file = {0, 1}, .new_name = {0, 2}},
    {"linkat", OPERATION_LINK, .file = {1, 2}, .new_name = {3, 4}},
    {"unlink", OPERATION_UNLINK, .file = {0, 1}},
    {"unlinkat", OPERATION_UNLINK, .file = {1, 2}},
};

static bool add_rules(scmp_filter_ctx filter, const CallShape *shape)
{
    static const unsigned writing[] = {O_WRONLY, O_RDWR};
    int call = seccomp_syscall_resolve_name(shape->name);
    if (!shape->flags)
        return seccomp_rule_add(filter, SCMP_ACT_NOTIFY, call, 0) == 0;
    FOR_EACH_ROW (mode, writing)
        if (seccomp_rule_add(
                filter, SCMP_ACT_NOTIFY, call, 1,
                SCMP_CMP((unsigned)shape->flags - 1, SCMP_CMP_MASKED_EQ, O_ACCMODE, *mode)) != 0)
            return false;
    return true;
}

/* Projects still send 32-bit programs to 64-bit hosts. */
static uint32_t older_architecture(uint32_t native)
{
    return native == SCMP_ARCH_X86_64    ? SCMP_ARCH_X86
           : native == SCMP_ARCH_AARCH64 ? SCMP_ARCH_ARM
                                         : native;
}

bool file_calls_prepare(Arena *arena, FileCalls *calls, Error *error)
{
    uint32_t architectures[] = {seccomp_arch_native(), older_architecture(seccomp_arch_native())};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    bool made = filter && seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW) == 0;
    if (made)
        seccomp_arch_add(filter, architectures[1]);
    *calls = (FileCalls){0};
    FOR_EACH_ROW (shape, shapes) {
        made = made && add_rules(filter, shape);
        FOR_EACH_ROW (architecture, architectures)
            *LIST_ADD(arena, &calls->calls) =
                (FileCall){*architecture,
                           seccomp_syscall_resolve_name_arch(*architecture, shape->name), shape};
    }
    made = made && call_filter_export(arena, filter, &calls->filter);
    seccomp_release(filter);
    return made || FAIL(error, CAUSE_SYSTEM_ERROR, "this system has no seccomp notifications");
}

static bool read_link(const char *link, char *path)
{
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    return path[0] == '/';
}

/* The text may end just before a page that is not mapped, so each page is read by itself. */
static bool read_text(pid_t thread, uint64_t address, char *text)
{
    enum { PAGE_BYTES = 4096 };
    for (size_t have = 0, more; have < PATH_MAX; have += more) {
        more = PAGE_BYTES - (address + have) % PAGE_BYTES;
        more = more < PATH_MAX - have ? more : PATH_MAX - have;
        struct iovec ours = {text + have, more}, theirs = {.iov_len = more};
        memcpy(&theirs.iov_base, &(uintptr_t){address + have}, sizeof theirs.iov_base);
        if (process_vm_readv(thread, &ours, 1, &theirs, 1, 0) != (ssize_t)more)
            return false;
        if (memchr(text + have, 0, more))
            return true;
    }
    return false;
}

/* realpath would allocate, so the kernel is asked for the name of what it opened. */
static bool resolve(const char *given, char *path)
{
    char link[64];
    AUTO_CLOSE int file = open(given, O_PATH | O_CLOEXEC);
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return file >= 0 && read_link(link, path);
}

static bool resolve_folder(char *given, char *path)
{
    char *slash = strrchr(given, '/');
    *slash = '\0';
    if (!resolve(given, path))
        return false;
    size_t length = strlen(path);
    return (size_t)snprintf(path + length, PATH_MAX - length, "/%s", slash + 1) < PATH_MAX - length;
}

static bool read_path(const struct seccomp_notif *notice, FileArguments file, bool follows_link,
                      char *path)
{
    char base[64], name[PATH_MAX], whole[PATH_MAX + sizeof base];
    int descriptor = file.descriptor ? (int)notice->data.args[file.descriptor - 1] : AT_FDCWD;
    if (descriptor == AT_FDCWD)
        snprintf(base, sizeof base, "/proc/%u/cwd", notice->pid);
    else
        snprintf(base, sizeof base, "/proc/%u/fd/%d", notice->pid, descriptor);
    if (!file.path)
        return read_link(base, path);
    if (!read_text((pid_t)notice->pid, notice->data.args[file.path - 1], name))
        return false;
    snprintf(whole, sizeof whole, "%s/%s", name[0] == '/' ? "" : base, name);
    return (follows_link && resolve(whole, path)) || resolve_folder(whole, path);
}

static OperationKind kind_of_open(uint64_t flags, const char *path)
{
    bool exists = access(path, F_OK) == 0;
    return (flags & O_TRUNC && exists) || (flags & O_CREAT && !exists) ? OPERATION_CREATE
                                                                       : OPERATION_OPEN;
}

static const CallShape *shape_of(const FileCalls *calls, const struct seccomp_data *data)
{
    FOR_EACH (call, calls->calls)
        if (call->architecture == data->arch && call->number == data->nr)
            return call->shape;
    return NULL;
}

bool file_calls_read(const FileCalls *calls, const struct seccomp_notif *notice,
                     CalledChange *change)
{
    struct stat status;
    const CallShape *shape = shape_of(calls, &notice->data);
    if (!shape)
        return false;
    bool is_on_name = shape->new_name.path || shape->kind == OPERATION_UNLINK;
    change->new_path[0] = '\0';
    if (!read_path(notice, shape->file, !is_on_name, change->path) ||
        (shape->new_name.path && !read_path(notice, shape->new_name, false, change->new_path)))
        return false;
    change->kind = shape->flags ? kind_of_open(notice->data.args[shape->flags - 1], change->path)
                                : shape->kind;
    /* A call on a name that is not there fails, and so changes nothing. */
    return !is_on_name || lstat(change->path, &status) == 0;
}
