#include "base/decode.h"

#include "base/access.h"
#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <unistd.h>

/* NULL for any other encoding. Without a mark, two ASCII characters give it away. */
static const char *kind_of_utf16(Buffer text)
{
    const char *at = text.items;
    if (starts_with(at, "\xFF\xFE") || starts_with(at, "\xFE\xFF"))
        return "UTF-16";
    if (text.count < 4 || !at[0] != !at[2] || !at[1] != !at[3] || !at[0] == !at[1])
        return NULL;
    return at[0] ? "UTF-16LE" : "UTF-16BE";
}

static bool from_utf16(Arena *arena, const char *kind, Buffer *text)
{
    iconv_t converter = iconv_open("UTF-8", kind);
    if ((intptr_t)converter == -1)
        return false;
    size_t unread = text->count, room = 2 * text->count;
    char *input = text->items, *start = arena_alloc(arena, room + 1), *output = start;
    /* A file that stops within a character is cut short, which its reader will find. */
    bool converted =
        iconv(converter, &input, &unread, &output, &room) != (size_t)-1 || errno == EINVAL;
    iconv_close(converter);
    *text = (Buffer){.items = start, .count = (size_t)(output - start)};
    return converted;
}

bool read_text_file(Arena *arena, const char *path, size_t limit, Buffer *text, Error *error)
{
    AUTO_CLOSE int descriptor = open_regular(path);
    off_t size = descriptor < 0 ? -1 : lseek(descriptor, 0, SEEK_END);
    if (size < 0)
        return check_access(path, error) &&
               FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
    if ((size_t)size > limit)
        return FAIL(error, CAUSE_BAD_INPUT, "%s is larger than the limit of %zu MB", path,
                    limit >> 20);
    *text = (Buffer){.items = arena_alloc(arena, (size_t)size + 1)};
    ssize_t length = pread(descriptor, text->items, (size_t)size, 0);
    if (length < 0)
        return FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
    text->count = (size_t)length;

    const char *utf16 = kind_of_utf16(*text);
    if (starts_with(text->items, "\xEF\xBB\xBF")) {
        text->items += 3;
        text->count -= 3;
    } else if (utf16 && !from_utf16(arena, utf16, text)) {
        return FAIL(error, CAUSE_BAD_INPUT, "%s begins as UTF-16 but is not valid UTF-16", path);
    }
    return true;
}
