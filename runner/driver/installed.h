/* Lists the OpenCL drivers that a loader would load, without loading any. */
#pragma once

#include "driver/driver.h"

#define ICD_SUFFIX ".icd"

/* `variables` are applied to our own environment, and may name other drivers than the host's. */
Drivers installed_opencl_drivers(Arena *arena, Words variables);
/* Gives those that a loader finds if it obeys no variable. */
Drivers system_opencl_drivers(Arena *arena);
/* Gives the paths of the folder's .icd files. */
Words icd_files_in(Arena *arena, const char *folder);
Driver opencl_driver_of_library(const char *library);
