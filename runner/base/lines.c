#include "base/lines.h"

#include "base/file.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { OVERLAP_BYTES = 128 };

Lines lines_open(const char *path, off_t offset)
{
    int descriptor = open_regular(path);
    Lines lines = {.stream =
                       lseek(descriptor, offset, SEEK_SET) < 0 ? NULL : gzdopen(descriptor, "rb")};
    if (!lines.stream)
        close_descriptor(&descriptor);
    return lines;
}

void lines_close(Lines *lines)
{
    gzclose(lines->stream);
}

const char *lines_next(Lines *lines)
{
    int kept = lines->is_mid_line ? OVERLAP_BYTES : 0, problem = Z_ERRNO;
    char *text = memmove(lines->text, lines->text + LINE_BYTES - kept, (size_t)kept);
    /* The position gives the length, which strlen cannot if the line holds NUL bytes. */
    z_off_t start = gztell(lines->stream);
    if (!gzgets(lines->stream, text + kept, LINE_BYTES + 1 - kept)) {
        gzerror(lines->stream, &problem);
        lines->reached_end = problem == Z_OK;
        return NULL;
    }
    char *end = text + kept + (gztell(lines->stream) - start);
    for (char *at = memchr(text, '\0', (size_t)(end - text)); at && at < end; at++)
        *at = (char)(*at ? *at : ' ');
    lines->is_mid_line = end == text + LINE_BYTES && end[-1] != '\n';
    if (end[-1] == '\n')
        end[end - text > 1 && end[-2] == '\r' ? -2 : -1] = '\0';
    return text;
}
