#include "base/decode.h"

#include "base/access.h"
#include "base/escape.h"
#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>
#include <unicode/ucsdet.h>
#include <unicode/ustring.h>
#include <unistd.h>

int convert_encoding(Arena *arena, Buffer *text, const char *from, const char *to)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return ENOTSUP;
    size_t unread = text->count, room = 2 * text->count;
    char *input = text->items, *start = arena_alloc(arena, room + 1), *output = start;
    int problem = iconv(converter, &input, &unread, &output, &room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    *text = (Buffer){.items = start, .count = (size_t)(output - start)};
    return problem;
}

/* ICU does this because iconv would have to load a module, in every run. */
const char16_t *as_utf16(Arena *arena, const char *text)
{
    size_t room = strlen(text) + 1;
    return u_strFromUTF8(arena_alloc(arena, room * sizeof(UChar)), (int32_t)room, NULL,
                         as_utf8(arena, text), -1, &(UErrorCode){U_ZERO_ERROR});
}

/* Returns "UTF-16LE", "UTF-16BE" or NULL. ICU's confidence reaches 30 with a byte-order mark or
 * with two plain characters. It sees only four characters, because a stray NUL byte further on,
 * which logs do have, would count as evidence too. */
static const char *utf16_according_to_icu(Buffer text)
{
    enum { SAMPLE_BYTES = 8, LEAST_CONFIDENCE = 30 };
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, text.items, (int32_t)MIN(text.count, SAMPLE_BYTES), &status);
    int32_t count = 0;
    const UCharsetMatch **matches = ucsdet_detectAll(detector, &count, &status);
    const char *name = NULL;
    for (int32_t i = 0; i < count && !name; i++)
        if (starts_with(ucsdet_getName(matches[i], &status), "UTF-16") &&
            ucsdet_getConfidence(matches[i], &status) >= LEAST_CONFIDENCE)
            name = ucsdet_getName(matches[i], &status);
    ucsdet_close(detector);
    return name;
}

bool decode_text_file(Arena *arena, const char *path, size_t limit, Buffer *text, bool *lost_bytes,
                      Error *error)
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

    const char *utf16 = utf16_according_to_icu(*text);
    int problem = utf16 ? convert_encoding(arena, text, utf16, "UTF-8") : 0;
    *lost_bytes = problem == EINVAL;
    if (problem && !*lost_bytes)
        return FAIL(error, CAUSE_BAD_INPUT, "%s begins as UTF-16 but is not valid UTF-16", path);
    size_t mark = starts_with(text->items, u8"\uFEFF") ? strlen(u8"\uFEFF") : 0;
    *text = (Buffer){.items = text->items + mark, .count = text->count - mark};
    return true;
}

bool read_text_file(Arena *arena, const char *path, size_t limit, Buffer *text, Error *error)
{
    return decode_text_file(arena, path, limit, text, &(bool){false}, error);
}
