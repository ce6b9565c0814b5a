#include "compare/confine.h"

#include "base/file.h"
#include "base/path.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* /usr and /opt are not listed whole, because people keep BOINC's directory and even their homes
 * there. */
#define SYSTEM_FOLDERS                                                                             \
    "/bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 "             \
    "/usr/libexec /usr/share /usr/local/bin /usr/local/sbin /usr/local/lib /usr/local/lib64 "      \
    "/usr/local/libexec /usr/local/share /nix/store"

/* Interpreters and runtime libraries read these as they start. */
#define START_UP_FILES                                                                             \
    "/etc/ld.so.conf.d /etc/python* /etc/perl /etc/java* /etc/ssl/openssl.cnf /dev/zero "          \
    "/dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/self /sys/devices/system/cpu"

/* The headers of older systems lack what later versions of Landlock added. */
enum {
    ACCESS_OF_VERSION_1 = (1 << 13) - 1,
    ACCESS_REFER = 1 << 13,    /* Version 2 added this. */
    ACCESS_TRUNCATE = 1 << 14, /* Version 3 added this. */
    SCOPE_SIGNAL = 1 << 1,     /* Version 6 added this. */
    READ_FILE = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE,
    READ = READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
};

typedef struct {
    uint64_t handled_access_fs, handled_access_net, scoped;
} RulesetAttributes;

bool is_system_file(const char *path)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (folder, text_split(&scratch, SYSTEM_FOLDERS, " "))
        if (path_is_below(path, *folder))
            return true;
    return false;
}

/* Errors are ignored, because a missing rule only gives the validator fewer rights. */
static void allow(int ruleset, const char *path, uint64_t access)
{
    AUTO_CLOSE int descriptor = open(path, O_PATH | O_CLOEXEC);
    if (!is_directory(path))
        access &= READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE;
    struct landlock_path_beneath_attr rule = {.allowed_access = access, .parent_fd = descriptor};
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

static void allow_system_files(int ruleset)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (pattern, text_split(&scratch, SYSTEM_FOLDERS " " START_UP_FILES, " ")) {
        FOR_EACH (path, paths_matching(&scratch, *pattern))
            allow(ruleset, *path, READ);
    }
    /* From the rest of /etc it may read only the files at the top that anyone may read. */
    Words in_etc = paths_matching(&scratch, "/etc/*");
    struct stat status;
    FOR_EACH (path, in_etc)
        if (lstat(*path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IROTH)
            allow(ruleset, *path, READ_FILE);
}

static bool restrict_files(const Confinement *confinement, long version, Error *error)
{
    uint64_t all = ACCESS_OF_VERSION_1 | (version >= 2 ? ACCESS_REFER : 0) |
                   (version >= 3 ? ACCESS_TRUNCATE : 0);
    RulesetAttributes attributes = {all, 0, version >= 6 ? SCOPE_SIGNAL : 0};
    AUTO_CLOSE int ruleset =
        (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    if (ruleset < 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "Landlock cannot be set up");
    allow_system_files(ruleset);
    FOR_EACH (path, confinement->readable)
        allow(ruleset, *path, READ_FILE);
    allow(ruleset, "/dev/null", all);
    allow(ruleset, confinement->folder, all);
    return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0 ||
           FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "Landlock cannot be applied");
}

/* Root keeps only the capability to read files whatever their permissions, which is safe because
 * Landlock decides what it opens. With no_new_privs set, running a program does not bring the other
 * capabilities back. */
static bool drop_privileges(Error *error)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[2] = {0}, kept[2] = {0};
    bool known = syscall(SYS_capget, &header, held) == 0;
    kept[0].effective = kept[0].permitted = held[0].permitted & 1U << CAP_DAC_READ_SEARCH;
    return (known && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            syscall(SYS_capset, &header, kept) == 0) ||
           FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "privileges cannot be dropped");
}

bool confine(const Confinement *confinement, Error *error)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version < 1)
        return FAIL(error, CAUSE_SYSTEM_ERROR,
                    "this kernel does not offer Landlock, which Linux has had since 5.13");
    if (chdir(confinement->folder) != 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot enter %s", confinement->folder);
    return drop_privileges(error) && restrict_files(confinement, version, error) &&
           filter_system_calls(version >= 6, error);
}
