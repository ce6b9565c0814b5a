/* Chooses the devices and libraries that `explain` works with for CUDA. */
#pragma once

#include "inquiry/explanation.h"

/* Gives true if this value of --reference can only be meant for CUDA. */
bool is_cuda_reference(const char *given);
/* Fails for a value of --reference that cannot serve, as far as that shows before any run. */
bool check_cuda_reference(Inquiry *inquiry, const char *given, Error *error);

typedef struct {
    long device;
    bool is_certain; /* Otherwise a device of the recorded model is preferred to another. */
} SuspectChoice;

/* Makes the suspect a driver with one device, and sets the reference. Without `given`, the other
 * devices become the inquiry's other drivers. */
bool find_cuda_drivers(Inquiry *inquiry, const char *given, SuspectChoice choice, Error *error);

/* Gives the suspect with its kernels compiled from PTX, or NULL if none of them has PTX. */
const PlayerDriver *ptx_for_recording(Inquiry *inquiry);
const PlayerDriver *driver_from_ptx(Arena *arena, const PlayerDriver *driver, bool is_optimised);

/* Gives the reference if it is another device or library than the suspect, and otherwise NULL. */
const PlayerDriver *independent_witness(const Inquiry *inquiry);
bool is_own_cuda_reference(const Inquiry *inquiry);
/* Without an independent witness, these compare the suspect with itself. */
bool witness_is_same_model(const Inquiry *inquiry);
bool witness_is_same_card(const Inquiry *inquiry);
bool witness_has_same_library(const Inquiry *inquiry);
