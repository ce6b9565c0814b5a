/* Earlier releases noted a run's options only in its rerun.sh. The script is read, never run. */
#pragma once

#include "bundle/conditions.h"

/* Adds the options and the tool. Returns false if the text is not such a script. */
bool conditions_of_rerun_script(Arena *arena, const char *script, Conditions *conditions);
