#pragma once

#include "base/arena.h"

#include <linux/filter.h>
#include <seccomp.h>

/* Turns libseccomp's rules into a program, which a forked child can load without allocating. */
bool call_filter_export(Arena *arena, scmp_filter_ctx filter, struct sock_fprog *program);
