/* Lists the CUDA driver's functions by the names that it exports, each with the types of its
 * parameters. All return a CUresult. An older driver lacks some of them. */
#pragma once

#define CUDA_DEVICE_FUNCTIONS(X)                                                                   \
    X(cuInit, unsigned)                                                                            \
    X(cuDriverGetVersion, int *)                                                                   \
    X(cuGetErrorName, CUresult, const char **)                                                     \
    X(cuGetErrorString, CUresult, const char **)                                                   \
    X(cuGetExportTable, const void **, const CUuuid *)                                             \
    X(cuGetProcAddress, const char *, void **, int, uint64_t)                                      \
    X(cuGetProcAddress_v2, const char *, void **, int, uint64_t, CUdriverProcAddressQueryResult *) \
    X(cuDeviceGet, CUdevice *, int)                                                                \
    X(cuDeviceGetCount, int *)                                                                     \
    X(cuDeviceGetName, char *, int, CUdevice)                                                      \
    X(cuDeviceGetAttribute, int *, CUdevice_attribute, CUdevice)                                   \
    X(cuDeviceComputeCapability, int *, int *, CUdevice)                                           \
    X(cuDeviceTotalMem_v2, size_t *, CUdevice)                                                     \
    X(cuDeviceGetUuid, CUuuid *, CUdevice)                                                         \
    X(cuDeviceGetPCIBusId, char *, int, CUdevice)

#define CUDA_CONTEXT_FUNCTIONS(X)                                                                  \
    X(cuDevicePrimaryCtxRetain, CUcontext *, CUdevice)                                             \
    X(cuDevicePrimaryCtxRelease, CUdevice)                                                         \
    X(cuDevicePrimaryCtxRelease_v2, CUdevice)                                                      \
    X(cuDevicePrimaryCtxReset, CUdevice)                                                           \
    X(cuDevicePrimaryCtxReset_v2, CUdevice)                                                        \
    X(cuDevicePrimaryCtxSetFlags, CUdevice, unsigned)                                              \
    X(cuDevicePrimaryCtxSetFlags_v2, CUdevice, unsigned)                                           \
    X(cuDevicePrimaryCtxGetState, CUdevice, unsigned *, int *)                                     \
    X(cuCtxCreate, CUcontext *, unsigned, CUdevice)                                                \
    X(cuCtxCreate_v2, CUcontext *, unsigned, CUdevice)                                             \
    X(cuCtxCreate_v3, CUcontext *, CUexecAffinityParam *, int, unsigned, CUdevice)                 \
    X(cuCtxCreate_v4, CUcontext *, CUctxCreateParams *, unsigned, CUdevice)                        \
    X(cuCtxDestroy, CUcontext)                                                                     \
    X(cuCtxDestroy_v2, CUcontext)                                                                  \
    X(cuCtxDetach, CUcontext)                                                                      \
    X(cuCtxPushCurrent_v2, CUcontext)                                                              \
    X(cuCtxPopCurrent_v2, CUcontext *)                                                             \
    X(cuCtxSetCurrent, CUcontext)                                                                  \
    X(cuCtxGetCurrent, CUcontext *)                                                                \
    X(cuCtxGetDevice, CUdevice *)                                                                  \
    X(cuCtxGetDevice_v2, CUdevice *, CUcontext)                                                    \
    X(cuCtxGetApiVersion, CUcontext, unsigned *)                                                   \
    X(cuCtxGetFlags, unsigned *)                                                                   \
    X(cuCtxSynchronize, void)                                                                      \
    X(cuCtxSynchronize_v2, CUcontext)                                                              \
    X(cuCtxSetLimit, CUlimit, size_t)                                                              \
    X(cuCtxGetLimit, size_t *, CUlimit)                                                            \
    X(cuCtxSetCacheConfig, CUfunc_cache)                                                           \
    X(cuCtxGetCacheConfig, CUfunc_cache *)

