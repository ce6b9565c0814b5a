/* Starts, watches and ends the process of a steered player. Only player.c uses this. */
#pragma once

#include "base/child.h"
#include "player/channel.h"

typedef struct PlayerProcess {
    Arena *arena;
    Child child;
    SharedView progress, contents;
    int notices;
    off_t notices_read;
    Buffer received;
    double stall_seconds;
    size_t checksums_due;
} PlayerProcess;

/* Each of these gives false after setting `player->stop`. */
bool process_start(const char *recording, const PlayerDriver *driver, const char *folder,
                   Player *player);
/* Waits for the reply to the last request. Its body is valid until the next call. */
bool process_await_reply(Player *player, MessageHeader *header, Bytes *body);
PRINTF_LIKE(3) bool player_stop(Player *player, PlayEnding ending, const char *format, ...);

/* Turns a failure into PLAY_CANNOT if the recording is incomplete, since that may be the cause. */
void excuse_if_incomplete(Player *player);

/* The shared files stay open, so that the last notices can be read. */
void process_kill(PlayerProcess *process);
/* This is the same for a player that is not stuck, and whose tool may have more to say. */
void process_end(PlayerProcess *process);
