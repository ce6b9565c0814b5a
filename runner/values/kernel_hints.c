#include "values/kernel_hints.h"

/* The order of atomics shows in what they return, and in how their sums are rounded. */
ValueHints hints_of_traits(KernelTraits traits)
{
    return (ValueHints){.uses_atomics = traits.uses_atomic_result || traits.uses_real_atomics,
                        .uses_float = traits.uses_float,
                        .uses_double = traits.uses_double};
}

static ValueHints hints_of_opencl(const ProgramState *program, const char *kernel)
{
    SCOPED_ARENA(scratch);
    while (program->origin)
        program = program->origin;
    return hints_of_source(program_all_source(&scratch, program), program->options, kernel);
}

static ValueHints hints_of_cuda(const ProgramState *program, const char *kernel)
{
    CudaImage *image = image_open(program->binary.start, program->binary.size, program->capability);
    ValueHints hints = hints_of_traits(image_kernel_traits(image, kernel));
    image_close(image);
    return hints;
}

ValueHints hints_of_kernel(const ProgramState *program, const char *kernel)
{
    static ValueHints (*const readers[RECORDED_API_COUNT])(const ProgramState *, const char *) = {
        [RECORDED_OPENCL] = hints_of_opencl, [RECORDED_CUDA] = hints_of_cuda};
    return readers[program->api_row](program, kernel);
}