#define CUDA_MODULE_FUNCTIONS(X)                                                                   \
    X(cuModuleLoad, CUmodule *, const char *)                                                      \
    X(cuModuleLoadData, CUmodule *, const void *)                                                  \
    X(cuModuleLoadDataEx, CUmodule *, const void *, unsigned, CUjit_option *, void **)             \
    X(cuModuleLoadFatBinary, CUmodule *, const void *)                                             \
    X(cuModuleUnload, CUmodule)                                                                    \
    X(cuModuleGetFunction, CUfunction *, CUmodule, const char *)                                   \
    X(cuModuleGetGlobal_v2, CUdeviceptr *, size_t *, CUmodule, const char *)                       \
    X(cuModuleGetTexRef, CUtexref *, CUmodule, const char *)                                       \
    X(cuModuleGetSurfRef, CUsurfref *, CUmodule, const char *)                                     \
    X(cuModuleGetFunctionCount, unsigned *, CUmodule)                                              \
    X(cuModuleEnumerateFunctions, CUfunction *, unsigned, CUmodule)                                \
    X(cuLibraryLoadData, CUlibrary *, const void *, CUjit_option *, void **, unsigned,             \
      CUlibraryOption *, void **, unsigned)                                                        \
    X(cuLibraryLoadFromFile, CUlibrary *, const char *, CUjit_option *, void **, unsigned,         \
      CUlibraryOption *, void **, unsigned)                                                        \
    X(cuLibraryUnload, CUlibrary)                                                                  \
    X(cuLibraryGetKernel, CUkernel *, CUlibrary, const char *)                                     \
    X(cuLibraryGetKernelCount, unsigned *, CUlibrary)                                              \
    X(cuLibraryEnumerateKernels, CUkernel *, unsigned, CUlibrary)                                  \
    X(cuLibraryGetModule, CUmodule *, CUlibrary)                                                   \
    X(cuLibraryGetGlobal, CUdeviceptr *, size_t *, CUlibrary, const char *)                        \
    X(cuLibraryGetManaged, CUdeviceptr *, size_t *, CUlibrary, const char *)                       \
    X(cuLinkCreate_v2, unsigned, CUjit_option *, void **, CUlinkState *)                           \
    X(cuLinkAddData_v2, CUlinkState, CUjitInputType, void *, size_t, const char *, unsigned,       \
      CUjit_option *, void **)                                                                     \
    X(cuLinkComplete, CUlinkState, void **, size_t *)                                              \
    X(cuLinkDestroy, CUlinkState)                                                                  \
    X(cuKernelGetFunction, CUfunction *, CUkernel)                                                 \
    X(cuKernelGetLibrary, CUlibrary *, CUkernel)                                                   \
    X(cuKernelGetName, const char **, CUkernel)                                                    \
    X(cuKernelGetParamInfo, CUkernel, size_t, size_t *, size_t *)                                  \
    X(cuKernelGetAttribute, int *, CUfunction_attribute, CUkernel, CUdevice)                       \
    X(cuKernelSetAttribute, CUfunction_attribute, int, CUkernel, CUdevice)                         \
    X(cuKernelSetCacheConfig, CUkernel, CUfunc_cache, CUdevice)                                    \
    X(cuFuncGetModule, CUmodule *, CUfunction)                                                     \
    X(cuFuncGetName, const char **, CUfunction)                                                    \
    X(cuFuncGetParamInfo, CUfunction, size_t, size_t *, size_t *)                                  \
    X(cuFuncGetAttribute, int *, CUfunction_attribute, CUfunction)                                 \
    X(cuFuncSetAttribute, CUfunction, CUfunction_attribute, int)                                   \
    X(cuFuncSetCacheConfig, CUfunction, CUfunc_cache)                                              \
    X(cuFuncLoad, CUfunction)

