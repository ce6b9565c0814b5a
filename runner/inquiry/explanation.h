/* An explanation says what goes wrong, whose fault that is, and which experiments show it. */
#pragma once

#include "base/index.h"
#include "experiment/experiment.h"
#include "player/launch_checksums.h"
#include "reproducer/excerpt.h"

typedef enum { BLAME_NOBODY, BLAME_APP, BLAME_DRIVER } Blame;

typedef enum {
    FAULT_NONE,
    FAULT_WRONG_VALUE,
    FAULT_UNINITIALISED_READ,
    FAULT_OUT_OF_BOUNDS,
    FAULT_RACE,
    FAULT_HOST_MEMORY,
    FAULT_MISSING_SYNC,
    FAULT_BUILD_FAILURE,
    FAULT_API_ERROR,
    FAULT_CRASH, /* Reports call this "fault". */
    FAULT_HANG,
    FAULT_ROUNDING
} FaultKind;

typedef struct {
    const char *name;    /* This is short, as in "guard zones". */
    const char *outcome; /* This is one or more whole sentences. */
} ExperimentOutcome;

typedef LIST(ExperimentOutcome) ExperimentOutcomes;

typedef struct {
    const char *buffer; /* This reads like "argument 0 (uint* out)". */
    ValueDifference difference;
} BufferDifference;

typedef LIST(BufferDifference) BufferDifferences;

typedef struct {
    Blame blame;
    FaultKind kind;
    uint64_t launch; /* This is 0 if no launch is named. */
    const char *kernel;
    /* The first line says what goes wrong, and further lines give the evidence. Without blame, the
     * last says what would decide. No line begins with the word for the blame. */
    Words summary;
    BufferDifferences differences;
    /* The difference is one that correct drivers may make, so the search has to go on. */
    bool is_harmless;
    bool is_unstable;             /* The suspect gives different answers to the same launch. */
    bool reference_looks_wrong;   /* The witnesses side with the suspect. */
    bool reproducer_misses_fault; /* It was tried on the suspect, and nothing went wrong. */
    /* If not 0, the driver returns from a blocking write of this size before it is complete. */
    uint64_t early_write_size;
    const struct HandOver *hand_over; /* If set, the work on its reproducer has come this far. */
} Conclusion;

typedef struct {
    EntryNumber entry; /* This is 0 if there is none. */
    bool was_ignored;  /* The app went on to launch kernels all the same. */
} FailedCall;

/* Only inquiry/survey.c and cuda_code.c use this, to keep their answers. */
typedef struct {
    bool knows_atomics, uses_atomics, knows_failure;
    FailedCall lasting_failure;
    Index kernel_codes;
} Survey;

/* This is a CUDA device, as one library offers it. */
typedef struct {
    const char *name; /* This is the name of its PlayerDriver. */
    const char *model, *library;
    long number;
    unsigned capability;
} CudaCard;

/* A launch once gave a value in which just this bit was wrong. */
typedef struct {
    const char *kernel;
    uint64_t address;
    unsigned bit; /* It is counted in a word of four bytes. */
    bool is_in_unwritten_page;
} BitFlip;

typedef LIST(BitFlip) BitFlips;

typedef struct {
    LIST(CudaCard) cards;             /* The first is the suspect. */
    const LaunchChecksums *checksums; /* These are a good host's, or it is NULL. */
    BitFlips flips;
    const char *sanitizer_problem; /* This says why compute-sanitizer is of no use, or is NULL. */
} CudaInquiry;

/* All parts of `explain` share this. */
typedef struct {
    Arena *arena;
    Experiment *experiment;
    const Recording *recording;
    const PlayerDriver *suspect;
    const PlayerDriver *reference; /* This is NULL if there is none. */
    /* These are the other installed drivers that have a device, without Oclgrind. */
    LIST(PlayerDriver) others;
    /* The recording is of an earlier run that passed, and the reference reads back the same. */
    bool recording_sides_with_reference;
    bool recording_sides_with_suspect;
    bool recording_is_good; /* It is of an earlier run that passed. */
    bool plays_vary;        /* Even plain plays read back other values, perhaps through atomics. */
    /* A play on the suspect gave just the recorded values, and the other side did not. So what goes
     * wrong does not come by chance. */
    bool fault_recurs;
    /* A steered play on the suspect reached the end, and read back just the recorded values. */
    bool play_is_as_recorded;
    RecordedApi api; /* It is a guess until the app has been recorded. */
    Survey survey;
    CudaInquiry cuda;
    Words limits;          /* These sentences say what an answer without a lead leaves open. */
    Words run_directories; /* The app has been run in these since the start or the resuming. */
    double stall_seconds;
    double play_seconds; /* The latest play of the whole recording took this long. */
    ExperimentOutcomes outcomes;
    const char *lost_reference; /* This tells of the first that could not serve, or is NULL. */
} Inquiry;

/* Adds an experiment to the report, and shows it as progress. */
PRINTF_LIKE(3) void add_outcome(Inquiry *inquiry, const char *name, const char *format, ...);

/* Adds a line to the summary. Without blame, the last stays the one that says what would decide. */
void add_sentence(Arena *arena, Conclusion *conclusion, const char *sentence);

/* Starts a player on the inquiry's recording. */
bool start_play(Arena *arena, const Inquiry *inquiry, const PlayerDriver *driver,
                PlayerOptions options, Player *player);
FaultKind kind_of_stop(const PlayStop *stop);

/* Each gives NULL for the first value of its type. */
const char *blame_word(Blame blame);
const char *fault_word(FaultKind kind);
