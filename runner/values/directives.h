/* Finds the preprocessor's directives in a source text, without carrying them out. */
#pragma once

#include "base/text.h"

typedef struct {
    size_t start, end; /* These offsets are those of its '#' and of the line feed that ends it. */
    const char *name;  /* This reads like "ifdef". */
    const char *text;  /* This is all of it on one line, without comments. */
} Directive;

typedef LIST(Directive) Directives;

Directives directives_of(Arena *arena, const char *source);
/* Gives true for #if, #else and their like, after which lines may be left out. */
bool opens_branch(const Directive *directive);
/* Gives a copy that has spaces in the place of directives, comments and literals. */
const char *only_code(Arena *arena, const char *source);
