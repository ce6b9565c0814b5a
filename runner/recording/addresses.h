/* Finds the buffer at an address. Buffers never overlap. */
#pragma once

#include "base/arena.h"
#include "probe/entry.h"

typedef struct AddressMap AddressMap;

AddressMap *addresses_new(Arena *arena);
/* Gives false if the range overlaps another. It must be neither empty nor wrap around. */
bool addresses_add(AddressMap *map, uint64_t address, uint64_t size, ObjectId buffer);
/* Removes the range that holds this address, if there is one. */
void addresses_remove(AddressMap *map, uint64_t address);
/* Gives 0 if there is none. */
ObjectId addresses_find(const AddressMap *map, uint64_t address);
