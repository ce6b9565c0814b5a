/* --gpu-wait block: has the driver put a waiting thread to sleep. */
#pragma once

#include "probe/cuda/cupti.h"

/* Call on the way into each driver call that makes a context or an event, or sets their flags. */
void make_waits_block(const CuptiCall *call);
