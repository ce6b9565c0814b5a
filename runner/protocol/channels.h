/* The shared memory between client and app: eight mailboxes of one message each. */
#pragma once

#include "base/error.h"

enum { CHANNEL_BYTES = 1024 };

typedef enum {
    TO_APP_CONTROL = 0,
    TO_APP_HEARTBEAT = 4,
    FROM_APP_STATUS = 5,
    FROM_APP_TRICKLE = 6,
    TO_APP_TRICKLE = 7
} Channel;

typedef struct {
    int descriptor; /* of the mapped file, or -1 */
    int key;        /* for init_data.xml: -1 with a mapped file */
    int segment_id;
    volatile char *segment; /* System V, or NULL */
} Channels;

#define NO_CHANNELS ((Channels){.descriptor = -1, .key = -1})

/* Both start out zeroed. */
bool channels_open_file(Channels *channels, const char *path, Error *error);
bool channels_open_segment(Channels *channels, Error *error);
void channels_close(Channels *channels);

bool channel_is_full(const Channels *channels, Channel channel);
/* False if the last message has not been read. */
bool channel_send(const Channels *channels, Channel channel, const char *text);
/* Gives NULL if there is no message. */
const char *channel_receive(Arena *arena, const Channels *channels, Channel channel);
