/* This driver does no work. Each graph G has the nodes G+1, G+2 and G+3, whose edges run backwards.
 * Each node is a memset with its number as the value, but node 12 is a child graph. */
#include "odd_driver.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */
#define CALL(name, effect, ...)                                                                    \
    CUresult name(__VA_ARGS__)                                                                     \
    {                                                                                              \
        return (effect), CUDA_SUCCESS;                                                             \
    }
#define NOTHING (void)0

CALL(cuDriverGetVersion, *version = 13000, int *version)
CALL(cuDeviceGetName, *name = 0, char *name, int size, CUdevice device)
CALL(cuDeviceGetAttribute, *value = 5, int *value, CUdevice_attribute which, CUdevice device)
CALL(cuCtxGetCurrent, *context = handle_of(1), CUcontext *context)
CALL(cuCtxGetDevice, *device = 0, CUdevice *device)
CALL(cuCtxPushCurrent_v2, NOTHING, CUcontext context)
CALL(cuMemAlloc_v2, *address = ADDRESS, CUdeviceptr *address, size_t size)
CALL(cuGraphInstantiateWithFlags, *made = handle_of(1), CUgraphExec *made, CUgraph graph,
     unsigned long long flags)
CALL(cuGraphLaunch, NOTHING, CUgraphExec graph, CUstream stream)
CALL(cuGraphExecUpdate_v2, NOTHING, CUgraphExec old, CUgraph graph,
     CUgraphExecUpdateResultInfo *info)
CALL(cuGraphNodeSetEnabled, NOTHING, CUgraphExec graph, CUgraphNode node, unsigned is_enabled)
CALL(cuGraphExecMemsetNodeSetParams, NOTHING, CUgraphExec graph, CUgraphNode node,
     const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context)
CALL(cuGraphChildGraphNodeGetGraph, *child = handle_of(CHILD_GRAPH), CUgraphNode node,
     CUgraph *child)
CALL(cuGraphNodeGetType,
     *type = node == handle_of(12) ? CU_GRAPH_NODE_TYPE_GRAPH : CU_GRAPH_NODE_TYPE_MEMSET,
     CUgraphNode node, CUgraphNodeType *type)
CALL(cuGraphMemsetNodeGetParams,
     (*fill = (CUDA_MEMSET_NODE_PARAMS){ADDRESS, 0, (unsigned)(uintptr_t)node, 1, 16, 1}),
     CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *fill)

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    *count = 3;
    for (uintptr_t i = 0; nodes && i < 3; i++)
        nodes[i] = handle_of((uintptr_t)graph + 1 + i);
    return CUDA_SUCCESS;
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count)
{
    *count = 2;
    for (uintptr_t i = 0; from && i < 2; i++) {
        from[i] = handle_of((uintptr_t)graph + 2 + i);
        to[i] = handle_of((uintptr_t)graph + 1 + i);
    }
    return CUDA_SUCCESS;
}

CUresult cuIpcOpenMemHandle_v2(long one, IpcHandle handle, unsigned four)
{
    return !(one == 1 && handle.bytes[0] == 2 && handle.bytes[63] == 3 && four == 4);
}

CUresult cuTexRefSetMipmapLevelClamp(long one, float two, float three)
{
    return !(one == 1 && two == 2 && three == 3);
}

CUresult cuTensorMapEncodeIm2colWide(long a, long b, long c, long d, long e, long f, long g, long h,
                                     long i, long j, long k, long l, long m, long n, long o)
{
    const long values[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o};
    for (long place = 0; place < 15; place++)
        if (values[place] != place + 1)
            return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}

/* Any name gives a function that no table has, and that returns its argument. */
#define ECHO(name)                                                                                 \
    static CUresult name(CUresult status)                                                          \
    {                                                                                              \
        static volatile int calls;                                                                 \
        calls++;                                                                                   \
        return status;                                                                             \
    }
ECHO(query)
ECHO(refusal)
ECHO(command)

CUresult cuGetProcAddress(const char *name, void **address, int version, uint64_t flags)
{
    CUresult (*function)(CUresult) = strstr(name, "Get")       ? query
                                     : strstr(name, "Refusal") ? refusal
                                                               : command;
    memcpy(address, &function, sizeof function);
    return CUDA_SUCCESS;
}
/* NOLINTEND(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */
