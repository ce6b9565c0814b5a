/* The numbers and names are those of ExitCode.h in Folding@home's client. */
#include "protocol/folding.h"

#define ANOTHER_CORE "Try a fresh or newer copy of the core, with --app PATH."
#define ANOTHER_COPY                                                                               \
    "Check that wudata_01.dat was copied whole, and that the unit is for this core."
#define SEE_GPUS "See which GPUs and drivers work here: boinc-replay doctor"

const ListedExit core_exits[] = {
    {0, EXIT_FAILED, "FAILED_1", "it failed, since a core that succeeds exits with 100", NULL},
    {1, EXIT_FAILED, "FAILED_2", "it failed, and its status does not say why", NULL},
    {97, EXIT_FAILED, "SMP_MISMATCH", "the number of processors does not suit the unit", NULL},
    {98, EXIT_RESTART, "CORE_RESTART", "it asked to be started again", NULL},
    {99, EXIT_FAILED, "CORE_STARTUP_ERROR", "it could not start up", NULL},
    {100, EXIT_FINISHED, "FINISHED_UNIT", "it finished the unit", NULL},
    {101, EXIT_FAILED, "SPECIAL_EXIT", "it did a special job, and not the unit", NULL},
    {102, EXIT_QUIT, "INTERRUPTED",
     "it says that it was interrupted, as some cores also do after an error", NULL},
    {103, EXIT_NO_CLIENT, "CLIENT_DIED", "it found that its client had gone", NULL},
    {110, EXIT_FAILED, "CORE_OUTDATED", "it is too old for this unit", ANOTHER_CORE},
    {111, EXIT_FAILED, "BAD_FILE_FORMAT", "it does not know the format of the unit's file",
     ANOTHER_COPY},
    {112, EXIT_FAILED, "BAD_FRAME_CHECKSUM", "a frame that it had saved is damaged", NULL},
    {113, EXIT_FAILED, "BAD_CORE_FILES", "its own files are damaged", ANOTHER_CORE},
    {114, EXIT_FAILED, "BAD_WORK_UNIT",
     "it gave the unit up as bad, which a driver or a GPU can also cause", NULL},
    {115, EXIT_FAILED, "BAD_ARGUMENTS", "it refused its arguments", NULL},
    {116, EXIT_FAILED, "MISSING_WORK_FILES", "it did not find the unit's files", NULL},
    {117, EXIT_FAILED, "FILE_IO_ERROR", "it could not read or write a file",
     "See whether the disk is full."},
    {118, EXIT_FAILED, "BAD_WORK_CHECKSUM", "the unit's file is damaged", ANOTHER_COPY},
    {119, EXIT_FAILED, "MALLOC_ERROR", "it ran out of memory", NULL},
    {120, EXIT_FAILED, "CORE_IS_ABSENT", "a part of the core is missing", ANOTHER_CORE},
    {121, EXIT_FAILED, "UNKNOWN_ERROR", "it met an error that it does not know", NULL},
    {122, EXIT_FAILED, "UNSTABLE_MACHINE", "it holds this computer to be unstable",
     "If the card or the processor is overclocked, try it at its usual speed."},
    {123, EXIT_FAILED, "EARLY_UNIT_END", "the simulation ended before the unit was done", NULL},
    {124, EXIT_FAILED, "GPU_MEMTEST_ERROR", "the GPU's memory failed its test", NULL},
    {125, EXIT_FAILED, "GPU_INITIALIZATION_ERROR", "it could not set the GPU up", SEE_GPUS},
    {126, EXIT_FAILED, "GPU_UNAVAILABLE_ERROR", "it found no GPU to use", SEE_GPUS},
    {127, EXIT_FAILED, "WU_STALLED", "its own watchdog found that the unit had stalled",
     "Run it with --stall-timeout 300, to see where it is stuck before the core gives up."},
    {255, EXIT_FAILED, "FAILED_3", "it failed, and its status does not say why", NULL},
    {0},
};

const Setback core_setbacks[] = {
    {"Failed to create CUDA context",
     "the core could not use CUDA, and had to fall back on OpenCL"},
    {"Bad State detected", "the simulation went wrong, and the core went back to a checkpoint"},
    {0},
};
