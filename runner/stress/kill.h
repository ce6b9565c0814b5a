/* The scenario `kill` ends the app between checkpoints, and after each operation of one. */
#pragma once

#include "stress/scenario.h"

ScenarioResult run_kills(Arena *arena, const StressedTask *task);
