/* This is the client's side of Folding@home's protocol. Only the table of protocols uses it. */
#pragma once

#include "protocol/protocol.h"

extern const ListedExit core_exits[];
extern const Setback core_setbacks[];

bool folding_clear_unit(const Connection *connection, pid_t client, const Checkpoint *checkpoint,
                        Error *error);
bool folding_open(Connection *connection, Error *error);
AppStatus folding_exchange(Connection *connection, pid_t app);
bool folding_ask_to_quit(const Connection *connection);
