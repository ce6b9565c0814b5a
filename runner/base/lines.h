/* Reads a log or a result of any size, line by line, in fixed memory. */
#pragma once

#include "base/arena.h"

#include <sys/types.h>

typedef void LineVisitor(void *context, const char *line);

/* Visits each line from `offset` on, without its line end and with NUL bytes turned to spaces. A
 * very long line comes in pieces that overlap, so a short phrase is always whole in one of them. A
 * gzip file is unpacked. Returns false if the file cannot be read to its end. */
bool for_each_line(const char *path, off_t offset, LineVisitor *visit, void *context);
