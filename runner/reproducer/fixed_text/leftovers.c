#include "reproducer/fixed_text/declarations.h"

/* ---- Filling local and private memory ---- */

void leave_pattern(unsigned char fill, size_t global, size_t local)
{
    static cl_kernel filler;
    cl_uint pattern = settings.fills_with_zeros ? 0 : 0x01010101U * fill;
    if (settings.is_bare)
        return;
    if (!filler) {
        cl_program program = program_from_source("leftovers.cl");
        build_program(program, "");
        filler = clCreateKernel(program, "leave_pattern", &status);
        check(status, "clCreateKernel");
    }
    CHECK(clSetKernelArg(filler, 0, sizeof pattern, &pattern));
    CHECK(clEnqueueNDRangeKernel(queue, filler, 1, NULL, &global, &local, 0, NULL, NULL));
}
