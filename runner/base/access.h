/* Telling a file that is absent from one that we may not see. */
#pragma once

#include "base/error.h"

/* Fails only if permission is lacking, and says which group has it, if one does. */
bool check_access(const char *path, Error *error);
