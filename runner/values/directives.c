#include "values/directives.h"

#include <ctype.h>
#include <string.h>

static size_t splice_length(const char *at)
{
    return starts_with(at, "\\\n") ? 2 : starts_with(at, "\\\r\n") ? 3 : 0;
}

static const char *after_comment(const char *at)
{
    if (starts_with(at, "/*")) {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (starts_with(at, "//")) {
        while (*at && *at != '\n')
            at += splice_length(at) ? splice_length(at) : 1;
    }
    return at;
}

/* A literal is taken whole, since it may hold what looks like a comment. */
static const char *after_piece(const char *start)
{
    const char *at = start + 1;
    if (*start != '"' && *start != '\'')
        return at;
    while (*at && *at != *start && *at != '\n')
        at += splice_length(at) ? splice_length(at) : *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == *start);
}

/* Gives the end of the line. `first` is set to where its text begins, if it has any. */
static const char *read_line(Arena *arena, const char *at, const char **first, Buffer *text)
{
    while (*at && *at != '\n') {
        const char *end = after_comment(at);
        if (splice_length(at)) {
            end = at + splice_length(at);
        } else if (end != at || isspace((unsigned char)*at)) {
            end += end == at;
            buffer_add(arena, text, " ", 1);
        } else {
            end = after_piece(at);
            *first = *first ? *first : at;
            buffer_add(arena, text, at, (size_t)(end - at));
        }
        at = end;
    }
    return at;
}

Directives directives_of(Arena *arena, const char *source)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    Directives directives = {0};
    const char *at = source + (starts_with(source, byte_order_mark) ? strlen(byte_order_mark) : 0);
    for (; *at; at += *at == '\n') {
        SCOPED_ARENA(scratch);
        Buffer line = {0};
        const char *first = NULL;
        at = read_line(&scratch, at, &first, &line);
        if (!first || *first != '#')
            continue;
        const char *text = text_trim(arena, buffer_text(&line));
        const char *name = text + 1 + strspn(text + 1, " ");
        *LIST_ADD(arena, &directives) =
            (Directive){(size_t)(first - source), (size_t)(at - source),
                        text_slice(arena, name, strspn(name, "abcdefghijklmnopqrstuvwxyz")), text};
    }
    return directives;
}

bool opens_branch(const Directive *directive)
{
    return matches_any("if|ifdef|ifndef|elif|elifdef|elifndef|else", directive->name);
}

const char *only_code(Arena *arena, const char *source)
{
    char *code = text_format(arena, "%s", source);
    for (const char *at = source, *end; *at; at = end) {
        end = after_comment(at) == at ? after_piece(at) : after_comment(at);
        if (end > at + 1)
            memset(code + (at - source), ' ', (size_t)(end - at));
    }
    FOR_EACH (directive, directives_of(arena, source))
        memset(code + directive->start, ' ', directive->end - directive->start);
    return code;
}
