/* Reaches into a task's container. boinc-replay and the go-between are different processes, so they
 * tell each other things through notes, which are small files in the runtime's folder. */
#pragma once

#include "runtime/payload.h"

extern const PayloadAccess container_payload;

/* Call this before each start, since the notes are about one container. */
void container_forget_payload(const RuntimeSetup *setup);

/* The go-between makes each of the wrapper's calls through this. */
typedef struct {
    const char *directory; /* This is the runtime's folder. */
    Words engine;          /* The real program, with the options that every call has. */
    Words environment;
    const char *container;
} EngineCall;

/* `arguments` begin with the verb, and for `create` they end with the image. It gives the status
 * with which the go-between is to exit. */
int container_call_engine(Arena *arena, const EngineCall *call, Words arguments);

/* The rest is shared by this module's files. */
#define NOTE_BUILDING "building"
#define NOTE_BUILD_FAILED "build-failed"
#define NOTE_STARTED "started"
#define NOTE_END "end"
#define NOTE_ENGINE_ERROR "engine-error"
#define NOTE_REFUSAL "refusal"
#define NOTE_PROBE_OBSTACLE "probe-obstacle"

void note_write(const char *directory, const char *name, const char *text);
/* Gives NULL if there is no such note. */
const char *note_read(Arena *arena, const char *directory, const char *name);
void note_remove(const char *directory, const char *name);
PayloadNeeds needs_read(Arena *arena, const char *directory);

/* Gives what the engine prints on both streams. */
const char *ask_engine(Arena *arena, const EngineCall *call, Words arguments, int *status);
/* Adds what the run needs to the arguments of `create`, in which `start` takes the verb's place. It
 * fails if the image cannot have that. */
bool add_needs(Arena *arena, const EngineCall *call, Words start, Words *arguments, Error *error);
