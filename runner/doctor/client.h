/* Checks whether the BOINC client of this host can use its GPUs. Nothing here opens a device. */
#pragma once

#include "doctor/doctor.h"
#include "service/settings.h"

/* Adds a check of each of the GPUs' device files, for the service and for any client that runs
 * apart from it. `service` is NULL if the client has none. */
void check_client_devices(Arena *arena, const Service *service, HostChecks *checks);
/* Adds a check of each GPU against those that the client found when it last started. `restart` is
 * the remedy's words for restarting it. */
void check_client_gpus(Arena *arena, const Inventory *inventory, const char *data_directory,
                       const char *restart, HostChecks *checks);
/* `service` may be NULL. */
const char *restart_text(Arena *arena, const Service *service);
HostCheck unknown_check(Arena *arena, const char *name, const char *why);
