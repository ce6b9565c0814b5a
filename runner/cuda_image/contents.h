/* This is what the readers of cubins and of PTX both produce. */
#pragma once

#include "base/bytes.h"
#include "cuda_image/image.h"

enum { MOST_VARIABLES = 1 << 16, MOST_VARIABLE_NAME_BYTES = 4096 };

/* Code is made for a compute capability, such as 90. With the suffix 'a' it runs only on that, and
 * PTX with 'f' only on its family. */
typedef struct {
    unsigned capability;
    char suffix;
} Target;

typedef struct {
    ImageVariable *variables; /* These and their names are on the heap. */
    size_t count;
    const char *hidden_state;
    bool has_failed; /* Memory was lacking, or a limit was passed. */
} ModuleContents;

void contents_add_variable(ModuleContents *contents, Bytes name, bool is_constant, bool is_managed);
/* Notes a function that the module calls and does not define. */
void contents_add_import(ModuleContents *contents, Bytes name);
/* Sorts the variables, and leaves each name only once. */
void contents_finish(ModuleContents *contents);
void contents_free(ModuleContents *contents);

/* Makes room for one more item in an array on the heap. Gives NULL, and leaves the array as it is,
 * if memory is lacking. */
void *with_room(void *items, size_t count, size_t item_size);
bool bytes_are(Bytes bytes, const char *text);
bool bytes_begin(Bytes bytes, const char *text);
