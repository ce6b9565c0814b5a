/* This app is linked to odd_driver.c, and binds all its names before it starts. With an argument,
 * it uses functions that cannot be recorded, and otherwise graphs. */
#include "odd_driver.h"

#include <dlfcn.h>
#include <err.h>
#include <stdbool.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : errx(1, "this failed: %s", #condition))

static bool echoes(const char *name, CUresult status)
{
    void *address;
    CUresult (*function)(CUresult);
    cuGetProcAddress(name, &address, 99000, 0);
    memcpy(&function, &address, sizeof function);
    return function(status) == status;
}

static void use_rare_functions(void)
{
    REQUIRE(!cuTexRefSetMipmapLevelClamp(1, 2, 3));
    REQUIRE(cuIpcOpenMemHandle_v2(0, (IpcHandle){{0}}, 0));
    REQUIRE(!cuTensorMapEncodeIm2colWide(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    for (int i = 0; i < 2; i++)
        REQUIRE(!cuIpcOpenMemHandle_v2(1, (IpcHandle){{2, [63] = 3}}, 4));
    REQUIRE(echoes("cuFutureGetCount", CUDA_SUCCESS));
    REQUIRE(echoes("cuFutureRefusal", CUDA_ERROR_INVALID_VALUE));
    REQUIRE(echoes("cuFutureCommand", CUDA_SUCCESS));
    void *driver = dlopen("libcuda.so", RTLD_NOW);
    REQUIRE(dlsym(driver, "cuMemAlloc_v2"));
    REQUIRE(!dlsym(driver, "cuLaunchKernel"));
    REQUIRE(dlerror());
    REQUIRE(!dlsym(driver, "cuDeviceGetCount"));
}

static void use_graphs(void)
{
    CUgraphExec graph;
    cuGraphInstantiateWithFlags(&graph, handle_of(FIRST_GRAPH), 0);
    cuGraphLaunch(graph, NULL);
    cuGraphExecMemsetNodeSetParams(graph, handle_of(11),
                                   &(CUDA_MEMSET_NODE_PARAMS){ADDRESS, 0, 99, 1, 16, 1}, NULL);
    cuGraphNodeSetEnabled(graph, handle_of(13), false);
    cuGraphLaunch(graph, NULL);
    cuGraphNodeSetEnabled(graph, handle_of(13), true);
    cuGraphExecUpdate_v2(graph, handle_of(SECOND_GRAPH), NULL);
    cuGraphLaunch(graph, NULL);
    cuGraphNodeSetEnabled(graph, handle_of(13), false);
    cuGraphLaunch(graph, NULL);
}

int main(int count, char **arguments)
{
    (void)arguments;
    CUdeviceptr address;
    cuMemAlloc_v2(&address, 16);
    if (count > 1)
        use_rare_functions();
    else
        use_graphs();
}
