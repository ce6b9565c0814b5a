#include "privacy/replace.h"

#include "base/write.h"

#include <stdlib.h>
#include <unistd.h>

/* A key or a number turns to zeros, so that a program which reads it back still can. */
static char filler_at(const Match *match, size_t at)
{
    bool is_second = (at - match->start) % 2;
    if (match->encoding != ONE_BYTE && is_second == (match->encoding == UTF_16_LITTLE))
        return '\0';
    return *match->replacement == '0' ? '0' : 'x';
}

/* A NUL byte shows that the data is binary or UTF-16. Offsets matter there, so the replacement must
 * keep the length. */
static void write_replaced(FILE *target, MappedFile data, Matches matches, unsigned kinds)
{
    bool keeps_length = memchr(data.bytes, '\0', data.size);
    size_t at = 0;
    FOR_EACH (match, matches) {
        if (!(match->kind & kinds))
            continue;
        if (match->start >= at) {
            fwrite(data.bytes + at, 1, match->start - at, target);
            at = match->start;
            if (!keeps_length)
                fputs(match->replacement, target);
        }
        for (; at < match->end; at++)
            if (keeps_length)
                putc(filler_at(match, at), target);
    }
    fwrite(data.bytes + at, 1, data.size - at, target);
}

const char *text_with_replacements(Arena *arena, const char *text, Matches matches, unsigned kinds)
{
    char *clean = NULL;
    size_t length;
    FILE *stream = open_memstream(&clean, &length);
    if (!stream)
        out_of_memory();
    write_replaced(stream, (MappedFile){text, strlen(text)}, matches, kinds);
    if (fclose(stream) != 0)
        out_of_memory();
    text = text_copy(arena, clean);
    free(clean);
    return text;
}

bool file_make_replacements(const char *path, MappedFile data, Matches matches, unsigned kinds,
                            Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_OUTPUT(output);
    if (!output_replace(&scratch, path, access(path, X_OK) == 0 ? 0755 : 0644, &output, error))
        return false;
    write_replaced(output.file, data, matches, kinds);
    return output_commit(&output, error);
}

void replace_in_place(char *data, Matches matches, unsigned kinds)
{
    FOR_EACH (match, matches)
        for (size_t at = match->start; match->kind & kinds && at < match->end; at++)
            data[at] = filler_at(match, at);
}