#define CUDA_MEMORY_FUNCTIONS(X)                                                                   \
    X(cuMemGetInfo_v2, size_t *, size_t *)                                                         \
    X(cuMemAlloc_v2, CUdeviceptr *, size_t)                                                        \
    X(cuMemAllocPitch_v2, CUdeviceptr *, size_t *, size_t, size_t, unsigned)                       \
    X(cuMemAllocManaged, CUdeviceptr *, size_t, unsigned)                                          \
    X(cuMemFree_v2, CUdeviceptr)                                                                   \
    X(cuMemGetAddressRange_v2, CUdeviceptr *, size_t *, CUdeviceptr)                               \
    X(cuMemAllocHost_v2, void **, size_t)                                                          \
    X(cuMemHostAlloc, void **, size_t, unsigned)                                                   \
    X(cuMemFreeHost, void *)                                                                       \
    X(cuMemHostRegister_v2, void *, size_t, unsigned)                                              \
    X(cuMemHostUnregister, void *)                                                                 \
    X(cuMemHostGetDevicePointer_v2, CUdeviceptr *, void *, unsigned)                               \
    X(cuPointerGetAttribute, void *, CUpointer_attribute, CUdeviceptr)                             \
    X(cuMemGetAllocationGranularity, size_t *, const CUmemAllocationProp *,                        \
      CUmemAllocationGranularity_flags)                                                            \
    X(cuMemAddressReserve, CUdeviceptr *, size_t, size_t, CUdeviceptr, unsigned long long)         \
    X(cuMemAddressFree, CUdeviceptr, size_t)                                                       \
    X(cuMemCreate, CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *,            \
      unsigned long long)                                                                          \
    X(cuMemRelease, CUmemGenericAllocationHandle)                                                  \
    X(cuMemMap, CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long)     \
    X(cuMemUnmap, CUdeviceptr, size_t)                                                             \
    X(cuMemSetAccess, CUdeviceptr, size_t, const CUmemAccessDesc *, size_t)

#define CUDA_STREAM_FUNCTIONS(X)                                                                   \
    X(cuStreamCreate, CUstream *, unsigned)                                                        \
    X(cuStreamCreateWithPriority, CUstream *, unsigned, int)                                       \
    X(cuStreamDestroy, CUstream)                                                                   \
    X(cuStreamDestroy_v2, CUstream)                                                                \
    X(cuThreadExchangeStreamCaptureMode, CUstreamCaptureMode *)                                    \
    X(cuEventCreate, CUevent *, unsigned)                                                          \
    X(cuEventDestroy, CUevent)                                                                     \
    X(cuEventDestroy_v2, CUevent)                                                                  \
    X(cuEventQuery, CUevent)                                                                       \
    X(cuEventSynchronize, CUevent)                                                                 \
    X(cuEventElapsedTime, float *, CUevent, CUevent)                                               \
    X(cuEventElapsedTime_v2, float *, CUevent, CUevent)

#define CUDA_OLD_LAUNCH_FUNCTIONS(X)                                                               \
    X(cuFuncSetBlockShape, CUfunction, int, int, int)                                              \
    X(cuFuncSetSharedSize, CUfunction, unsigned)                                                   \
    X(cuParamSetSize, CUfunction, unsigned)                                                        \
    X(cuParamSeti, CUfunction, int, unsigned)                                                      \
    X(cuParamSetf, CUfunction, int, float)                                                         \
    X(cuParamSetv, CUfunction, int, void *, unsigned)                                              \
    X(cuParamSetTexRef, CUfunction, int, CUtexref)                                                 \
    X(cuLaunch, CUfunction)                                                                        \
    X(cuLaunchGrid, CUfunction, int, int)                                                          \
    X(cuLaunchGridAsync, CUfunction, int, int, CUstream)

#define CUDA_TEXTURE_FUNCTIONS(X)                                                                  \
    X(cuTexRefSetAddress_v2, size_t *, CUtexref, CUdeviceptr, size_t)                              \
    X(cuTexRefSetAddress2D_v2, CUtexref, const CUDA_ARRAY_DESCRIPTOR *, CUdeviceptr, size_t)       \
    X(cuTexRefSetAddress2D_v3, CUtexref, const CUDA_ARRAY_DESCRIPTOR *, CUdeviceptr, size_t)       \
    X(cuTexRefSetArray, CUtexref, CUarray, unsigned)                                               \
    X(cuTexRefSetFormat, CUtexref, CUarray_format, int)                                            \
    X(cuTexRefSetFlags, CUtexref, unsigned)                                                        \
    X(cuTexRefSetFilterMode, CUtexref, CUfilter_mode)                                              \
    X(cuTexRefSetAddressMode, CUtexref, int, CUaddress_mode)                                       \
    X(cuTexRefGetAddress_v2, CUdeviceptr *, CUtexref)                                              \
    X(cuTexRefGetFormat, CUarray_format *, int *, CUtexref)                                        \
    X(cuTexRefGetFlags, unsigned *, CUtexref)                                                      \
    X(cuTexRefGetFilterMode, CUfilter_mode *, CUtexref)                                            \
    X(cuTexRefGetAddressMode, CUaddress_mode *, CUtexref, int)                                     \
    X(cuTexObjectCreate, CUtexObject *, const CUDA_RESOURCE_DESC *, const CUDA_TEXTURE_DESC *,     \
      const CUDA_RESOURCE_VIEW_DESC *)                                                             \
    X(cuTexObjectDestroy, CUtexObject)

