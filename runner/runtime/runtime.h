/* A runtime is where an app's program runs. Code outside this folder reads a row's fields and calls
 * the functions below, and never asks which row it has. */
#pragma once

#include "inspect/description.h"
#include "process/app_process.h"
#include "process/launch.h"
#include "slot/slot.h"

/* The user sets these with options. A path is NULL if the user gave none. */
typedef struct {
    const char *wine_prefix;
    const char *container_engine;
    bool pulls_images, has_container_network;
    const Words *base_environment; /* This becomes the setup's. */
} RuntimeOptions;

/* This says how to start the app of one run. */
typedef struct RuntimeSetup {
    const struct Runtime *runtime;
    const Slot *slot;
    AppView view;          /* It starts as the row's, and the slot gets it after `prepare`. */
    const char *directory; /* It is the runtime's own folder in the run directory, or NULL. */
    const char *program;   /* This is the file to execute: the app, or a loader for it. */
    Words argv;            /* The app's own arguments come last. */
    Words variables;       /* The app's environment differs from ours by these. */
    const Words *base_environment; /* If it is set, they differ from this one instead. */
    Words shared_folders;    /* The runtime also writes in these, outside the run directory. */
    const char *stderr_path; /* The app's standard error goes here when there is no tool. */
    /* If the app cannot share memory with us, this is the warning that says why. */
    const char *no_messages_warning;
    void *state; /* Only the runtime's own functions use it. */
} RuntimeSetup;

/* This says how one start ended, where the runtime knows more than Linux does. Each text may be
 * NULL. */
typedef struct {
    bool has_code;
    uint32_t code;         /* This is the whole exit code, of which Linux sees 8 bits. */
    const char *code_text; /* It is NULL for a code that reads like any other exit status. */
    const char *crash;     /* It quotes the evidence that the app crashed. */
    const char *obstacle;  /* It says what the app lacked in order to start. */
} RuntimeEnd;

/* The host must have this installed. If it has not, `path` is NULL or names no file. */
typedef struct {
    const char *name, *path, *problem, *remedy;
} HostPart;
typedef LIST(HostPart) HostParts;

/* This is what a command means to do with the app. */
typedef struct {
    bool has_client;  /* A process of ours exchanges messages with it. */
    bool is_prepared; /* The user starts it, after we have gone. */
    bool is_in_service, is_disturbed;
} RuntimeUse;

/* Each function except `runs_program` may be NULL, if the runtime has nothing to do there. */
typedef struct Runtime {
    const char *name;
    const Platform *platform;        /* It runs the programs of this platform. */
    bool (*suits)(const Task *task); /* Of those, it takes only these tasks. */
    /* Fails for a use that would be unsafe, or would prove nothing. */
    bool (*check_use)(const Task *task, RuntimeUse use, Error *error);

    /* These start the app. `prepare` is called once, and finds the setup filled in for a Linux
     * program. `begin` is called before each start, with the launch that is to follow. */
    const char *folder;
    const char *unset_variable;
    bool fixed_addresses; /* Its programs may fail if the kernel randomises their addresses. */
    bool (*prepare)(Arena *arena, const RuntimeOptions *options, RuntimeSetup *setup, Error *error);
    bool (*begin)(Arena *arena, const RuntimeSetup *setup, const Launch *launch, bool shares_memory,
                  Error *error);

    /* Gives the client's pid as the app would see it. It is called after `begin`. */
    long (*client_id)(const RuntimeSetup *setup);
    /* Sends what stands for SIGINT, and gives false if it could not. */
    bool (*interrupt)(const RuntimeSetup *setup, pid_t app);

    /* These tell which processes are the app's. */
    bool (*runs_program)(pid_t pid, const char *program);
    bool executes_program; /* The kernel executes the app's file, so a lease on it sees that. */
    const char *services;  /* These patterns match the names of the runtime's own processes. */
    bool hides_timers;     /* A process that seems to wait for ever may have a timer elsewhere. */
    /* This is set if the app only manages a payload, which does the work somewhere else. */
    const struct PayloadAccess *payload;

    /* These patterns match the variables that it reads, which a bug report records, and those of
     * them that choose programs, which the replay of a report must not set. */
    const char *variables, *program_variables;

    AppView view; /* This is how the app spells paths and finds its client. */

    /* These read the end and clean up. `end` is called after each `begin`, even a failed one.
     * `exit` is NULL if the start could not be watched. `clean_up` is called once, at the end. */
    RuntimeEnd (*end)(Arena *arena, const RuntimeSetup *setup, const Launch *launch,
                      const Exit *exit);
    void (*clean_up)(const RuntimeSetup *setup);

    /* These say what the host lacks. The first is given programs of every format. */
    void (*check_program)(Arena *arena, Description *description);
    void (*list_parts)(Arena *arena, HostParts *parts);
} Runtime;

const Runtime *runtime_of(const Task *task);
bool runtime_check_use(const Task *task, RuntimeUse use, Error *error);
/* Chooses the runtime for the slot's task, and gives the slot that runtime's view. */
bool runtime_prepare(Arena *arena, const RuntimeOptions *options, const char *run_directory,
                     Slot *slot, Words variables, RuntimeSetup *setup, Error *error);
/* Gives our own environment with `variables` applied, less what the runtime must not inherit. */
Words runtime_environment(Arena *arena, const Runtime *runtime, Words variables);
/* Does the same for what a run starts, whose environment may be a service's. */
Words launch_environment(Arena *arena, const RuntimeSetup *setup, Words variables);

/* These ask every runtime. */
bool runtime_reads_variable(const char *name);
bool runtime_variable_chooses_programs(const char *name);
Words runtime_folders(Arena *arena);
HostParts runtime_parts(Arena *arena);
Description runtime_describe(Arena *arena, const LibrarySearch *search);
