#include "snapshot/fixed_text/cluster_driver.h"
#include "snapshot/fixed_text/declarations.h"

void start_in_clusters(CUfunction function, void **values, void **extra)
{
    CUlaunchAttribute attributes[2];
    memset(attributes, 0, sizeof attributes);
    attributes[0].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attributes[0].value.clusterDim.x = launch.cluster[0];
    attributes[0].value.clusterDim.y = launch.cluster[1];
    attributes[0].value.clusterDim.z = launch.cluster[2];
    attributes[1].id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    attributes[1].value.cooperative = 1;
    CUlaunchConfig config = {.gridDimX = launch.grid[0],
                             .gridDimY = launch.grid[1],
                             .gridDimZ = launch.grid[2],
                             .blockDimX = launch.block[0],
                             .blockDimY = launch.block[1],
                             .blockDimZ = launch.block[2],
                             .sharedMemBytes = launch.shared_bytes,
                             .attrs = attributes,
                             .numAttrs = launch.is_cooperative ? 2 : 1};
    CHECK(cuLaunchKernelEx(&config, function, values, extra));
}
