/* Finds the OpenCL drivers that a value of --opencl-driver stands for. */
#pragma once

#include "driver/driver.h"

#define DRIVER_OPTION "--opencl-driver"

typedef struct OpenclChoice {
    const char *given;
    /* There are several only for a folder. They have not been asked. */
    Drivers drivers;
} OpenclChoice;

/* `given` is an .icd file, a folder of them, a library, or part of the name of a platform or of its
 * files. `variables` are the user's, which may install drivers. A driver that is broken can be
 * chosen. */
bool opencl_choose(Arena *arena, const char *given, Words variables, OpenclChoice *choice,
                   Error *error);

/* Gives the drivers, or NULL if there is no choice. */
static inline const Drivers *chosen_drivers(const OpenclChoice *choice)
{
    return choice ? &choice->drivers : NULL;
}

typedef LIST(const OpenclChoice *) OpenclChoices;
