/* Decides whether the host has room for one more task beside those that are running. */
#pragma once

#include "batch/worker.h"

/* This is what one worker wants or holds of the host. */
typedef struct {
    Child worker;
    Job *job;
    const char *run_directory;
    WorkerStatus status;
    AssignedDevices assigned;
} ResourceClaim;

typedef LIST(ResourceClaim) ResourceClaims;

typedef struct {
    long processors;
    Devices devices;
    size_t most_sleeping;
    double memory_bytes;      /* This much memory was available at the start. */
    double largest_app_bytes; /* This is the most memory that a finished app has held. */
    ResourceClaims claims;
} Host;

Host host_for(Arena *arena, const BatchPlan *plan);
long idle_processors(const Host *host);
size_t claims_in_state(const Host *host, WorkerState state);
/* Returns true if the claim fits, and assigns its devices. A task that needs more than the host has
 * fits when nothing else is running. */
bool claim_fits(const Host *host, ResourceClaim *claim);
