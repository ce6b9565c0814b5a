/* Writes the files that apply the best setting, and the steps that install them. */
#pragma once

#include "tune/config.h"

bool give_advice(Arena *arena, const TuneRequest *request, const Space *space,
                 const UsersConfig *config, TuneFindings *findings, Error *error);
