/* Answers questions that take a walk through the whole recording. Each is answered only once. */
#pragma once

#include "inquiry/explanation.h"

/* Gives true if any program of the recording may fill a list in atomic order. */
bool recording_uses_atomics(Inquiry *inquiry);
/* Gives the first call that failed for the app and that the app did not get through later. */
FailedCall first_lasting_failure(Inquiry *inquiry);
/* Gives true if the app may have read back more after the recording's end. */
bool recording_ends_early(const Inquiry *inquiry);
