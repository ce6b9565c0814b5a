#include "values/kernel_definitions.h"

#include "values/directives.h"

#include <ctype.h>
#include <string.h>

enum { LEAST_CUTS = 12 };

typedef struct {
    size_t start, end;
} Span;

typedef LIST(Span) Spans;

/* The head begins where the declaration before it ends. The body lies between the braces. */
typedef struct {
    Span head, body;
} Definition;

typedef LIST(Definition) Definitions;

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool has_word(const char *code, Span span, const char *word)
{
    size_t length = strlen(word);
    for (size_t at = span.start; at + length <= span.end; at++) {
        if (!strncmp(code + at, word, length) && !is_word_character(code[at + length]) &&
            (!at || !is_word_character(code[at - 1])))
            return true;
    }
    return false;
}

/* Gives none if the braces do not match, as when two branches of an #if each open the same one. */
static Definitions kernels_of(Arena *arena, const char *code)
{
    Definitions kernels = {0};
    Span head = {0};
    long depth = 0;
    for (size_t at = 0; code[at] && depth >= 0; at++) {
        if (code[at] == '{' && !depth++)
            head.end = at;
        bool ends_body = code[at] == '}' && !--depth;
        if (ends_body && (has_word(code, head, "kernel") || has_word(code, head, "__kernel")))
            *LIST_ADD(arena, &kernels) = (Definition){head, {head.end + 1, at}};
        if (ends_body || (code[at] == ';' && !depth))
            head.start = at + 1;
    }
    return depth ? (Definitions){0} : kernels;
}

/* Directives reach beyond the code around them, so they stay. Most pragmas need that code. */
static bool outlives_code(const Directive *directive)
{
    return !text_equal(directive->name, "pragma") || strstr(directive->text, "EXTENSION");
}

static const char *without(Arena *arena, const char *source, Spans cuts)
{
    if (cuts.count < LEAST_CUTS)
        return NULL;
    size_t size = strlen(source);
    bool *is_cut = arena_alloc(arena, size);
    FOR_EACH (cut, cuts)
        memset(is_cut + cut->start, true, cut->end - cut->start);
    FOR_EACH (directive, directives_of(arena, source)) {
        if (outlives_code(directive))
            memset(is_cut + directive->start, false, directive->end - directive->start);
    }
    char *rest = arena_alloc(arena, size + 1), *end = rest;
    for (size_t at = 0; at < size; at++) {
        if (!is_cut[at] || source[at] == '\n')
            *end++ = source[at];
    }
    return rest;
}

const char *source_with_empty_kernels(Arena *arena, const char *source)
{
    Spans cuts = {0};
    FOR_EACH (definition, kernels_of(arena, only_code(arena, source)))
        *LIST_ADD(arena, &cuts) = definition->body;
    return without(arena, source, cuts);
}

const char *source_without_other_kernels(Arena *arena, const char *source, const char *kernel)
{
    const char *code = only_code(arena, source);
    Spans cuts = {0};
    FOR_EACH (definition, kernels_of(arena, code)) {
        Span whole = {definition->head.start, definition->body.end + 1};
        /* A pragma that stands before a kernel holds for those after it too. */
        whole.start += strspn(code + whole.start, " \t\r\n");
        if (!has_word(code, definition->head, kernel))
            *LIST_ADD(arena, &cuts) = whole;
    }
    return without(arena, source, cuts);
}
