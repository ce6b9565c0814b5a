/* Looks for faults that only the live app has: host memory that is used while the driver owns it,
 * missing waits, and a reliance on what new buffers hold. */
#pragma once

#include "inquiry/live.h"

/* The conclusion has FAULT_NONE if it finds none. */
bool examine_host_side(LiveApp *app, Conclusion *conclusion, Error *error);
/* This is the part of it that needs only the recording. It blames nobody. */
bool examine_hazards(Inquiry *inquiry, Conclusion *conclusion, Error *error);
