/* The client writes init_data.xml anew before each start of the app. */
#pragma once

#include "protocol/protocol.h"

bool init_data_write(const Connection *connection, pid_t client, const Checkpoint *checkpoint,
                     Error *error);
