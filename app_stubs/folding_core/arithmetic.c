/* This simulation is one number, which depends on every step before. */
#include <stdio.h>
#include <string.h>

#include "core.h"

static uint32_t state;

void simulation_start(void)
{
    state = (uint32_t)word_number("seed", 1);
    if (word("unrepeatable"))
        state = (uint32_t)(uint64_t)(host_seconds() * 1e6) + (uint32_t)host_pid();
}

void simulation_advance(int steps)
{
    while (steps-- > 0)
        state = state * 1664525 + 1013904223;
}

Bytes simulation_checkpoint(void)
{
    return bytes_copy(&state, sizeof state);
}

void simulation_restore(Bytes checkpoint)
{
    if (checkpoint.size == sizeof state)
        memcpy(&state, checkpoint.data, sizeof state);
}

Bytes simulation_positions(void)
{
    char text[32];
    return bytes_copy(text, (size_t)snprintf(text, sizeof text, "%lu\n", (unsigned long)state));
}
