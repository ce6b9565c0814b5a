#pragma once

#include "slot/slot.h"

/* Gives what the client counts against a task's disk bound: the slot and the outputs. */
double disk_bytes_of(const Slot *slot);
