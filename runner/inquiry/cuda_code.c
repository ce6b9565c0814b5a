#include "inquiry/cuda_code.h"

#include "recording/walk.h"

static KernelCode read_code(const KernelState *kernel, unsigned capability)
{
    Bytes binary = kernel->program->binary;
    CudaImage *image = image_open(binary.start, binary.size, capability);
    if (!image)
        return (KernelCode){
            .may_use_atomics = true, .may_use_reals = true, .may_use_shared_memory = true};
    KernelTraits traits = image_kernel_traits(image, kernel->name);
    bool has_ptx = image_ptx(image),
         atomics = traits.uses_atomic_result || traits.uses_real_atomics;
    KernelCode code = {.has_ptx = has_ptx,
                       .is_compiled = has_ptx && !image_has_machine_code(image),
                       .uses_atomics = traits.is_from_ptx && atomics,
                       .may_use_atomics = atomics,
                       .may_use_reals = traits.uses_float || traits.uses_double,
                       .may_use_shared_memory = traits.uses_shared_memory};
    image_close(image);
    return code;
}

KernelCode kernel_code(Inquiry *inquiry, const KernelState *kernel)
{
    SCOPED_ARENA(scratch);
    Arena *arena = inquiry->arena;
    const char *key = text_format(&scratch, "%u %s", kernel->program->id, kernel->name);
    const KernelCode *known = index_find(&inquiry->survey.kernel_codes, key);
    if (known)
        return *known;
    KernelCode code = read_code(kernel, inquiry->cuda.cards.items->capability);
    index_add(arena, &inquiry->survey.kernel_codes, text_copy(arena, key), ARENA_COPY(arena, code));
    return code;
}

KernelCode code_of_launches(Inquiry *inquiry)
{
    SCOPED_ARENA(scratch);
    KernelCode any = {0};
    Walk walk = walk_begin(&scratch, inquiry->recording);
    while (walk_next(&walk)) {
        if (!walk_kernel(&walk))
            continue;
        KernelCode code = kernel_code(inquiry, state_kernel(walk.state, walk.entry->fields.object));
        any.has_ptx |= code.has_ptx;
        any.is_compiled |= code.is_compiled;
        any.uses_atomics |= code.uses_atomics;
        any.may_use_atomics |= code.may_use_atomics;
        any.may_use_reals |= code.may_use_reals;
        any.may_use_shared_memory |= code.may_use_shared_memory;
    }
    return any;
}
