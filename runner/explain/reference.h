/* Plays the recording on the suspect beside the best reference that can play it. */
#pragma once

#include "explain/free_play.h"

/* It tries the user's reference, the other drivers, and Oclgrind or PTX, and makes the one that
 * serves the inquiry's reference. If none does, the suspect is compared with itself. `tested` is
 * the suspect's side, and `stall_seconds` the limit for any other. */
bool play_beside_reference(Inquiry *inquiry, Side tested, double stall_seconds, FreePlay *play,
                           Error *error);
/* Adds the experiment that tells how the plays agree with each other and with the recording. */
void report_free_play(Inquiry *inquiry, const FreePlay *play);
