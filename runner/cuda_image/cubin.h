/* A cubin is an ELF file with the machine code for one target. */
#pragma once

#include "cuda_image/contents.h"

typedef struct {
    Bytes file, headers; /* The second is the table of sections. */
    Bytes section_names, symbols, symbol_names;
    Target target; /* Its capability is 0 if the file does not say. */
} Cubin;

/* This reads no further than a NUL in a text that is something else. */
bool is_cubin(const void *start);
/* This trusts its input. */
size_t cubin_size(const void *start);

/* Gives false if it is damaged. The result points into the file. */
bool cubin_open(Bytes file, Cubin *cubin);
void cubin_list_contents(const Cubin *cubin, ModuleContents *contents);
/* `position` is 0 at first. It gives NULL after the last. */
const char *cubin_next_kernel(const Cubin *cubin, size_t *position);
bool cubin_has_kernel(const Cubin *cubin, const char *kernel);
bool cubin_parameters(const Cubin *cubin, const char *kernel, ImageParameter *parameters,
                      size_t room, size_t *count);
