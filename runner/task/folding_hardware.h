/* Names this host's GPU or processors to a core, in the words of Folding@home's client. */
#pragma once

#include "task/request.h"

/* A number is -1 where the API does not see the card, and an unknown text is "". */
typedef struct {
    const char *type, *name, *pci, *uuid;
    long number; /* --device chooses by this. */
    long opencl_platform, opencl_device, cuda_device, hip_device;
} CoreGpu;

typedef struct UnitGpus {
    const char *assigned;  /* This is the PCI address of the card that the client gave, or "". */
    LIST(CoreGpu) offered; /* These are this host's cards of the unit's type. */
} UnitGpus;

/* A unit has this plan class if its client was told not to use CUDA. */
#define WITHOUT_CUDA "opencl"

/* Gives the word after `option`, or "". */
const char *core_option(Words arguments, const char *option);

const char *gpu_words(Arena *arena, const Task *task, const CoreGpu *gpu);

/* Replaces the version's command line, which holds what a client or an earlier run gave the core.
 * Those words count only where no driver can be asked, since any change of the host renumbers. */
bool unit_name_hardware(Arena *arena, Task *task, const TaskRequest *request, Error *error);
/* Does the same after the task's first device has changed. */
void unit_follow_device(Arena *arena, Task *task);
