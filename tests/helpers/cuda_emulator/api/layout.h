/* These hold both for types.h and for NVIDIA's header. */
#pragma once

#define HAS_LAYOUT(type, size, field, offset)                                                      \
    _Static_assert(sizeof(type) == size && offsetof(type, field) == offset, #type)

HAS_LAYOUT(CUDA_MEMCPY2D, 128, dstDevice, 88);
HAS_LAYOUT(CUDA_MEMCPY3D, 200, dstDevice, 136);
HAS_LAYOUT(CUDA_MEMSET_NODE_PARAMS, 40, elementSize, 20);
HAS_LAYOUT(CUDA_KERNEL_NODE_PARAMS_v1, 56, kernelParams, 40);
HAS_LAYOUT(CUDA_KERNEL_NODE_PARAMS, 72, kern, 56);
HAS_LAYOUT(CUlaunchAttribute, 72, value.clusterDim.y, 12);
HAS_LAYOUT(CUlaunchConfig, 56, hStream, 32);
HAS_LAYOUT(CUmemAllocationProp, 32, location.id, 12);
HAS_LAYOUT(CUmemAccessDesc, 12, flags, 8);
HAS_LAYOUT(CUDA_ARRAY_DESCRIPTOR, 24, NumChannels, 20);
HAS_LAYOUT(CUDA_RESOURCE_DESC, 144, res.pitch2D.pitchInBytes, 40);
HAS_LAYOUT(CUDA_TEXTURE_DESC, 104, flags, 16);
