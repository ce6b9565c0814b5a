#pragma once

#include "task/task.h"

/* Gives the inside of <host_info>. On the host that the client described, that description is used
 * as it stands. Elsewhere the processor, memory and system are this host's, since an app may choose
 * its instructions by them. */
const char *host_info_text(Arena *arena, const Client *client, const char *slot_directory);
bool host_lacks_vm_extensions(const Client *client);
