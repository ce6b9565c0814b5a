/* Reads the images of CUDA modules: fatbins, cubins and PTX. The probe uses this inside the app, so
 * it needs only the C library, LZ4 and zstd, and never ends the process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes what an app hands to the driver, which may be the runtime's wrapper around a fatbin. Gives
 * the image and its size, or NULL if it is none. Only this function trusts its input. */
const void *image_extent(const void *given, size_t *size);

typedef struct {
    const char *name;
    bool is_constant;
    /* The compiler made it, as for a string literal, and no kernel changes it. */
    bool is_generated;
} ImageVariable;

typedef struct {
    uint32_t offset, size;
} ImageParameter;

/* Each is false only if the image shows that the kernel cannot do it. */
typedef struct {
    bool is_from_ptx; /* Otherwise nothing is known, and all the others are true. */
    bool uses_atomic_result, uses_real_atomics, uses_float, uses_double, uses_shared_memory;
} KernelTraits;

typedef struct CudaImage CudaImage;

/* Unpacks the code that a device of this compute capability, such as 90, would run. With 0 it takes
 * the newest. Gives NULL if the image is damaged or memory is lacking. The bytes must outlive the
 * result, and all that the other functions give lives as long as it does. */
CudaImage *image_open(const void *bytes, size_t size, unsigned capability);
/* This takes NULL too. */
void image_close(CudaImage *image);

/* Gives "fatbin", "cubin" or "ptx". */
const char *image_kind(const CudaImage *image);
/* Gives words such as "code for sm_86 and sm_90, and PTX for compute_90". */
const char *image_contents_text(const CudaImage *image);
/* Gives false if the device has to compile the PTX, or cannot run the image at all. */
bool image_has_machine_code(const CudaImage *image);
/* Gives the PTX that the device can compile, or NULL. */
const char *image_ptx(const CudaImage *image);
/* These include the variables that are static or local to a function. Each name is there once. */
const ImageVariable *image_variables(const CudaImage *image, size_t *count);
/* Gives words for state that no variable holds, such as "malloc in a kernel", or NULL. */
const char *image_hidden_state(const CudaImage *image);
bool image_has_kernel(const CudaImage *image, const char *kernel);
/* `position` is 0 at first. Gives a name that the caller frees, or NULL after the last. */
char *image_next_kernel(const CudaImage *image, size_t *position);
/* Gives false if they are unknown, or more than `room`. */
bool image_parameters(const CudaImage *image, const char *kernel, ImageParameter *parameters,
                      size_t room, size_t *count);
/* The image may be NULL. */
KernelTraits image_kernel_traits(const CudaImage *image, const char *kernel);
