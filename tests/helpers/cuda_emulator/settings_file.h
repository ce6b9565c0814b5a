/* Reads the words NAME=VALUE that set up a fake driver. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One of the two pointers is set. */
typedef struct {
    const char *name, **text;
    uint64_t *number;
} Setting;

/* Takes the variable's words, and then those of LIBRARY.settings, which lets two copies differ in
 * any environment. The list ends with a row that has no name. */
void read_settings(const char *variable, const Setting *known);
_Noreturn void refuse(const char *problem, const char *detail);
void *allocate(size_t size);
void *reallocate(void *memory, size_t size);
