#include "cuda_image/contents.h"

#include <stdlib.h>
#include <string.h>

void *with_room(void *items, size_t count, size_t item_size)
{
    bool is_full = !(count & (count - 1));
    return is_full ? reallocarray(items, count ? 2 * count : 1, item_size) : items;
}

bool bytes_begin(Bytes bytes, const char *text)
{
    size_t length = strlen(text);
    return bytes.size >= length && !memcmp(bytes.start, text, length);
}

bool bytes_are(Bytes bytes, const char *text)
{
    return bytes.size == strlen(text) && bytes_begin(bytes, text);
}

/* These are string literals, the names of functions for assert, and tables of virtual functions. */
static bool is_generated(Bytes name)
{
    return bytes_begin(name, "$str") || bytes_begin(name, "__unnamed_") ||
           bytes_begin(name, "_ZTV");
}

void contents_add_variable(ModuleContents *contents, Bytes name, bool is_constant, bool is_managed)
{
    if (is_managed)
        contents->hidden_state = "a managed variable";
    /* The tables of the math library never change, and no pointer to them is ever stored. */
    if (contents->has_failed || !name.size || bytes_begin(name, "__cudart_"))
        return;
    bool fits = contents->count < MOST_VARIABLES && name.size < MOST_VARIABLE_NAME_BYTES;
    ImageVariable *variables =
        fits ? with_room(contents->variables, contents->count, sizeof *variables) : NULL;
    contents->variables = variables ? variables : contents->variables;
    char *copy = variables ? strndup((const char *)name.start, name.size) : NULL;
    if (copy)
        variables[contents->count++] = (ImageVariable){copy, is_constant, is_generated(name)};
    contents->has_failed = !copy;
}

void contents_add_import(ModuleContents *contents, Bytes name)
{
    if (bytes_are(name, "malloc") || bytes_are(name, "__nv_aligned_device_malloc_impl"))
        contents->hidden_state = "malloc in a kernel";
    else if (bytes_begin(name, "cudaLaunchDevice") || bytes_begin(name, "__cudaCDP2Launch") ||
             bytes_begin(name, "__cuda_syscall_cnp") || bytes_begin(name, "cnpLaunch"))
        contents->hidden_state = "launches from a kernel";
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const ImageVariable *)a)->name, ((const ImageVariable *)b)->name);
}

/* The driver finds a variable only by its name, and linked files may each have one of that name. */
void contents_finish(ModuleContents *contents)
{
    ImageVariable *variables = contents->variables;
    if (!contents->count)
        return;
    qsort(variables, contents->count, sizeof *variables, compare_names);
    size_t kept = 1;
    for (size_t i = 1; i < contents->count; i++) {
        if (compare_names(&variables[kept - 1], &variables[i])) {
            variables[kept++] = variables[i];
            continue;
        }
        if (!variables[i].is_generated)
            contents->hidden_state = "two variables that have one name";
        free((void *)variables[i].name);
    }
    contents->count = kept;
}

void contents_free(ModuleContents *contents)
{
    for (size_t i = 0; i < contents->count; i++)
        free((void *)contents->variables[i].name);
    free(contents->variables);
    *contents = (ModuleContents){0};
}
