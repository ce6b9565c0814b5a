/* Reads a log or a result of any size, line by line, in fixed memory. A gzip file is unpacked. */
#pragma once

#include "base/arena.h"

#include <sys/types.h>

enum { LINE_BYTES = 4096 };

typedef struct {
    struct gzFile_s *stream;
    char text[LINE_BYTES + 1];
    bool is_mid_line;
    bool reached_end; /* The file could be read, and unpacked, to its end. */
} Lines;

Lines lines_open(const char *path, off_t offset);
void lines_close(Lines *lines);
#define SCOPED_LINES(name, path, offset) CLEANUP(lines_close) Lines name = lines_open(path, offset)

/* Gives the next line without its line end and with NUL bytes turned to spaces, or NULL. A very
 * long line comes in pieces that overlap, so a short phrase is always whole in one of them. */
const char *lines_next(Lines *lines);
#define FOR_EACH_LINE(line, lines) for (const char *line; (line = lines_next(&lines));)
