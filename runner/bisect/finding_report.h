/* What a bisect found, for scripts and for people. */
#pragma once

#include "bisect/bisect.h"

const char *finding_json(Arena *arena, const Finding *finding, const Trials *trials);
const char *finding_text(Arena *arena, const Finding *finding, const Trials *trials);
