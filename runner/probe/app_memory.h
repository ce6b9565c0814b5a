/* Reads memory that the app may have freed or unmapped. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Returns false if some of the bytes cannot be read. It costs a system call. */
bool copy_from_app(void *target, const void *source, size_t size);
