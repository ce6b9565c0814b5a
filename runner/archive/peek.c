#include "archive/peek.h"

#include "archive/streams.h"
#include "base/path.h"

#include <string.h>

enum { LARGEST_TEXT = 64 << 20 };

static const char *read_text(Arena *arena, Archive *reader)
{
    Buffer text = {0};
    char chunk[16384];
    la_ssize_t length;
    while ((length = archive_read_data(reader, chunk, sizeof chunk)) > 0 &&
           text.count < LARGEST_TEXT)
        buffer_add(arena, &text, chunk, (size_t)length);
    return length ? NULL : buffer_text(&text);
}

const char *archive_peek(Arena *arena, const char *path, const char *name, Words *names)
{
    SCOPED_ARENA(scratch);
    Archive *reader = archive_in(&scratch, archive_read_new());
    archive_read_support_filter_gzip(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip(reader);
    if (!is_file(path) || archive_read_open_filename(reader, path, 16384) != ARCHIVE_OK)
        return NULL;
    const char *text = NULL;
    ArchiveEntry *entry;
    int status;
    while ((status = read_header(reader, &entry)) == ARCHIVE_OK) {
        const char *inner = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
        inner = strchr(inner, '/') ? strchr(inner, '/') + 1 : inner;
        if (names)
            words_add(arena, names, text_copy(arena, inner));
        if (!text && text_equal(inner, name))
            text = read_text(arena, reader);
        if (text && !names)
            return text;
    }
    return status == ARCHIVE_EOF ? text : NULL;
}
