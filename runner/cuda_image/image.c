#include "cuda_image/image.h"

#include "cuda_image/cubin.h"
#include "cuda_image/fatbin.h"
#include "cuda_image/ptx.h"
#include "cuda_image/targets.h"

#include <stdlib.h>
#include <string.h>

struct CudaImage {
    const char *kind;
    Targets cubin_targets, ptx_targets;
    char contents_text[TARGETS_TEXT_BYTES];
    bool has_cubin, has_machine_code, has_usable_ptx;
    unsigned char *unpacked_cubin;
    char *ptx_text;
    Cubin cubin;
    Ptx ptx;
    ModuleContents contents; /* These come from the cubin if there is one. */
};

static Bytes bytes_of_text(const char *text)
{
    return (Bytes){(const unsigned char *)text, strlen(text)};
}

const void *image_extent(const void *given, size_t *size)
{
    const void *image = given && is_fatbin_wrapper(given) ? fatbin_in_wrapper(given) : given;
    if (!image)
        return NULL;
    if (is_fatbin(image))
        *size = fatbin_size(image);
    else if (is_cubin(image))
        *size = cubin_size(image);
    else if (is_ptx(bytes_of_text(image)))
        *size = strlen(image) + 1;
    else
        return NULL;
    return image;
}

static bool read_cubin(CudaImage *image, Bytes file)
{
    image->has_cubin = cubin_open(file, &image->cubin);
    if (image->has_cubin)
        cubin_list_contents(&image->cubin, &image->contents);
    return image->has_cubin;
}

/* This takes the text over. A driver never looks at the PTX beside a cubin that it can run, so its
 * damage then does no harm. */
static bool read_ptx(CudaImage *image, char *text)
{
    ModuleContents unused = {0};
    image->ptx_text = text;
    image->has_usable_ptx = text && ptx_open(bytes_of_text(text), &image->ptx,
                                             image->has_cubin ? &unused : &image->contents);
    contents_free(&unused);
    if (!image->has_usable_ptx)
        ptx_close(&image->ptx);
    return image->has_usable_ptx || image->has_cubin;
}

static bool read_cubin_entry(CudaImage *image, const FatbinEntry *entry)
{
    image->has_machine_code = true;
    if (entry->packing == PACKED_NOT)
        return read_cubin(image, entry->payload);
    image->unpacked_cubin = fatbin_unpack(entry);
    return image->unpacked_cubin &&
           read_cubin(image, (Bytes){image->unpacked_cubin, entry->unpacked_size});
}

static void consider(const FatbinEntry *entry, bool suits, FatbinEntry *best, Targets *all)
{
    targets_add(all, entry->target);
    if (suits && (!best->kind || is_better_target(entry->target, best->target)))
        *best = *entry;
}

static bool open_fatbin(CudaImage *image, Bytes entries, unsigned capability)
{
    FatbinEntry cubin = {0}, ptx = {0};
    image->kind = "fatbin";
    for (FatbinEntry entry; fatbin_next(&entries, &entry);) {
        if (entry.kind == FATBIN_CUBIN)
            consider(&entry, machine_code_runs_on(entry.target, capability), &cubin,
                     &image->cubin_targets);
        else if (entry.kind == FATBIN_PTX)
            consider(&entry, ptx_compiles_for(entry.target, capability), &ptx, &image->ptx_targets);
    }
    return !entries.size && (!cubin.kind || read_cubin_entry(image, &cubin)) &&
           (!ptx.kind || read_ptx(image, (char *)fatbin_unpack(&ptx)));
}

static bool open_any(CudaImage *image, Bytes bytes, unsigned capability)
{
    Bytes entries;
    if (fatbin_entries(bytes, &entries))
        return open_fatbin(image, entries, capability);
    if (read_cubin(image, bytes)) {
        image->kind = "cubin";
        image->has_machine_code = machine_code_runs_on(image->cubin.target, capability);
        targets_add(&image->cubin_targets, image->cubin.target);
        return true;
    }
    image->kind = "ptx";
    if (!read_ptx(image, strndup((const char *)bytes.start, bytes.size)))
        return false;
    image->has_usable_ptx = ptx_compiles_for(image->ptx.target, capability);
    targets_add(&image->ptx_targets, image->ptx.target);
    return true;
}

CudaImage *image_open(const void *bytes, size_t size, unsigned capability)
{
    CudaImage *image = size ? calloc(1, sizeof *image) : NULL;
    if (!image || !open_any(image, (Bytes){bytes, size}, capability) ||
        image->contents.has_failed) {
        image_close(image);
        return NULL;
    }
    contents_finish(&image->contents);
    targets_text(&image->cubin_targets, &image->ptx_targets, image->contents_text);
    return image;
}

void image_close(CudaImage *image)
{
    if (!image)
        return;
    contents_free(&image->contents);
    ptx_close(&image->ptx);
    free(image->ptx_text);
    free(image->unpacked_cubin);
    free(image);
}

const char *image_kind(const CudaImage *image)
{
    return image->kind;
}

const char *image_contents_text(const CudaImage *image)
{
    return image->contents_text;
}

bool image_has_machine_code(const CudaImage *image)
{
    return image->has_machine_code;
}

const char *image_ptx(const CudaImage *image)
{
    return image->has_usable_ptx ? image->ptx_text : NULL;
}

const ImageVariable *image_variables(const CudaImage *image, size_t *count)
{
    *count = image->contents.count;
    return image->contents.variables;
}

const char *image_hidden_state(const CudaImage *image)
{
    return image->contents.hidden_state;
}

bool image_has_kernel(const CudaImage *image, const char *kernel)
{
    if (image->has_cubin)
        return cubin_has_kernel(&image->cubin, kernel);
    return ptx_kernel(&image->ptx, kernel);
}

char *image_next_kernel(const CudaImage *image, size_t *position)
{
    if (image->has_cubin) {
        const char *name = cubin_next_kernel(&image->cubin, position);
        return name ? strdup(name) : NULL;
    }
    while (*position < image->ptx.count) {
        const PtxSymbol *symbol = &image->ptx.symbols[(*position)++];
        if (symbol->kind == PTX_KERNEL)
            return strndup((const char *)symbol->name.start, symbol->name.size);
    }
    return NULL;
}

bool image_parameters(const CudaImage *image, const char *kernel, ImageParameter *parameters,
                      size_t room, size_t *count)
{
    if (image->has_cubin)
        return cubin_parameters(&image->cubin, kernel, parameters, room, count);
    const PtxSymbol *symbol = ptx_kernel(&image->ptx, kernel);
    return symbol && ptx_parameters(symbol, parameters, room, count);
}

KernelTraits image_kernel_traits(const CudaImage *image, const char *kernel)
{
    const PtxSymbol *symbol = image ? ptx_kernel(&image->ptx, kernel) : NULL;
    KernelTraits traits;
    if (symbol && ptx_traits(&image->ptx, symbol, &traits))
        return traits;
    return (KernelTraits){false, true, true, true, true, true};
}
