/* Works out the environment that systemd gives a service. */
#pragma once

#include "service/settings.h"

/* The client keeps its data where it is started. Gives NULL if the unit does not tell. */
const char *real_data_directory(Arena *arena, const Service *service);
/* Gives the folders in which the unit's client keeps its data and its settings. */
Words service_client_folders(Arena *arena, const Service *service);
/* `data_directory` takes the place of the client's own, as HOME and in other values. The result
 * may hold secrets from an EnvironmentFile, so it must never be shown or stored. */
bool service_environment(Arena *arena, const Service *service, const char *data_directory,
                         Words *environment, Error *error);
