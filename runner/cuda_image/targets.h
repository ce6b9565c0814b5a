/* Chooses among a module's targets as the driver does, and names them. */
#pragma once

#include "cuda_image/contents.h"

enum { MOST_NAMED_TARGETS = 16, TARGETS_TEXT_BYTES = 800 };

/* The capability 0 stands for any device. */
bool machine_code_runs_on(Target target, unsigned capability);
bool ptx_compiles_for(Target target, unsigned capability);
bool is_better_target(Target one, Target other);

typedef struct {
    Target items[MOST_NAMED_TARGETS];
    size_t count;
} Targets;

/* Keeps them sorted and each once. Those for which there is no room are left out. */
void targets_add(Targets *targets, Target target);
void targets_text(const Targets *machine_code, const Targets *ptx, char text[TARGETS_TEXT_BYTES]);
