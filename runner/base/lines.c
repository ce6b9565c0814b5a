#include "base/lines.h"

#include "base/file.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { LINE_BYTES = 4096, OVERLAP_BYTES = 128 };

typedef struct {
    LineVisitor *visit;
    void *context;
    char text[LINE_BYTES + 1];
    size_t length;
} Line;

static void emit(Line *line, size_t keep)
{
    line->text[line->length] = '\0';
    line->visit(line->context, line->text);
    memmove(line->text, line->text + line->length - keep, keep);
    line->length = keep;
}

static void add_text(Line *line, const char *text, size_t length)
{
    while (length) {
        if (line->length == LINE_BYTES)
            emit(line, OVERLAP_BYTES);
        size_t room = LINE_BYTES - line->length, part = length < room ? length : room;
        char *at = memcpy(line->text + line->length, text, part), *end = at + part;
        for (at = memchr(at, '\0', part); at && at < end; at++)
            *at = (char)(*at ? *at : ' ');
        line->length += part;
        text += part;
        length -= part;
    }
}

static void add_chunk(Line *line, const char *at, const char *end)
{
    for (const char *stop; (stop = memchr(at, '\n', (size_t)(end - at))); at = stop + 1) {
        add_text(line, at, (size_t)(stop - at));
        if (line->length && line->text[line->length - 1] == '\r')
            line->length--;
        emit(line, 0);
    }
    add_text(line, at, (size_t)(end - at));
}

bool for_each_line(const char *path, off_t offset, LineVisitor *visit, void *context)
{
    int descriptor = open_regular(path);
    gzFile stream = lseek(descriptor, offset, SEEK_SET) < 0 ? NULL : gzdopen(descriptor, "rb");
    if (!stream) {
        close_descriptor(&descriptor);
        return false;
    }

    Line line = {.visit = visit, .context = context};
    char chunk[32768];
    int length;
    while ((length = gzread(stream, chunk, sizeof chunk)) > 0)
        add_chunk(&line, chunk, chunk + length);
    if (line.length)
        emit(&line, 0);
    return gzclose(stream) == Z_OK && length == 0;
}
