/* Gives the names of a CUDA module's kernels and variables as their author wrote them. The C++
 * runtime's demangler is not used: the player cannot load it, a name in a recording can make it
 * work for hours, and with all their types the names of a library's kernels fill a page. */
#pragma once

#include "base/arena.h"

/* Gives "fft::pass" for "_ZN3fft4passILi8EEEvPf", and "add::calls" for a variable of the function
 * "add". A name that is not mangled, or not understood, is given back as it is. */
const char *symbol_title(Arena *arena, const char *name);
