/* Reads from a recording which commands may still be running at a given call, and what may overtake
 * one of them. Calls are numbered as by FORCE_SERIAL. */
#pragma once

#include "base/answer.h"
#include "recording/recording.h"

typedef struct {
    uint64_t call;
    uint64_t launches; /* This counts them up to and including the command. */
    EntryNumber entry;
    EntryType type;
    ObjectId queue;
} PendingCommand;

typedef LIST(PendingCommand) PendingCommands;

/* Gives the latest commands that the app does not know to have ended when that call returns, from
 * the oldest on. There are none if the recording does not tell the numbers of its calls. */
PendingCommands pending_commands(Arena *arena, const Recording *recording, uint64_t call);

typedef struct {
    EntryNumber
        later;       /* Nothing orders this command after the late one. It is 0 if there is none. */
    ObjectId buffer; /* Both name this one and one may write to it, or this is 0. */
    uint64_t sharing_commands; /* So many such commands share a buffer, and `later` is the first. */
    /* Both kernels use atomics whose outcome depends on their order. */
    Answer use_atomics;
    bool changes_source; /* The late command is a write, and the app changes its source too soon. */
    uint64_t changed_byte;
} Overtaking;

/* This is for a run in which `late` is held back, and each call after `last_call` is waited for. */
Overtaking find_overtaking(const Recording *recording, PendingCommand late, uint64_t last_call);
