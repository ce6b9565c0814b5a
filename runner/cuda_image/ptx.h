/* PTX is the text from which a driver compiles a module. */
#pragma once

#include "cuda_image/contents.h"

typedef enum { PTX_KERNEL, PTX_FUNCTION, PTX_DECLARED_FUNCTION, PTX_SHARED_VARIABLE } PtxSymbolKind;

typedef struct {
    Bytes name;
    PtxSymbolKind kind;
    Bytes parameters, body;
} PtxSymbol;

typedef struct {
    Target target;
    PtxSymbol *symbols; /* These are on the heap, sorted by name, and each is there once. */
    size_t count;
} Ptx;

bool is_ptx(Bytes text);
/* Gives false if it is damaged or memory is lacking. The result points into the text, and must be
 * closed in any case. */
bool ptx_open(Bytes text, Ptx *ptx, ModuleContents *contents);
void ptx_close(Ptx *ptx);
/* Each gives NULL if there is none. */
const PtxSymbol *ptx_symbol(const Ptx *ptx, Bytes name);
const PtxSymbol *ptx_kernel(const Ptx *ptx, const char *name);

bool ptx_parameters(const PtxSymbol *kernel, ImageParameter *parameters, size_t room,
                    size_t *count);
/* Gives false if the kernel may call code that is not in this text, or memory is lacking. */
bool ptx_traits(const Ptx *ptx, const PtxSymbol *kernel, KernelTraits *traits);
