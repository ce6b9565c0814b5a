/* Makes the chosen OpenCL drivers the only ones that the app sees. */
#pragma once

#include "driver/choice.h"
#include "slot/slot.h"

#define OPENCL_DRIVER_FOLDER "opencl/driver"

/* Writes the folder opencl/driver in the run directory, and adds the variables that lead a loader
 * to it. It fails if the app's loader is known to obey none of them, and cannot be replaced. */
bool opencl_folder_prepare(Arena *arena, const OpenclChoice *choice, const char *run_directory,
                           const Slot *slot, Words *variables, Words *warnings, Error *error);
