#include "archive/checksums.h"

#include "base/copy.h"
#include "base/decode.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/write.h"

#include <string.h>

enum { MD5_DIGITS = 32 };

bool checksums_write(const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    Words names = tree_names(&scratch, folder);
    Buffer list = {0};
    FOR_EACH (name, names) {
        const char *md5;
        if (text_equal(*name, CHECKSUM_FILE) || !path_stays_inside(*name))
            continue;
        if (!file_md5(&scratch, path_join(&scratch, folder, *name), &md5, error))
            return false;
        buffer_format(&scratch, &list, "%s  %s\n", md5, *name);
    }
    return file_write(path_join(&scratch, folder, CHECKSUM_FILE), buffer_text(&list), 0666, error);
}

/* Returns the file that the rest of a line names. md5sum puts a space and then a space or '*'
 * before the name, but a list that was written by hand may have any blanks there. */
static const char *file_named(Arena *arena, const char *folder, const char *rest)
{
    const char *as_written = rest + (rest[1] == ' ' || rest[1] == '*' ? 2 : 1);
    const char *name = text_replace(arena, text_trim(arena, as_written), "\\", "/");
    while (starts_with(name, "./"))
        name += 2;
    if (path_stays_inside(as_written) && is_file(path_join(arena, folder, as_written)))
        return as_written;
    return name_in_any_encoding(arena, folder, name);
}

static bool verify_line(const char *folder, const char *list, const char *line, Error *error)
{
    SCOPED_ARENA(scratch);
    size_t digits = strspn(line, "0123456789abcdefABCDEF");
    bool has_name = digits == MD5_DIGITS && (line[digits] == ' ' || line[digits] == '\t');
    const char *name = has_name ? file_named(&scratch, folder, line + digits) : "", *md5;
    if (!path_stays_inside(name))
        return FAIL(error, CAUSE_BAD_INPUT, "%s: \"%.80s\" is not a checksum and a name", list,
                    line);
    const char *path = path_join(&scratch, folder, name);
    /* A list that was made with `md5sum` on the whole folder includes itself, with a sum that
     * cannot be right. */
    if (text_equal(name, CHECKSUM_FILE))
        return true;
    if (!file_md5(&scratch, path, &md5, error))
        return false;
    return strncasecmp(md5, line, MD5_DIGITS) == 0 ||
           FAIL(error, CAUSE_INPUT_MISMATCH,
                "%s has the wrong MD5; if you changed it on purpose, delete %s", path, list);
}

bool checksums_verify(const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *list = path_join(&scratch, folder, CHECKSUM_FILE);
    Buffer text;
    if (!is_file(list))
        return true;
    if (!read_text_file(&scratch, list, 64 << 20, &text, error))
        return false;
    FOR_EACH (line, text_split(&scratch, text.items, "\r\n")) {
        const char *start = *line + strspn(*line, " \t");
        if (*start && *start != '#' && !verify_line(folder, list, start, error))
            return false;
    }
    return true;
}
