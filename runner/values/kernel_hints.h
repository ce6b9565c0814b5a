/* Gives the hints for a recorded kernel of either API. */
#pragma once

#include "cuda_image/image.h"
#include "recording/state.h"
#include "values/difference.h"

ValueHints hints_of_traits(KernelTraits traits);
/* This reads all of the program's source or image, so ask once for each kernel. */
ValueHints hints_of_kernel(const ProgramState *program, const char *kernel);
