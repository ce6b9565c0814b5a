/* The Wine on this host. */
#pragma once

#include "base/text.h"

#define WINE_PACKAGES "wine and wine64"
#define WINE32_REMEDY                                                                              \
    "on Debian or Ubuntu: sudo dpkg --add-architecture i386 && sudo apt update && sudo apt "       \
    "install wine32:i386"

/* The loader itself where `wine` is a script, since a debugger cannot start one. NULL if there is
 * no Wine. */
const char *find_wine(Arena *arena, bool for_32_bits);
/* The folder of Wine's own DLLs for such programs, or NULL. */
const char *wine_dll_directory(Arena *arena, bool for_32_bits);
/* NULL if this build has none. */
const char *find_bridge(Arena *arena, bool for_32_bits);
