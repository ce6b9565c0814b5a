/* The client and the app share eight mailboxes in memory, each of which holds one message. */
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
    int descriptor; /* It is that of the mapped file, or -1. */
    int key;        /* It goes into init_data.xml, and is -1 with a mapped file. */
    int segment_id;
    volatile char *segment; /* It is NULL unless the memory is System V's. */
} Channels;

#define NO_CHANNELS ((Channels){.descriptor = -1, .key = -1})

/* Either kind of memory starts out filled with zeros. */
bool channels_open_file(Channels *channels, const char *path, Error *error);
bool channels_open_segment(Channels *channels, Error *error);
void channels_close(Channels *channels);

bool channel_is_full(const Channels *channels, Channel channel);
/* Gives false if the app has not read the previous message. */
bool channel_send(const Channels *channels, Channel channel, const char *text);
/* Gives NULL if there is no message. */
const char *channel_receive(Arena *arena, const Channels *channels, Channel channel);
