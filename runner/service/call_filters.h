/* Compiles the seccomp filters that a unit asks for. */
#pragma once

#include "service/settings.h"

#include <linux/filter.h>

typedef LIST(struct sock_fprog) CallFilters;

/* They must be installed in this order, since the last may forbid installing another. */
bool compile_call_filters(Arena *arena, const Service *service, CallFilters *filters, Error *error);
