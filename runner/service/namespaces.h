/* Has bubblewrap build namespaces, and keeps them alive by descriptors once it has gone. A process
 * of ours can then enter them itself, so that nothing stands between it and its parent. */
#pragma once

#include "base/error.h"

#define BUBBLEWRAP "bwrap"

enum { NAMESPACE_KINDS = 4 };

typedef struct {
    int descriptors[NAMESPACE_KINDS]; /* Each is -1 if the namespace is our own. */
} Namespaces;

#define NO_NAMESPACES ((Namespaces){{-1, -1, -1, -1}})

/* `options` are bubblewrap's. `passwd`, unless it is NULL, is seen as the text of /etc/passwd. */
bool namespaces_build(Words options, const char *passwd, Namespaces *namespaces, Error *error);
/* Moves the calling process, which must have one thread, and takes all its capabilities away. Its
 * working directory is then "/". On failure errno is set. */
bool namespaces_enter(const Namespaces *namespaces);
void namespaces_close(Namespaces *namespaces);
