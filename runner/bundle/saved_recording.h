/* A saved work unit holds the recording of the run that it was saved from, if that made one. */
#pragma once

#include "base/error.h"

/* If `*path` is an archive, this unpacks it into a temporary folder and points `*path` at the
 * recording in it. `*unpacked` names that folder even on failure, and the caller removes it, as
 * AUTO_REMOVE does. Any other path is left as it is, for `recording_open`. */
bool unpack_recording(Arena *arena, const char **path, const char **unpacked, Error *error);
