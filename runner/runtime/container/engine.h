/* The files of this folder share these. An engine is podman or Docker, as set up for one run. */
#pragma once

#include "base/child.h"
#include "runtime/runtime.h"
#include "task/dockerfile.h"

/* This variable leads the wrapper's calls to the engine's description. */
#define ENGINE_VARIABLE "BOINC_REPLAY_ENGINE"
/* With Docker, everything of ours has this label, whose value is the private name. */
#define OWNER_LABEL "boinc-replay"

typedef struct {
    const char *program;
    bool is_podman, has_network;
    const char *name;           /* The container, its image and its cgroup all have this name. */
    const char *directory;      /* This is the runtime's folder in the run directory. */
    const char *data_directory; /* The container may write only below this. */
    const char *temporary;      /* It has a short path, as podman needs for its sockets. */
    const char *store;          /* It holds all of podman's large files. */
    const char *search_path;    /* This is PATH without our stand-in for the engine. */
    pid_t mount_holder;         /* The engine runs in the mount namespace of this process, or 0. */
} Engine;

/* Gives the engine as the user has it, with no private store. Commands run in `directory`. */
bool engine_find(Arena *arena, const char *wanted, const char *directory, Engine *engine,
                 Error *error);
void engine_make_private(Arena *arena, Engine *engine, const char *data_directory);
/* Makes podman's store, and fails if the engine does not answer. */
bool engine_open(Arena *arena, const Engine *engine, Error *error);
bool engine_describe(const Engine *engine, Error *error);
bool engine_from_description(Arena *arena, const char *temporary, Engine *engine, Error *error);

Words engine_environment(Arena *arena, const Engine *engine);
/* Every process of a private podman has this NAME=VALUE. */
const char *engine_mark(Arena *arena, const Engine *engine);
/* Moves this process to where the engine's mounts are, and keeps its working directory. */
bool engine_enter(const Engine *engine);
/* `output` may be NULL. */
bool engine_run(Arena *arena, const Engine *engine, Words arguments, const char **output,
                Error *error);
/* Does the same even after Ctrl-C, and gives "" on failure. */
const char *engine_tidy(Arena *arena, const Engine *engine, Words arguments);
/* Gives the program that links a podman container to the network, or NULL. */
const char *podman_network(Arena *arena);

/* Puts the images where the engine's build finds them. */
bool images_provide(Arena *arena, const Engine *engine, const Slot *slot, Words images,
                    bool may_pull, Error *error);
/* Fails if building would fetch something that the user has not allowed. */
bool check_downloads(const Engine *engine, const Dockerfile *dockerfile, Error *error);
bool check_images(Arena *arena, const Engine *engine, Words images, Error *error);

/* These turn the words after the wrapper's verb into a whole call for the engine. */
bool create_call(Arena *arena, const Engine *engine, Words given, Words *call, Error *error);
typedef struct {
    Words call;
    const char *tag; /* The wrapper knows the image by this name. */
    Dockerfile dockerfile;
} Build;
bool build_call(Arena *arena, const Engine *engine, Words given, Build *build, Error *error);

/* The cleaner removes all that the engine has made, when it is told to or when we die. */
bool cleaner_start(Engine *engine, Child *cleaner, Error *error);
void cleaner_finish(Child *cleaner);
void remove_container(const Engine *engine);
