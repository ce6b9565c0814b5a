#include "doctor/account.h"

#include "base/path.h"
#include "base/process_tree.h"

#include <endian.h>
#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/xattr.h>

enum { MOST_GROUPS = 65536, MOST_ACL_ENTRIES = 512 };

/* No file belongs to this user. */
static const uid_t no_uid = (uid_t)-1;

static bool find_group(const char *name, gid_t *gid, Error *error)
{
    long number;
    bool is_number = parse_integer(name, &number);
    const struct group *group = is_number ? NULL : getgrnam(name);
    if (!is_number && !group)
        return FAIL(error, CAUSE_BAD_INPUT, "this host has no group named %s", name);
    *gid = group ? group->gr_gid : (gid_t)number;
    return true;
}

static void add_memberships(Arena *arena, Account *account, gid_t primary)
{
    SCOPED_ARENA(scratch);
    int count = MOST_GROUPS;
    gid_t *groups = arena_alloc(&scratch, MOST_GROUPS * sizeof *groups);
    for (int i = getgrouplist(account->name, primary, groups, &count); i > 0; i--)
        *LIST_ADD(arena, &account->groups) = groups[i - 1];
}

static bool add_user(Arena *arena, const Service *service, Account *account, Error *error)
{
    long number;
    const struct passwd *user =
        parse_integer(account->name, &number) ? getpwuid((uid_t)number) : getpwnam(account->name);
    account->is_dynamic = !user && service->dynamic_user.value;
    if (!user)
        return account->is_dynamic ||
               FAIL(error, CAUSE_BAD_INPUT, "this host has no account named %s", account->name);
    gid_t primary = user->pw_gid;
    account->uid = user->pw_uid;
    account->name = text_copy(arena, user->pw_name);
    if (!is_empty(service->group.text) && !find_group(service->group.text, &primary, error))
        return false;
    /* systemd does not look up the memberships of an account whose group is root's. */
    if (primary)
        add_memberships(arena, account, primary);
    else
        *LIST_ADD(arena, &account->groups) = 0;
    return true;
}

bool account_of_service(Arena *arena, const Service *service, Account *account, Error *error)
{
    const char *unit = service->unit.name;
    *account = (Account){.name = service->user.text, .uid = no_uid};
    if (is_empty(account->name))
        account->name =
            service->dynamic_user.value ? text_replace(arena, unit, ".service", "") : "0";
    if (!add_user(arena, service, account, error))
        return false;
    gid_t named;
    if (account->is_dynamic && !is_empty(service->group.text) &&
        find_group(service->group.text, &named, IGNORED_ERROR))
        *LIST_ADD(arena, &account->groups) = named;
    FOR_EACH (group, service->supplementary_groups)
        if (!find_group(group->text, LIST_ADD(arena, &account->groups), error))
            return false;
    account->overrides_permissions = account->uid == 0;
    return true;
}

static Words status_words(Arena *arena, const char *status, const char *key)
{
    const char *line = text_between(arena, status, text_format(arena, "\n%s:", key), "\n");
    return text_split(arena, line ? line : "", " \t");
}

bool account_of_process(Arena *arena, pid_t pid, Account *account)
{
    enum { FOR_FILES = 3 }; /* Of a process's four ids, this one decides about files. */
    const char *status = process_file(arena, pid, 0, "status");
    Words uids = status_words(arena, status, "Uid"), gids = status_words(arena, status, "Gid"),
          groups = status_words(arena, status, "Groups"),
          capabilities = status_words(arena, status, "CapEff");
    if (uids.count <= FOR_FILES || gids.count <= FOR_FILES || !capabilities.count)
        return false;
    *account = (Account){.name = uids.items[FOR_FILES],
                         .uid = (uid_t)strtoul(uids.items[FOR_FILES], NULL, 10),
                         .overrides_permissions =
                             strtoull(capabilities.items[0], NULL, 16) >> CAP_DAC_OVERRIDE & 1};
    const struct passwd *user = getpwuid(account->uid);
    if (user)
        account->name = text_copy(arena, user->pw_name);
    words_add(arena, &groups, gids.items[FOR_FILES]);
    FOR_EACH (group, groups)
        *LIST_ADD(arena, &account->groups) = (gid_t)strtoul(*group, NULL, 10);
    return true;
}

static bool is_member(const Account *account, gid_t gid)
{
    FOR_EACH (group, account->groups)
        if (*group == gid)
            return true;
    return false;
}

static Answer grants(unsigned permissions, unsigned wanted)
{
    return (permissions & wanted) == wanted ? YES : NO;
}

/* With an access control list, the group's bits of the mode limit all named users and groups. The
 * kernel keeps the users' entries before those of the groups. */
static Answer permits(const Account *account, const char *path, unsigned wanted)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return UNKNOWN;
    if (file.st_uid == account->uid)
        return grants(file.st_mode >> 6, wanted);
    struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry entries[MOST_ACL_ENTRIES];
    } acl;
    ssize_t length = getxattr(path, "system.posix_acl_access", &acl, sizeof acl);
    if (length < 0 && errno != ENODATA && errno != ENOTSUP)
        return UNKNOWN;
    unsigned mask = file.st_mode >> 3 & 7;
    if (length < (ssize_t)sizeof acl.header || !mask)
        return grants(is_member(account, file.st_gid) ? mask : file.st_mode, wanted);
    bool has_group = false;
    for (size_t i = 0; i < ((size_t)length - sizeof acl.header) / sizeof *acl.entries; i++) {
        unsigned tag = le16toh(acl.entries[i].e_tag), id = le32toh(acl.entries[i].e_id);
        Answer answer = grants(le16toh(acl.entries[i].e_perm) & mask, wanted);
        bool is_our_group = (tag == ACL_GROUP_OBJ && is_member(account, file.st_gid)) ||
                            (tag == ACL_GROUP && is_member(account, id));
        if ((tag == ACL_USER && id == account->uid) || (is_our_group && answer == YES))
            return answer;
        has_group |= is_our_group;
    }
    return has_group ? NO : grants(file.st_mode, wanted);
}

const char *closed_folder(Arena *arena, const Account *account, const char *path)
{
    while (!account->overrides_permissions && !text_equal(path, "/")) {
        path = path_directory(arena, path);
        if (permits(account, path, ACL_EXECUTE) == NO)
            return path;
    }
    return NULL;
}

Answer account_may_use(const Account *account, const char *path)
{
    SCOPED_ARENA(scratch);
    if (account->overrides_permissions)
        return YES;
    return closed_folder(&scratch, account, path) ? NO
                                                  : permits(account, path, ACL_READ | ACL_WRITE);
}

/* Root's group would give the account far more than the GPU. */
const char *group_that_admits(Arena *arena, const Account *account, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || file.st_gid == 0)
        return NULL;
    Account member = *account;
    member.groups.items = NULL;
    member.groups.count = member.groups.capacity = 0;
    LIST_EXTEND(arena, &member.groups, account->groups);
    *LIST_ADD(arena, &member.groups) = file.st_gid;
    const struct group *group = getgrgid(file.st_gid);
    return group && account_may_use(&member, path) == YES ? text_copy(arena, group->gr_name) : NULL;
}