#define CUDA_GRAPH_FUNCTIONS(X)                                                                    \
    X(cuGraphDestroy, CUgraph)                                                                     \
    X(cuGraphGetNodes, CUgraph, CUgraphNode *, size_t *)                                           \
    X(cuGraphGetEdges, CUgraph, CUgraphNode *, CUgraphNode *, size_t *)                            \
    X(cuGraphGetEdges_v2, CUgraph, CUgraphNode *, CUgraphNode *, CUgraphEdgeData *, size_t *)      \
    X(cuGraphNodeGetType, CUgraphNode, CUgraphNodeType *)                                          \
    X(cuGraphKernelNodeGetParams, CUgraphNode, CUDA_KERNEL_NODE_PARAMS_v1 *)                       \
    X(cuGraphKernelNodeGetParams_v2, CUgraphNode, CUDA_KERNEL_NODE_PARAMS *)                       \
    X(cuGraphKernelNodeGetAttribute, CUgraphNode, CUkernelNodeAttrID, CUkernelNodeAttrValue *)     \
    X(cuGraphMemcpyNodeGetParams, CUgraphNode, CUDA_MEMCPY3D *)                                    \
    X(cuGraphMemsetNodeGetParams, CUgraphNode, CUDA_MEMSET_NODE_PARAMS *)                          \
    X(cuGraphChildGraphNodeGetGraph, CUgraphNode, CUgraph *)                                       \
    X(cuGraphInstantiate, CUgraphExec *, CUgraph, CUgraphNode *, char *, size_t)                   \
    X(cuGraphInstantiate_v2, CUgraphExec *, CUgraph, CUgraphNode *, char *, size_t)                \
    X(cuGraphInstantiateWithFlags, CUgraphExec *, CUgraph, unsigned long long)                     \
    X(cuGraphExecKernelNodeSetParams, CUgraphExec, CUgraphNode,                                    \
      const CUDA_KERNEL_NODE_PARAMS_v1 *)                                                          \
    X(cuGraphExecKernelNodeSetParams_v2, CUgraphExec, CUgraphNode,                                 \
      const CUDA_KERNEL_NODE_PARAMS *)                                                             \
    X(cuGraphExecUpdate, CUgraphExec, CUgraph, CUgraphNode *, CUgraphExecUpdateResult *)           \
    X(cuGraphExecUpdate_v2, CUgraphExec, CUgraph, CUgraphExecUpdateResultInfo *)                   \
    X(cuGraphExecDestroy, CUgraphExec)

/* Each has a twin for the per-thread default stream, whose name ends in _ptds. */
#define CUDA_PTDS_FUNCTIONS(X)                                                                     \
    X(cuMemcpy, CUdeviceptr, CUdeviceptr, size_t)                                                  \
    X(cuMemcpyHtoD_v2, CUdeviceptr, const void *, size_t)                                          \
    X(cuMemcpyDtoH_v2, void *, CUdeviceptr, size_t)                                                \
    X(cuMemcpyDtoD_v2, CUdeviceptr, CUdeviceptr, size_t)                                           \
    X(cuMemcpy2D_v2, const CUDA_MEMCPY2D *)                                                        \
    X(cuMemcpy2DUnaligned_v2, const CUDA_MEMCPY2D *)                                               \
    X(cuMemcpy3D_v2, const CUDA_MEMCPY3D *)                                                        \
    X(cuMemsetD8_v2, CUdeviceptr, unsigned char, size_t)                                           \
    X(cuMemsetD16_v2, CUdeviceptr, unsigned short, size_t)                                         \
    X(cuMemsetD32_v2, CUdeviceptr, unsigned, size_t)                                               \
    X(cuMemsetD2D8_v2, CUdeviceptr, size_t, unsigned char, size_t, size_t)                         \
    X(cuMemsetD2D16_v2, CUdeviceptr, size_t, unsigned short, size_t, size_t)                       \
    X(cuMemsetD2D32_v2, CUdeviceptr, size_t, unsigned, size_t, size_t)

