/* Tells which device files a unit lets its processes open, by the rules of DevicePolicy= and
 * DeviceAllow=. Whether the files can be seen, and their own permissions, are other matters. */
#pragma once

#include "service/settings.h"

/* Every service may use these, unless its policy is strict. */
#define STANDARD_DEVICES "/dev/null|/dev/zero|/dev/full|/dev/random|/dev/urandom|/dev/tty|/dev/pts"

bool service_restricts_devices(const Service *service);
/* Gives true if the file may be opened for reading and writing, as a GPU's driver does. */
bool service_allows_device(const Service *service, const char *path);
