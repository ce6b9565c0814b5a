/* The client's half of the conversation with an app. Nothing is ever uploaded. */
#pragma once

#include "slot/slot.h"
#include "watch/channels.h"
#include "watch/observation.h"

typedef struct {
    const Slot *slot;
    Channels channels;
    bool heartbeat_sent, upload_notice_due;
    bool reports_fraction;
    double last_fraction;
} ClientSide;

bool client_side_open(ClientSide *client, const Slot *slot, Error *error);
/* One round of messages, due once a second. True if the fraction done or the checkpoint changed. */
bool client_side_exchange(ClientSide *client, pid_t app, Observation *observation);