/* The names of their twins end in _ptsz. */
#define CUDA_PTSZ_FUNCTIONS(X)                                                                     \
    X(cuMemcpyAsync, CUdeviceptr, CUdeviceptr, size_t, CUstream)                                   \
    X(cuMemcpyHtoDAsync_v2, CUdeviceptr, const void *, size_t, CUstream)                           \
    X(cuMemcpyDtoHAsync_v2, void *, CUdeviceptr, size_t, CUstream)                                 \
    X(cuMemcpyDtoDAsync_v2, CUdeviceptr, CUdeviceptr, size_t, CUstream)                            \
    X(cuMemcpy2DAsync_v2, const CUDA_MEMCPY2D *, CUstream)                                         \
    X(cuMemcpy3DAsync_v2, const CUDA_MEMCPY3D *, CUstream)                                         \
    X(cuMemsetD8Async, CUdeviceptr, unsigned char, size_t, CUstream)                               \
    X(cuMemsetD16Async, CUdeviceptr, unsigned short, size_t, CUstream)                             \
    X(cuMemsetD32Async, CUdeviceptr, unsigned, size_t, CUstream)                                   \
    X(cuMemsetD2D8Async, CUdeviceptr, size_t, unsigned char, size_t, size_t, CUstream)             \
    X(cuMemsetD2D16Async, CUdeviceptr, size_t, unsigned short, size_t, size_t, CUstream)           \
    X(cuMemsetD2D32Async, CUdeviceptr, size_t, unsigned, size_t, size_t, CUstream)                 \
    X(cuMemAllocAsync, CUdeviceptr *, size_t, CUstream)                                            \
    X(cuMemAllocFromPoolAsync, CUdeviceptr *, size_t, CUmemoryPool, CUstream)                      \
    X(cuMemFreeAsync, CUdeviceptr, CUstream)                                                       \
    X(cuStreamQuery, CUstream)                                                                     \
    X(cuStreamSynchronize, CUstream)                                                               \
    X(cuStreamWaitEvent, CUstream, CUevent, unsigned)                                              \
    X(cuStreamGetFlags, CUstream, unsigned *)                                                      \
    X(cuStreamGetCtx, CUstream, CUcontext *)                                                       \
    X(cuStreamAddCallback, CUstream, CUstreamCallback, void *, unsigned)                           \
    X(cuStreamBeginCapture, CUstream)                                                              \
    X(cuStreamBeginCapture_v2, CUstream, CUstreamCaptureMode)                                      \
    X(cuStreamEndCapture, CUstream, CUgraph *)                                                     \
    X(cuStreamIsCapturing, CUstream, CUstreamCaptureStatus *)                                      \
    X(cuEventRecord, CUevent, CUstream)                                                            \
    X(cuEventRecordWithFlags, CUevent, CUstream, unsigned)                                         \
    X(cuLaunchKernel, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,      \
      unsigned, CUstream, void **, void **)                                                        \
    X(cuLaunchKernelEx, const CUlaunchConfig *, CUfunction, void **, void **)                      \
    X(cuLaunchCooperativeKernel, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,     \
      unsigned, unsigned, CUstream, void **)                                                       \
    X(cuLaunchHostFunc, CUstream, CUhostFn, void *)                                                \
    X(cuGraphInstantiateWithParams, CUgraphExec *, CUgraph, CUDA_GRAPH_INSTANTIATE_PARAMS *)       \
    X(cuGraphLaunch, CUgraphExec, CUstream)

#define CUDA_FUNCTIONS(X)                                                                          \
    CUDA_DEVICE_FUNCTIONS(X)                                                                       \
    CUDA_CONTEXT_FUNCTIONS(X)                                                                      \
    CUDA_MODULE_FUNCTIONS(X)                                                                       \
    CUDA_MEMORY_FUNCTIONS(X)                                                                       \
    CUDA_STREAM_FUNCTIONS(X)                                                                       \
    CUDA_OLD_LAUNCH_FUNCTIONS(X)                                                                   \
    CUDA_TEXTURE_FUNCTIONS(X)                                                                      \
    CUDA_GRAPH_FUNCTIONS(X)                                                                        \
    CUDA_PTDS_FUNCTIONS(X)                                                                         \
    CUDA_PTSZ_FUNCTIONS(X)
