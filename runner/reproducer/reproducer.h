/* A reproducer is a folder with one C program that makes an excerpt's call and checks what comes of
 * it. The program needs nothing of ours. */
#pragma once

#include "reproducer/excerpt.h"
#include "reproducer/folder.h"
#include "reproducer/rules.h"

#define REPRODUCER_COMMAND "cc " REPRODUCER_PROGRAM " -lOpenCL && ./a.out"

typedef struct {
    ValueRule rule;
    bool is_not_compared;
    /* If set, this is not 0 at each byte that the app never wrote. The excerpt has zeros there, and
     * the program puts `fill` in their place. */
    Bytes unwritten;
    unsigned char fill;
} BufferCheck;

typedef struct {
    Excerpt excerpt;
    LIST(BufferCheck) checks; /* There is one for each of the excerpt's buffers. */
    uint64_t unchecked;       /* This and `rounds` are as in a Repetition. */
    unsigned rounds;
    unsigned seconds; /* A call that takes longer counts as a hang. */
    size_t guard_bytes;
    unsigned char guard_fill;
    Words notes; /* The README begins with these paragraphs. */
} Reproducer;

/* Each allows less than the one before. */
typedef enum {
    ALLOW_LOOSE_MATH, /* This differs from the next only if the kernel leaves its accuracy open. */
    ALLOW_ROUNDING,
    ALLOW_ORDER,
    ALLOW_NOTHING
} Allowance;

/* The call is made once, and all that a correct driver may do is allowed. */
Reproducer reproducer_of(Arena *arena, const Excerpt *excerpt);
void reproducer_allow(Reproducer *reproducer, Allowance allowance);
/* These tell what the program would say if the call left its buffers with these contents. */
bool reproducer_accepts_buffer(const Reproducer *reproducer, size_t index, Bytes content);
bool reproducer_accepts(const Reproducer *reproducer, Contents contents);

/* Gives what is known of the code that fills a buffer of the excerpt. */
ValueHints excerpt_hints(const Excerpt *excerpt, size_t index);
/* Gives words such as "argument 0 (uint* out)". */
const char *excerpt_buffer_title(Arena *arena, const Excerpt *excerpt, size_t index);
/* Gives words such as "launch 4,211 (kernel fft_pass)" or "a call of clBuildProgram". */
const char *excerpt_title(Arena *arena, const Excerpt *excerpt);

/* The folder must be new or empty, and gets all of the reproducer or nothing. */
bool reproducer_write(const Reproducer *reproducer, const char *folder, Error *error);
