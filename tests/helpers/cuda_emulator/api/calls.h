/* This lists the emulator's calls. A row has what the call needs, its name, the suffix of its
 * symbol, the CUDA version that brought that symbol, and the types of its parameters. A STREAM_CALL
 * has a second symbol, for which the default stream is the thread's own. */
#pragma once

#define FOR_ALL_CALLS(CALL, STREAM_CALL)                                                           \
    CALL(CONTEXT, cuCtxSynchronize, , 2000, void)                                                  \
    FOR_CALLS_WITH_PARAMETERS(CALL, STREAM_CALL)

#define FOR_CALLS_WITH_PARAMETERS(CALL, STREAM_CALL)                                               \
    CALL(NOTHING, cuGetErrorName, , 6000, CUresult, const char **)                                 \
    CALL(NOTHING, cuGetErrorString, , 6000, CUresult, const char **)                               \
    CALL(NOTHING, cuInit, , 2000, unsigned)                                                        \
    CALL(NOTHING, cuDriverGetVersion, , 2020, int *)                                               \
    CALL(NOTHING, cuGetProcAddress, , 11030, const char *, void **, int, cuuint64_t)               \
    CALL(NOTHING, cuGetProcAddress, _v2, 12000, const char *, void **, int, cuuint64_t,            \
         CUdriverProcAddressQueryResult *)                                                         \
    CALL(NOTHING, cuGetExportTable, , 3000, const void **, const CUuuid *)                         \
    CALL(INIT, cuDeviceGet, , 2000, CUdevice *, int)                                               \
    CALL(INIT, cuDeviceGetCount, , 2000, int *)                                                    \
    CALL(INIT, cuDeviceGetName, , 2000, char *, int, CUdevice)                                     \
    CALL(INIT, cuDeviceGetUuid, , 9020, CUuuid *, CUdevice)                                        \
    CALL(INIT, cuDeviceGetUuid, _v2, 11040, CUuuid *, CUdevice)                                    \
    CALL(INIT, cuDeviceGetPCIBusId, , 4010, char *, int, CUdevice)                                 \
    CALL(INIT, cuDeviceTotalMem, _v2, 3020, size_t *, CUdevice)                                    \
    CALL(INIT, cuDeviceGetAttribute, , 2000, int *, CUdevice_attribute, CUdevice)                  \
    CALL(INIT, cuDeviceComputeCapability, , 2000, int *, int *, CUdevice)                          \
    CALL(INIT, cuDevicePrimaryCtxRetain, , 7000, CUcontext *, CUdevice)                            \
    CALL(INIT, cuDevicePrimaryCtxRelease, , 7000, CUdevice)                                        \
    CALL(INIT, cuDevicePrimaryCtxRelease, _v2, 11000, CUdevice)                                    \
    CALL(INIT, cuDevicePrimaryCtxReset, , 7000, CUdevice)                                          \
    CALL(INIT, cuDevicePrimaryCtxReset, _v2, 11000, CUdevice)                                      \
    CALL(INIT, cuDevicePrimaryCtxSetFlags, , 7000, CUdevice, unsigned)                             \
    CALL(INIT, cuDevicePrimaryCtxSetFlags, _v2, 11000, CUdevice, unsigned)                         \
    CALL(INIT, cuDevicePrimaryCtxGetState, , 7000, CUdevice, unsigned *, int *)                    \
    CALL(INIT, cuCtxCreate, _v2, 3020, CUcontext *, unsigned, CUdevice)                            \
    CALL(INIT, cuCtxCreate, _v3, 11040, CUcontext *, CUexecAffinityParam *, int, unsigned,         \
         CUdevice)                                                                                 \
    CALL(INIT, cuCtxCreate, _v4, 12050, CUcontext *, CUctxCreateParams *, unsigned, CUdevice)      \
    CALL(INIT, cuCtxDestroy, _v2, 4000, CUcontext)                                                 \
    CALL(INIT, cuCtxPushCurrent, _v2, 4000, CUcontext)                                             \
    CALL(INIT, cuCtxPopCurrent, _v2, 4000, CUcontext *)                                            \
    CALL(INIT, cuCtxSetCurrent, , 4000, CUcontext)                                                 \
    CALL(INIT, cuCtxGetCurrent, , 4000, CUcontext *)                                               \
    CALL(INIT, cuCtxGetDevice, , 2000, CUdevice *)                                                 \
    CALL(INIT, cuCtxGetDevice, _v2, 13000, CUdevice *, CUcontext)                                  \
    CALL(INIT, cuCtxGetApiVersion, , 3020, CUcontext, unsigned *)                                  \
    CALL(INIT, cuCtxSynchronize, _v2, 13000, CUcontext)                                            \
    CALL(CONTEXT, cuCtxSetLimit, , 3010, CUlimit, size_t)                                          \
    CALL(CONTEXT, cuCtxGetLimit, , 3010, size_t *, CUlimit)                                        \
    CALL(CONTEXT, cuCtxSetCacheConfig, , 3020, CUfunc_cache)                                       \
    CALL(NO_CAPTURE, cuModuleLoad, , 2000, CUmodule *, const char *)                               \
    CALL(NO_CAPTURE, cuModuleLoadData, , 2000, CUmodule *, const void *)                           \
    CALL(NO_CAPTURE, cuModuleLoadDataEx, , 2010, CUmodule *, const void *, unsigned,               \
         CUjit_option *, void **)                                                                  \
    CALL(NO_CAPTURE, cuModuleLoadFatBinary, , 2000, CUmodule *, const void *)                      \
    CALL(NO_CAPTURE, cuModuleUnload, , 2000, CUmodule)                                             \
    CALL(INIT, cuModuleGetLoadingMode, , 11070, CUmoduleLoadingMode *)                             \
    CALL(CONTEXT, cuModuleGetFunction, , 2000, CUfunction *, CUmodule, const char *)               \
    CALL(CONTEXT, cuModuleGetGlobal, _v2, 3020, CUdeviceptr *, size_t *, CUmodule, const char *)   \
    CALL(CONTEXT, cuModuleGetTexRef, , 2000, CUtexref *, CUmodule, const char *)                   \
    CALL(INIT, cuLibraryLoadData, , 12000, CUlibrary *, const void *, CUjit_option *, void **,     \
         unsigned, CUlibraryOption *, void **, unsigned)                                           \
    CALL(INIT, cuLibraryLoadFromFile, , 12000, CUlibrary *, const char *, CUjit_option *, void **, \
         unsigned, CUlibraryOption *, void **, unsigned)                                           \
    CALL(INIT, cuLibraryUnload, , 12000, CUlibrary)                                                \
    CALL(INIT, cuLibraryGetKernel, , 12000, CUkernel *, CUlibrary, const char *)                   \
    CALL(CONTEXT, cuLibraryGetModule, , 12000, CUmodule *, CUlibrary)                              \
    CALL(CONTEXT, cuLibraryGetGlobal, , 12000, CUdeviceptr *, size_t *, CUlibrary, const char *)   \
    CALL(CONTEXT, cuKernelGetFunction, , 12000, CUfunction *, CUkernel)                            \
    CALL(INIT, cuKernelGetLibrary, , 12050, CUlibrary *, CUkernel)                                 \
    CALL(INIT, cuKernelGetName, , 12030, const char **, CUkernel)                                  \
    CALL(INIT, cuKernelGetParamInfo, , 12040, CUkernel, size_t, size_t *, size_t *)                \
    CALL(INIT, cuKernelGetAttribute, , 12000, int *, CUfunction_attribute, CUkernel, CUdevice)     \
    CALL(INIT, cuKernelSetAttribute, , 12000, CUfunction_attribute, int, CUkernel, CUdevice)       \
    CALL(INIT, cuKernelSetCacheConfig, , 12000, CUkernel, CUfunc_cache, CUdevice)                  \
    CALL(CONTEXT, cuFuncGetModule, , 11000, CUmodule *, CUfunction)                                \
    CALL(CONTEXT, cuFuncGetName, , 12030, const char **, CUfunction)                               \
    CALL(CONTEXT, cuFuncGetParamInfo, , 12040, CUfunction, size_t, size_t *, size_t *)             \
    CALL(CONTEXT, cuFuncGetAttribute, , 2020, int *, CUfunction_attribute, CUfunction)             \
    CALL(CONTEXT, cuFuncSetAttribute, , 9000, CUfunction, CUfunction_attribute, int)               \
    CALL(CONTEXT, cuFuncSetCacheConfig, , 3000, CUfunction, CUfunc_cache)                          \
    CALL(CONTEXT, cuMemGetInfo, _v2, 3020, size_t *, size_t *)                                     \
    CALL(NO_CAPTURE, cuMemAlloc, _v2, 3020, CUdeviceptr *, size_t)                                 \
    CALL(NO_CAPTURE, cuMemAllocPitch, _v2, 3020, CUdeviceptr *, size_t *, size_t, size_t,          \
         unsigned)                                                                                 \
    CALL(NO_CAPTURE, cuMemAllocManaged, , 6000, CUdeviceptr *, size_t, unsigned)                   \
    CALL(NO_CAPTURE, cuMemFree, _v2, 3020, CUdeviceptr)                                            \
    STREAM_CALL(_ptsz, CONTEXT, cuMemAllocAsync, , 11020, CUdeviceptr *, size_t, CUstream)         \
    STREAM_CALL(_ptsz, CONTEXT, cuMemFreeAsync, , 11020, CUdeviceptr, CUstream)                    \
    CALL(CONTEXT, cuMemGetAddressRange, _v2, 3020, CUdeviceptr *, size_t *, CUdeviceptr)           \
    CALL(NO_CAPTURE, cuMemAllocHost, _v2, 3020, void **, size_t)                                   \
    CALL(NO_CAPTURE, cuMemHostAlloc, , 2020, void **, size_t, unsigned)                            \
    CALL(NO_CAPTURE, cuMemFreeHost, , 2000, void *)                                                \
    CALL(NO_CAPTURE, cuMemHostRegister, _v2, 6050, void *, size_t, unsigned)                       \
    CALL(NO_CAPTURE, cuMemHostUnregister, , 4000, void *)                                          \
    CALL(CONTEXT, cuMemHostGetDevicePointer, _v2, 3020, CUdeviceptr *, void *, unsigned)           \
    CALL(INIT, cuPointerGetAttribute, , 4000, void *, CUpointer_attribute, CUdeviceptr)            \
    CALL(INIT, cuPointerGetAttributes, , 7000, unsigned, CUpointer_attribute *, void **,           \
         CUdeviceptr)                                                                              \
    CALL(INIT, cuMemGetAllocationGranularity, , 10020, size_t *, const CUmemAllocationProp *,      \
         CUmemAllocationGranularity_flags)                                                         \
    CALL(INIT, cuMemAddressReserve, , 10020, CUdeviceptr *, size_t, size_t, CUdeviceptr,           \
         unsigned long long)                                                                       \
    CALL(INIT, cuMemAddressFree, , 10020, CUdeviceptr, size_t)                                     \
    CALL(INIT, cuMemCreate, , 10020, CUmemGenericAllocationHandle *, size_t,                       \
         const CUmemAllocationProp *, unsigned long long)                                          \
    CALL(INIT, cuMemRelease, , 10020, CUmemGenericAllocationHandle)                                \
    CALL(INIT, cuMemMap, , 10020, CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle,       \
         unsigned long long)                                                                       \
    CALL(INIT, cuMemUnmap, , 10020, CUdeviceptr, size_t)                                           \
    CALL(INIT, cuMemSetAccess, , 10020, CUdeviceptr, size_t, const CUmemAccessDesc *, size_t)      \
    STREAM_CALL(_ptds, CONTEXT, cuMemcpy, , 4000, CUdeviceptr, CUdeviceptr, size_t)                \
    STREAM_CALL(_ptds, CONTEXT, cuMemcpyHtoD, _v2, 3020, CUdeviceptr, const void *, size_t)        \
    STREAM_CALL(_ptds, CONTEXT, cuMemcpyDtoH, _v2, 3020, void *, CUdeviceptr, size_t)              \
    STREAM_CALL(_ptds, CONTEXT, cuMemcpyDtoD, _v2, 3020, CUdeviceptr, CUdeviceptr, size_t)         \
    STREAM_CALL(_ptds, CONTEXT, cuMemcpy2D, _v2, 3020, const CUDA_MEMCPY2D *)                      \
    STREAM_CALL(_ptds, CONTEXT, cuMemcpy2DUnaligned, _v2, 3020, const CUDA_MEMCPY2D *)             \
    STREAM_CALL(_ptds, CONTEXT, cuMemcpy3D, _v2, 3020, const CUDA_MEMCPY3D *)                      \
    STREAM_CALL(_ptsz, CONTEXT, cuMemcpyAsync, , 4000, CUdeviceptr, CUdeviceptr, size_t, CUstream) \
    STREAM_CALL(_ptsz, CONTEXT, cuMemcpyHtoDAsync, _v2, 3020, CUdeviceptr, const void *, size_t,   \
                CUstream)                                                                          \
    STREAM_CALL(_ptsz, CONTEXT, cuMemcpyDtoHAsync, _v2, 3020, void *, CUdeviceptr, size_t,         \
                CUstream)                                                                          \
    STREAM_CALL(_ptsz, CONTEXT, cuMemcpyDtoDAsync, _v2, 3020, CUdeviceptr, CUdeviceptr, size_t,    \
                CUstream)                                                                          \
    STREAM_CALL(_ptsz, CONTEXT, cuMemcpy2DAsync, _v2, 3020, const CUDA_MEMCPY2D *, CUstream)       \
    STREAM_CALL(_ptsz, CONTEXT, cuMemcpy3DAsync, _v2, 3020, const CUDA_MEMCPY3D *, CUstream)       \
    STREAM_CALL(_ptds, CONTEXT, cuMemsetD8, _v2, 3020, CUdeviceptr, unsigned char, size_t)         \
    STREAM_CALL(_ptds, CONTEXT, cuMemsetD2D8, _v2, 3020, CUdeviceptr, size_t, unsigned char,       \
                size_t, size_t)                                                                    \
    STREAM_CALL(_ptsz, CONTEXT, cuMemsetD8Async, , 3020, CUdeviceptr, unsigned char, size_t,       \
                CUstream)                                                                          \
    STREAM_CALL(_ptsz, CONTEXT, cuMemsetD2D8Async, , 3020, CUdeviceptr, size_t, unsigned char,     \
                size_t, size_t, CUstream)                                                          \
    STREAM_CALL(_ptds, CONTEXT, cuMemsetD16, _v2, 3020, CUdeviceptr, unsigned short, size_t)       \
    STREAM_CALL(_ptds, CONTEXT, cuMemsetD2D16, _v2, 3020, CUdeviceptr, size_t, unsigned short,     \
                size_t, size_t)                                                                    \
    STREAM_CALL(_ptsz, CONTEXT, cuMemsetD16Async, , 3020, CUdeviceptr, unsigned short, size_t,     \
                CUstream)                                                                          \
    STREAM_CALL(_ptsz, CONTEXT, cuMemsetD2D16Async, , 3020, CUdeviceptr, size_t, unsigned short,   \
                size_t, size_t, CUstream)                                                          \
    STREAM_CALL(_ptds, CONTEXT, cuMemsetD32, _v2, 3020, CUdeviceptr, unsigned, size_t)             \
    STREAM_CALL(_ptds, CONTEXT, cuMemsetD2D32, _v2, 3020, CUdeviceptr, size_t, unsigned, size_t,   \
                size_t)                                                                            \
    STREAM_CALL(_ptsz, CONTEXT, cuMemsetD32Async, , 3020, CUdeviceptr, unsigned, size_t, CUstream) \
    STREAM_CALL(_ptsz, CONTEXT, cuMemsetD2D32Async, , 3020, CUdeviceptr, size_t, unsigned, size_t, \
                size_t, CUstream)                                                                  \
    CALL(CONTEXT, cuStreamCreate, , 2000, CUstream *, unsigned)                                    \
    CALL(CONTEXT, cuStreamCreateWithPriority, , 5050, CUstream *, unsigned, int)                   \
    CALL(INIT, cuStreamDestroy, _v2, 4000, CUstream)                                               \
    STREAM_CALL(_ptsz, CONTEXT, cuStreamGetFlags, , 5050, CUstream, unsigned *)                    \
    STREAM_CALL(_ptsz, CONTEXT, cuStreamGetCtx, , 9020, CUstream, CUcontext *)                     \
    STREAM_CALL(_ptsz, CONTEXT, cuStreamQuery, , 2000, CUstream)                                   \
    STREAM_CALL(_ptsz, CONTEXT, cuStreamSynchronize, , 2000, CUstream)                             \
    STREAM_CALL(_ptsz, CONTEXT, cuStreamWaitEvent, , 3020, CUstream, CUevent, unsigned)            \
    STREAM_CALL(_ptsz, CONTEXT, cuStreamAddCallback, , 5000, CUstream, CUstreamCallback, void *,   \
                unsigned)                                                                          \
    STREAM_CALL(_ptsz, CONTEXT, cuLaunchHostFunc, , 10000, CUstream, CUhostFn, void *)             \
    CALL(CONTEXT, cuEventCreate, , 2000, CUevent *, unsigned)                                      \
    CALL(INIT, cuEventDestroy, _v2, 4000, CUevent)                                                 \
    STREAM_CALL(_ptsz, CONTEXT, cuEventRecord, , 2000, CUevent, CUstream)                          \
    STREAM_CALL(_ptsz, CONTEXT, cuEventRecordWithFlags, , 11010, CUevent, CUstream, unsigned)      \
    CALL(INIT, cuEventQuery, , 2000, CUevent)                                                      \
    CALL(INIT, cuEventSynchronize, , 2000, CUevent)                                                \
    CALL(INIT, cuEventElapsedTime, , 2000, float *, CUevent, CUevent)                              \
    CALL(INIT, cuEventElapsedTime, _v2, 12080, float *, CUevent, CUevent)                          \
    STREAM_CALL(_ptsz, CONTEXT, cuLaunchKernel, , 4000, CUfunction, unsigned, unsigned, unsigned,  \
                unsigned, unsigned, unsigned, unsigned, CUstream, void **, void **)                \
    STREAM_CALL(_ptsz, CONTEXT, cuLaunchKernelEx, , 11060, const CUlaunchConfig *, CUfunction,     \
                void **, void **)                                                                  \
    STREAM_CALL(_ptsz, CONTEXT, cuLaunchCooperativeKernel, , 9000, CUfunction, unsigned, unsigned, \
                unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void **)               \
    CALL(CONTEXT, cuFuncSetBlockShape, , 2000, CUfunction, int, int, int)                          \
    CALL(CONTEXT, cuFuncSetSharedSize, , 2000, CUfunction, unsigned)                               \
    CALL(CONTEXT, cuParamSetSize, , 2000, CUfunction, unsigned)                                    \
    CALL(CONTEXT, cuParamSeti, , 2000, CUfunction, int, unsigned)                                  \
    CALL(CONTEXT, cuParamSetf, , 2000, CUfunction, int, float)                                     \
    CALL(CONTEXT, cuParamSetv, , 2000, CUfunction, int, void *, unsigned)                          \
    CALL(CONTEXT, cuLaunch, , 2000, CUfunction)                                                    \
    CALL(CONTEXT, cuLaunchGrid, , 2000, CUfunction, int, int)                                      \
    CALL(CONTEXT, cuLaunchGridAsync, , 2000, CUfunction, int, int, CUstream)                       \
    CALL(CONTEXT, cuTexRefSetAddress, _v2, 3020, size_t *, CUtexref, CUdeviceptr, size_t)          \
    CALL(CONTEXT, cuTexRefSetAddress2D, _v3, 4010, CUtexref, const CUDA_ARRAY_DESCRIPTOR *,        \
         CUdeviceptr, size_t)                                                                      \
    CALL(CONTEXT, cuTexRefSetFormat, , 2000, CUtexref, CUarray_format, int)                        \
    CALL(CONTEXT, cuTexRefSetFlags, , 2000, CUtexref, unsigned)                                    \
    CALL(CONTEXT, cuTexRefSetFilterMode, , 2000, CUtexref, CUfilter_mode)                          \
    CALL(CONTEXT, cuTexRefSetAddressMode, , 2000, CUtexref, int, CUaddress_mode)                   \
    CALL(CONTEXT, cuTexObjectCreate, , 5000, CUtexObject *, const CUDA_RESOURCE_DESC *,            \
         const CUDA_TEXTURE_DESC *, const CUDA_RESOURCE_VIEW_DESC *)                               \
    CALL(CONTEXT, cuTexObjectDestroy, , 5000, CUtexObject)                                         \
    STREAM_CALL(_ptsz, CONTEXT, cuStreamBeginCapture, _v2, 10010, CUstream, CUstreamCaptureMode)   \
    STREAM_CALL(_ptsz, CONTEXT, cuStreamEndCapture, , 10000, CUstream, CUgraph *)                  \
    STREAM_CALL(_ptsz, CONTEXT, cuStreamIsCapturing, , 10000, CUstream, CUstreamCaptureStatus *)   \
    CALL(INIT, cuThreadExchangeStreamCaptureMode, , 10010, CUstreamCaptureMode *)                  \
    CALL(INIT, cuGraphCreate, , 10000, CUgraph *, unsigned)                                        \
    CALL(INIT, cuGraphDestroy, , 10000, CUgraph)                                                   \
    CALL(CONTEXT, cuGraphAddKernelNode, _v2, 12000, CUgraphNode *, CUgraph, const CUgraphNode *,   \
         size_t, const CUDA_KERNEL_NODE_PARAMS *)                                                  \
    CALL(CONTEXT, cuGraphAddMemcpyNode, , 10000, CUgraphNode *, CUgraph, const CUgraphNode *,      \
         size_t, const CUDA_MEMCPY3D *, CUcontext)                                                 \
    CALL(CONTEXT, cuGraphAddMemsetNode, , 10000, CUgraphNode *, CUgraph, const CUgraphNode *,      \
         size_t, const CUDA_MEMSET_NODE_PARAMS *, CUcontext)                                       \
    CALL(INIT, cuGraphAddEmptyNode, , 10000, CUgraphNode *, CUgraph, const CUgraphNode *, size_t)  \
    CALL(INIT, cuGraphGetNodes, , 10000, CUgraph, CUgraphNode *, size_t *)                         \
    CALL(INIT, cuGraphGetEdges, , 10000, CUgraph, CUgraphNode *, CUgraphNode *, size_t *)          \
    CALL(INIT, cuGraphGetEdges, _v2, 12030, CUgraph, CUgraphNode *, CUgraphNode *,                 \
         CUgraphEdgeData *, size_t *)                                                              \
    CALL(INIT, cuGraphNodeGetDependencies, , 10000, CUgraphNode, CUgraphNode *, size_t *)          \
    CALL(INIT, cuGraphNodeGetType, , 10000, CUgraphNode, CUgraphNodeType *)                        \
    CALL(INIT, cuGraphKernelNodeGetParams, , 10000, CUgraphNode, CUDA_KERNEL_NODE_PARAMS_v1 *)     \
    CALL(INIT, cuGraphKernelNodeGetParams, _v2, 12000, CUgraphNode, CUDA_KERNEL_NODE_PARAMS *)     \
    CALL(INIT, cuGraphMemcpyNodeGetParams, , 10000, CUgraphNode, CUDA_MEMCPY3D *)                  \
    CALL(INIT, cuGraphMemsetNodeGetParams, , 10000, CUgraphNode, CUDA_MEMSET_NODE_PARAMS *)        \
    CALL(INIT, cuGraphHostNodeGetParams, , 10000, CUgraphNode, CUDA_HOST_NODE_PARAMS *)            \
    CALL(CONTEXT, cuGraphInstantiate, _v2, 11000, CUgraphExec *, CUgraph, CUgraphNode *, char *,   \
         size_t)                                                                                   \
    CALL(CONTEXT, cuGraphInstantiateWithFlags, , 11040, CUgraphExec *, CUgraph,                    \
         unsigned long long)                                                                       \
    CALL(CONTEXT, cuGraphExecKernelNodeSetParams, _v2, 12000, CUgraphExec, CUgraphNode,            \
         const CUDA_KERNEL_NODE_PARAMS *)                                                          \
    STREAM_CALL(_ptsz, CONTEXT, cuGraphLaunch, , 10000, CUgraphExec, CUstream)                     \
    CALL(INIT, cuGraphExecDestroy, , 10000, CUgraphExec)
