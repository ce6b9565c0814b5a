/* Some apps only manage a container, and the work is done by the programs in it: the payload. What
 * such an app says of its CPU time and its checkpoints proves nothing, so the payload is watched in
 * its place. */
#pragma once

#include "runtime/runtime.h"

/* A tool that brings the host's libraries finds the host's files below this folder. */
#define HOST_FILES "/.boinc-replay"

/* This is what the engine has told so far. Each text may be NULL. */
typedef struct {
    bool is_building, was_started;
    int build_status; /* The engine's build exited with this. */
    bool is_running;
    /* This is the container's first process. It is 0 if that has gone, or cannot be seen. */
    pid_t first;
    bool is_out_of_sight; /* The engine runs it where we see no processes, as in a VM. */
    /* These are known only once the app has removed the container. The status is as a shell gives
     * it, so 139 may stand for SIGSEGV. */
    bool has_exited, was_cut_off, ran_out_of_memory;
    int status;
    double seconds; /* The container ran for so long by the engine's clock, or it is NAN. */
    const char *engine_error; /* The engine could not do this, and the app gave up. */
    const char *refusal;      /* The tool or the driver cannot work in the image. */
    const char *probe_obstacle;
} Payload;

/* This is what a run wants in the container. All paths are the host's. */
typedef struct {
    const char *log, *build_log; /* The container's and the build's output go here. */
    Words variables;
    Words visible, writable; /* These have the same paths inside. */
    Words below_host_files;  /* These are visible below HOST_FILES. */
    /* The variables of the probes are left out unless this library loads in the image. */
    const char *probe;
    Words probe_variables;
    Words drivers; /* These libraries must load in the image. */
    /* The image's command takes the place of APP_PLACEHOLDER in the first command. The second one
     * succeeds if the tool can run in the image. */
    Words tool, tool_trial;
    const char *tool_name;
    bool tool_needs_dynamic_command;
} PayloadNeeds;

typedef struct PayloadAccess {
    /* This is called once, before the first start. */
    bool (*provide)(Arena *arena, const RuntimeSetup *setup, const PayloadNeeds *needs,
                    Error *error);
    Payload (*look)(Arena *arena, const RuntimeSetup *setup);
} PayloadAccess;
