/* Works out whether an account other than ours may open a file, by the kernel's rules. */
#pragma once

#include "base/answer.h"
#include "service/settings.h"

#include <sys/types.h>

typedef struct {
    const char *name;
    uid_t uid;
    LIST(gid_t) groups; /* The primary one is among them. */
    bool overrides_permissions;
    bool is_dynamic; /* systemd makes it up at each start, so it can be added to no group. */
} Account;

/* Gives the account as it would be if the service were started now. */
bool account_of_service(Arena *arena, const Service *service, Account *account, Error *error);
/* Gives the account as the process has it, with the groups that it got when it started. */
bool account_of_process(Arena *arena, pid_t pid, Account *account);

/* Tells whether the account may read and write `path`, which must be absolute. */
Answer account_may_use(const Account *account, const char *path);
/* Gives a folder above `path` that the account may not enter, or NULL. */
const char *closed_folder(Arena *arena, const Account *account, const char *path);
/* Gives the name of a group that would let the account use `path`, or NULL. */
const char *group_that_admits(Arena *arena, const Account *account, const char *path);
