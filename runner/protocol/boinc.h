/* These are the parts of the BOINC client that the rows of the protocol table use. */
#pragma once

#include "protocol/protocol.h"

/* client_side.c is the client's half of the messages in shared memory. Nothing is ever uploaded. */
bool client_side_open(Connection *client, Error *error);
AppStatus client_side_exchange(Connection *client, pid_t app);
void client_side_save_checkpoint(const Connection *client, const Checkpoint *checkpoint,
                                 double fraction_done);
bool client_side_ask_to_quit(const Connection *client);
bool client_side_set_suspended(const Connection *client, bool is_suspended);
bool client_side_has_unread_request(const Connection *client);

/* The client writes init_data.xml anew before each start of the app. */
bool init_data_write(const Connection *connection, pid_t client, const Checkpoint *checkpoint,
                     Error *error);

/* Gives the inside of <host_info>. On the host that the client described, that description is used
 * as it stands. Elsewhere the processor, memory and system are this host's, since an app may choose
 * its instructions by them. */
const char *host_info_text(Arena *arena, const Client *client, const char *slot_directory);
/* Each of `facts` is TAG=VALUE, and replaces or adds that element. */
const char *host_info_with(Arena *arena, const char *text, Words facts);
