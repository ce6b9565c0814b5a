/* Plays a recording up to one launch, and writes that launch as a reproducer. */
#pragma once

#include "player/player.h"

typedef struct {
    const char *recording;
    uint64_t launch;
    PlayerDriver driver;
    const char *out; /* This is the folder as the user named it. */
    double stall_seconds;
    void (*status)(void *context, const char *text); /* This shows how far the play has come. */
    void *context;
} ExtractRequest;

typedef struct {
    const char *folder, *kernel;
    const char *command;           /* This builds and runs the reproducer. */
    const char *platform, *device; /* The expected values are those of this device. */
    bool has_expected;             /* This is false if the launch goes wrong there. */
    Words warnings;                /* Each is one or more sentences. */
} Extraction;

bool extract_launch(Arena *arena, const ExtractRequest *request, Extraction *extraction,
                    Error *error);
