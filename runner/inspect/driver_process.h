/* A GPU driver may crash or hang, so it is loaded only in a child process. The child sends its
 * answers as one JSON value a line. They do not pass through its standard output, since a driver
 * may print there. */
#pragma once

#include "base/child.h"
#include "base/json.h"

enum { DRIVER_TIMEOUT_SECONDS = 20 };

/* This runs in the child, and passes `channel` to `driver_process_send`. */
typedef void DriverQuery(FILE *channel);

/* The child gets `variables` (NAME=VALUE), because they can choose drivers and hide devices. */
Child driver_process_start(DriverQuery *query, Words variables);
/* Sends the message at once, and releases it. */
void driver_process_send(FILE *channel, json_t *message);

/* Returns an array of the messages that have come since the last call. It never waits. */
json_t *driver_process_receive(const Child *child);
/* Waits for the child to exit, kills it after `seconds`, and returns the remaining messages. */
json_t *driver_process_finish(Child *child, double seconds);

/* Sets the function pointer `pointer`, and is false if the library has no such function. */
#define LOAD_FUNCTION(pointer, library, name) (*(void **)&(pointer) = dlsym(library, name))
