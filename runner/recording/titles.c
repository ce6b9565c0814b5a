#include "recording/titles.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_NAME_BYTES = 4096 };

/* An identifier is its length followed by its letters. Gives NULL if none begins here. */
static const char *take_identifier(Arena *arena, const char **at)
{
    if (!isdigit((unsigned char)**at))
        return NULL;
    char *start;
    unsigned long length = strtoul(*at, &start, 10);
    if (!length || strnlen(start, length) < length)
        return NULL;
    *at = start + length;
    return text_slice(arena, start, length);
}

/* For device linking, nvcc puts "__nv_static_N_", N letters and "_" before a static name. */
static const char *without_file_prefix(const char *name)
{
    const char prefix[] = "__nv_static_";
    if (!starts_with(name, prefix))
        return name;
    char *rest;
    unsigned long length = strtoul(name + strlen(prefix), &rest, 10);
    bool fits = length < MOST_NAME_BYTES && strlen(rest) > length + 2 && rest[length + 1] == '_';
    return fits ? rest + length + 2 : name;
}

static Words take_qualified_name(Arena *arena, const char **at)
{
    Words parts = {0};
    bool is_nested = **at == 'N';
    *at += is_nested;
    do {
        *at += **at == 'L';
        const char *part = take_identifier(arena, at);
        if (!part)
            break;
        if (!starts_with(part, "_GLOBAL__N") && !starts_with(part, "_INTERNAL_"))
            words_add(arena, &parts, part);
    } while (is_nested);
    return parts;
}

/* It comes after the function's types and an "E", and may be followed by a number such as "_0". */
static const char *local_name(Arena *arena, const char *rest)
{
    while ((rest = strchr(rest, 'E'))) {
        const char *at = ++rest, *name = take_identifier(arena, &at);
        if (name && (!*at || (*at == '_' && !at[strspn(at, "_0123456789")])))
            return name;
    }
    return NULL;
}

const char *symbol_title(Arena *arena, const char *name)
{
    const char *plain = without_file_prefix(name);
    if (!starts_with(plain, "_Z") || strlen(plain) > MOST_NAME_BYTES)
        return plain;
    SCOPED_ARENA(scratch);
    bool is_local = plain[2] == 'Z';
    const char *at = plain + 2 + is_local;
    Words parts = take_qualified_name(&scratch, &at);
    const char *local = is_local ? local_name(&scratch, at) : NULL;
    if (!parts.count || (is_local && !local))
        return name;
    if (local)
        words_add(&scratch, &parts, local);
    return text_copy(arena, words_join(&scratch, parts, "::"));
}
