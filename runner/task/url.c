#include "task/url.h"

#include <ctype.h>
#include <string.h>

const char *project_directory_name(Arena *arena, const char *master_url)
{
    const char *scheme_end = strstr(master_url, "://");
    const char *start = scheme_end ? scheme_end + 3 : master_url;
    const char *host_end = start + strcspn(start, "/");
    Buffer name = {0};
    for (const char *at = start; *at; at++) {
        if (at[0] == '/' && (at[1] == '/' || !at[1]))
            continue;
        unsigned char byte = (unsigned char)*at;
        char kept = (char)(at < host_end ? tolower(byte) : byte);
        buffer_add(arena, &name, isalnum(byte) || strchr("._-", byte) ? &kept : "_", 1);
    }
    return buffer_text(&name);
}

const char *without_url_secrets(Arena *arena, const char *text)
{
    Buffer clean = {0};
    for (const char *mark; (mark = strstr(text, "://"));) {
        const char *start = mark + 3, *end = start + strcspn(start, " \t\r\n<>\"'");
        buffer_add(arena, &clean, text, (size_t)(start - text));
        const char *at_sign = memrchr(start, '@', strcspn(start, "/ \t\r\n<>\"'"));
        if (at_sign)
            start = at_sign + 1;
        buffer_add(arena, &clean, start, strcspn(start, "? \t\r\n<>\"'"));
        text = end;
    }
    buffer_add(arena, &clean, text, strlen(text));
    return clean.items;
}
