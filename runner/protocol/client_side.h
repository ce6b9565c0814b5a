/* The BOINC client's half of the messages in shared memory. Nothing is ever uploaded. */
#pragma once

#include "protocol/protocol.h"

bool client_side_open(Connection *client, Error *error);
AppStatus client_side_exchange(Connection *client, pid_t app);
void client_side_save_checkpoint(const Connection *client, const Checkpoint *checkpoint,
                                 double fraction_done);
bool client_side_ask_to_quit(const Connection *client);
