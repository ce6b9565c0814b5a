/* Finds the modules that some launches need. A kernel reaches the variables of another module only
 * through a pointer, so a module that nothing points to can be left out. */
#pragma once

#include "snapshot/snapshot.h"

typedef LIST(const ProgramState *) Modules;

typedef struct {
    Arena *arena;
    Modules needed;
    BufferStates others; /* These variables are of the other modules, and sorted by address. */
} ModuleSearch;

ModuleSearch module_search_begin(Arena *arena, BufferStates buffers);
void module_search_add(ModuleSearch *search, const ProgramState *module);
void module_search_address(ModuleSearch *search, uint64_t address);
/* Adds the modules to which any pointer among these bytes leads. */
void module_search_bytes(ModuleSearch *search, Bytes bytes);
void module_search_arguments(ModuleSearch *search, const KernelState *kernel);
/* This comes last, since it also follows the pointers in the variables of the modules so far. */
void module_search_memory(ModuleSearch *search, const DeviceMemory *memory);
/* This also adds the module of each variable that is changed. */
void module_search_changes(ModuleSearch *search, Patches changes);

bool modules_have(Modules modules, ObjectId id);
/* The kernel's own module is the first. */
Modules snapshot_modules(Arena *arena, const Snapshot *snapshot);
