/* Reads the use, memory and power of NVIDIA's cards through NVML. Its calls hang when the driver
 * does, so they are made in a child process. */
#pragma once

#include "inspect/driver_process.h"

/* The child sends a reading of every card straight away, then once a second, and once more when it
 * is asked to finish. A reading is a message with these members:
 *
 *   index, pci, name            say which card it is.
 *   taken_at                    is in seconds on the monotonic clock.
 *   utilisation, watts, joules  describe the whole card. Utilisation runs from 0 to 1.
 *   free_memory_share           is 0 if the card admits only one process at a time.
 *   processes                   lists objects with pid, memory_bytes and utilisation.
 *
 * A figure that the driver does not give is null or absent. */
Child nvml_start(void);
