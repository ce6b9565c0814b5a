/* Finds the directives of an OpenCL C source that can name a file. Conditions are not evaluated, so
 * it also finds those that the compiler skips. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { LONGEST_OPERAND = 512 };

typedef enum { OPERAND_QUOTED, OPERAND_ANGLED, OPERAND_MACRO, OPERAND_OTHER } OperandKind;

typedef struct {
    char macro[LONGEST_OPERAND]; /* This is what a #define defines, and "" for an #include. */
    OperandKind kind;
    char operand[LONGEST_OPERAND]; /* It has no quotes or brackets. */
} Directive;

/* `*position` is in a text that ends with a NUL, and moves on. It returns false at the end. */
bool next_directive(const char **position, Directive *directive);
/* Reads what follows #include, or the value of a macro, to the end of its line. */
void read_operand(const char **position, Directive *directive);
