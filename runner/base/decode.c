#include "base/decode.h"

#include "base/file.h"

#include <iconv.h>
#include <stdint.h>
#include <unistd.h>

static bool from_utf16(Arena *arena, Buffer *text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    size_t unread = text->count, room = 2 * text->count;
    char *input = text->items, *start = arena_alloc(arena, room + 1), *output = start;
    bool converted = iconv(converter, &input, &unread, &output, &room) != (size_t)-1;
    iconv_close(converter);
    *text = (Buffer){.items = start, .count = (size_t)(output - start)};
    return converted;
}

bool read_text_file(Arena *arena, const char *path, size_t limit, Buffer *text, Error *error)
{
    AUTO_CLOSE int descriptor = open_regular(path);
    off_t size = descriptor < 0 ? -1 : lseek(descriptor, 0, SEEK_END);
    if (size < 0)
        return FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
    if ((size_t)size > limit)
        return FAIL(error, CAUSE_BAD_INPUT, "%s is larger than the limit of %zu MB", path,
                    limit >> 20);
    *text = (Buffer){.items = arena_alloc(arena, (size_t)size + 1)};
    ssize_t length = pread(descriptor, text->items, (size_t)size, 0);
    if (length < 0)
        return FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
    text->count = (size_t)length;

    if (starts_with(text->items, "\xEF\xBB\xBF")) {
        text->items += 3;
        text->count -= 3;
    } else if (starts_with(text->items, "\xFF\xFE") || starts_with(text->items, "\xFE\xFF")) {
        if (!from_utf16(arena, text))
            return FAIL(error, CAUSE_BAD_INPUT, "%s begins as UTF-16 but is not valid UTF-16",
                        path);
    }
    return true;
}
