/* Writes what a bisect found, for scripts and for people. */
#pragma once

#include "bisect/finding.h"

const char *finding_json(Arena *arena, const Finding *finding);
const char *finding_text(Arena *arena, const Finding *finding);
