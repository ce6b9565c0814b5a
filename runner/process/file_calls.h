/* Knows the system calls that change files, and reads one of them out of a waiting process. */
#pragma once

#include "base/error.h"

#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>

typedef enum {
    OPERATION_CREATE, /* It makes a file, or empties one. */
    OPERATION_WRITE,
    OPERATION_TRUNCATE,
    OPERATION_RENAME,
    OPERATION_LINK,
    OPERATION_UNLINK,
    OPERATION_OPEN /* It opens a file for writing, and changes nothing yet. */
} OperationKind;

typedef struct {
    uint32_t architecture;
    int number;
    const struct CallShape *shape;
} FileCall;

typedef struct {
    struct sock_fprog filter; /* It hands each of the calls to a listener. */
    LIST(FileCall) calls;
} FileCalls;

bool file_calls_prepare(Arena *arena, FileCalls *calls, Error *error);

/* The paths are absolute, and free of links. The second is "" unless the call gives a new name. */
typedef struct {
    OperationKind kind;
    char path[PATH_MAX], new_path[PATH_MAX];
} CalledChange;

/* Gives false if the call is about no file. It allocates nothing. */
bool file_calls_read(const FileCalls *calls, const struct seccomp_notif *notice,
                     CalledChange *change);
