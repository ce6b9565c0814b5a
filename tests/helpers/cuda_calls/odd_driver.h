/* These are calls that the emulator lacks. Graphs and nodes are small numbers. */
#pragma once

#include "cuda_image/driver_api.h"

#define ODD_FUNCTION(name, ...) CUresult name(__VA_ARGS__);
CUDA_FUNCTIONS(ODD_FUNCTION)

typedef struct {
    char bytes[64];
} IpcHandle;

enum { ADDRESS = 0x10000000, FIRST_GRAPH = 10, SECOND_GRAPH = 20, CHILD_GRAPH = 30 };

/* Each of these three succeeds only if it gets the values 1, 2, 3 and so on. A handle has two of
 * them, in its first and its last byte. */
CUresult cuIpcOpenMemHandle_v2(long one, IpcHandle handle, unsigned four);
CUresult cuTexRefSetMipmapLevelClamp(long one, float two, float three);
CUresult cuTensorMapEncodeIm2colWide(long, long, long, long, long, long, long, long, long, long,
                                     long, long, long, long, long);

CUresult cuGraphNodeSetEnabled(CUgraphExec graph, CUgraphNode node, unsigned is_enabled);
CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec graph, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context);

static inline void *handle_of(uintptr_t number)
{
    return (void *)number; /* NOLINT(performance-no-int-to-ptr) */
}
