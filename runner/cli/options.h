/* Parses the command line. */
#pragma once

#include "batch/slurm.h"
#include "bisect/bisect.h"
#include "bundle/collect.h"
#include "replay/replay.h"
#include "report/exports.h"
#include "stress/scenario.h"
#include "task/request.h"
#include "tune/request.h"

typedef enum {
    COMMAND_RUN = 1,
    COMMAND_PREPARE = 2,
    COMMAND_CHECK = 4,
    COMMAND_LIST = 8,
    COMMAND_BISECT = 16,
    COMMAND_DOCTOR = 32,
    COMMAND_CAPTURE = 64,
    COMMAND_COMPARE = 128,
    COMMAND_BATCH = 256,
    COMMAND_MERGE = 512,
    COMMAND_EXPLAIN = 1024,
    COMMAND_PLAY = 2048,
    COMMAND_EXTRACT = 4096,
    COMMAND_STRESS = 8192,
    COMMAND_TUNE = 16384
} CommandId;

typedef struct {
    TaskRequest task;
    ReplayOptions replay;
    Words operands;
    bool json, verbose, help;
    Exports exports;

    Words builds;         /* These are all values of --app that are paths. */
    Words opencl_drivers; /* These are all values of --opencl-driver. */
    BisectRequest bisect;
    const char *reference; /* Explain compares with this driver. */
    uint64_t extracted_launch;
    struct {
        uint64_t first, last;
    } played_launches;
    bool writes_checksums;
    /* Capture uses these. */
    Collection capture;
    bool captures_all, captures_image;
    /* Batch uses these. */
    BatchOptions batch;
    SlurmOptions slurm;
    Words shard_words; /* Each shard of a Slurm array is given these. */
    StressOptions stress;
    TuneOptions tune;
} Options;

/* `words` are those after the command's name. `options->json` is set even if this fails. */
bool options_parse(Arena *arena, CommandId command, Words words, Options *options, Error *error);
const char *options_help(Arena *arena, CommandId command);

/* Refuses options that do not go together, and fills in those that follow from the rest. */
bool options_complete(Arena *arena, CommandId command, Options *options, Error *error);
/* Is a part of that: it finds the drivers that the values of --opencl-driver stand for. */
bool options_choose_drivers(Arena *arena, Options *options, Error *error);
