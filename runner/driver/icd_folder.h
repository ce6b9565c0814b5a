/* Leads an OpenCL loader to the chosen drivers, and to no others. */
#pragma once

#include "driver/choice.h"

/* Writes an .icd file for each driver into `folder`, and adds the variables that name it. */
bool icd_folder_write(Arena *arena, const OpenclChoice *choice, const char *folder,
                      Words *variables, Error *error);
/* Says whether the loader in this file reads any of those variables. */
bool loader_obeys_variables(const char *path);
