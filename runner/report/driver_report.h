/* Writes what is known of the host's GPUs and drivers, for `doctor`, reports and bug reports. */
#pragma once

#include "base/json.h"
#include "gpu/inventory.h"
#include "watch/observation.h"

/* Gives an object with "gpus", "opencl_processors" and "drivers". */
json_t *inventory_json(const Inventory *inventory);
/* Gives a line for each driver that has a device or a problem, such as "OpenCL: rusticl (OpenCL
 * 3.0), llvmpipe, driver 22.3.6". */
Words inventory_lines(Arena *arena, const Inventory *inventory);
/* Gives "given", "platforms", "libraries" and "versions" for --opencl-driver, and otherwise null.
 * `observation` may be NULL. */
json_t *chosen_driver_json(const Observation *observation);

/* A loader that works and a driver that is not installed are no news. */
bool is_worth_showing(const Driver *driver);
const char *short_version(Arena *arena, const DriverPlatform *platform);
const char *device_text(Arena *arena, const DriverDevice *device);
