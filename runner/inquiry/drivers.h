/* Chooses the drivers that `explain` works with. */
#pragma once

#include "inquiry/explanation.h"

/* `choice` may be NULL, for the drivers that the app finds by itself. */
const PlayerDriver *driver_of_choice(Arena *arena, const OpenclChoice *choice, Words variables);
/* Fills in the inquiry's other drivers. If the suspect was not chosen, it becomes the installed
 * driver that made the recording, or else one with a GPU. */
bool find_other_drivers(Inquiry *inquiry, Error *error);
/* Gives Oclgrind as a driver, or NULL if it is absent or would take too long for the recording. */
const PlayerDriver *simulator_for_recording(Inquiry *inquiry);
/* Gives true if the driver has a device, and no GPU. */
bool has_only_processor(const PlayerDriver *driver);
/* Fails with the driver's problem if it does not load or has no device. */
bool check_driver_works(const PlayerDriver *driver, Error *error);
/* Gives true if the reference is the suspect's own library. */
bool is_own_reference(const Inquiry *inquiry);
