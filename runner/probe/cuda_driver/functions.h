/* Lists the driver's functions that a recording has to know of. PTSZ and PTDS stand for a function
 * and its twin for the per-thread default stream, whose name has that suffix. */
#pragma once

/* clang-format off */
/* Each has its handler, and the number of its argument that is a stream. */
#define RECORDED_FUNCTIONS(X, PTSZ, PTDS) \
    X(cuGetProcAddress, look_up_function, NO_STREAM) \
    X(cuGetProcAddress_v2, look_up_function, NO_STREAM) X(cuInit, start_driver, NO_STREAM) \
    X(cuDevicePrimaryCtxRetain, start_driver, NO_STREAM) X(cuCtxCreate, create_context, NO_STREAM) \
    X(cuCtxCreate_v2, create_context, NO_STREAM) X(cuCtxCreate_v3, create_context, NO_STREAM) \
    X(cuCtxCreate_v4, create_context, NO_STREAM) X(cuCtxDestroy, destroy_context, NO_STREAM) \
    X(cuCtxDestroy_v2, destroy_context, NO_STREAM) X(cuCtxDetach, destroy_context, NO_STREAM) \
    X(cuDevicePrimaryCtxRelease, end_primary_context, NO_STREAM) \
    X(cuDevicePrimaryCtxRelease_v2, end_primary_context, NO_STREAM) \
    X(cuDevicePrimaryCtxReset, end_primary_context, NO_STREAM) \
    X(cuDevicePrimaryCtxReset_v2, end_primary_context, NO_STREAM) \
    X(cuCtxSetLimit, set_limit, NO_STREAM) X(cuCtxSetCacheConfig, set_context_cache, NO_STREAM) \
    X(cuModuleLoad, load_module_file, NO_STREAM) X(cuModuleLoadData, load_module, NO_STREAM) \
    X(cuModuleLoadFatBinary, load_module, NO_STREAM) \
    X(cuModuleLoadDataEx, load_module_with_options, NO_STREAM) \
    X(cuLibraryLoadData, load_library, NO_STREAM) \
    X(cuLibraryLoadFromFile, load_library_file, NO_STREAM) \
    X(cuModuleUnload, unload_module, NO_STREAM) X(cuLibraryUnload, unload_module, NO_STREAM) \
    X(cuModuleGetFunction, get_kernel, NO_STREAM) X(cuLibraryGetKernel, get_kernel, NO_STREAM) \
    X(cuKernelGetFunction, get_function_of_kernel, NO_STREAM) \
    X(cuLibraryGetModule, get_module_of_library, NO_STREAM) \
    X(cuModuleGetGlobal_v2, get_variable, NO_STREAM) \
    X(cuLibraryGetGlobal, get_variable, NO_STREAM) \
    X(cuFuncSetAttribute, set_function_attribute, NO_STREAM) \
    X(cuKernelSetAttribute, set_kernel_attribute, NO_STREAM) \
    X(cuFuncSetCacheConfig, set_kernel_cache, NO_STREAM) \
    X(cuKernelSetCacheConfig, set_kernel_cache, NO_STREAM) X(cuMemAlloc_v2, allocate, NO_STREAM) \
    X(cuMemAllocPitch_v2, allocate_rows, NO_STREAM) PTSZ(cuMemAllocAsync, allocate, 2) \
    PTSZ(cuMemAllocFromPoolAsync, allocate, 3) X(cuMemFree_v2, free_buffer, NO_STREAM) \
    PTSZ(cuMemFreeAsync, free_buffer_in_stream, 1) X(cuMemPoolCreate, create_pool, NO_STREAM) \
    X(cuMemAllocHost_v2, allocate_pinned, NO_STREAM) \
    X(cuMemHostAlloc, allocate_pinned_with_flags, NO_STREAM) \
    X(cuMemHostGetDevicePointer_v2, get_device_pointer, NO_STREAM) \
    X(cuMemHostRegister, register_pinned, NO_STREAM) \
    X(cuMemHostRegister_v2, register_pinned, NO_STREAM) X(cuMemFreeHost, unpin, NO_STREAM) \
    X(cuMemHostUnregister, unpin, NO_STREAM) PTDS(cuMemcpyHtoD_v2, copy_to_device, NO_STREAM) \
    PTSZ(cuMemcpyHtoDAsync_v2, copy_to_device, 3) PTDS(cuMemcpyDtoH_v2, copy_to_host, NO_STREAM) \
    PTSZ(cuMemcpyDtoHAsync_v2, copy_to_host, 3) PTDS(cuMemcpyDtoD_v2, copy_on_device, NO_STREAM) \
    PTSZ(cuMemcpyDtoDAsync_v2, copy_on_device, 3) PTDS(cuMemcpy, copy_by_address, NO_STREAM) \
    PTSZ(cuMemcpyAsync, copy_by_address, 3) PTDS(cuMemcpyPeer, copy_to_peer, NO_STREAM) \
    PTSZ(cuMemcpyPeerAsync, copy_to_peer, 5) PTDS(cuMemcpy2D_v2, copy_2d, NO_STREAM) \
    PTDS(cuMemcpy2DUnaligned_v2, copy_2d, NO_STREAM) PTSZ(cuMemcpy2DAsync_v2, copy_2d, 1) \
    PTDS(cuMemcpy3D_v2, copy_3d, NO_STREAM) PTDS(cuMemcpy3DPeer, copy_3d, NO_STREAM) \
    PTSZ(cuMemcpy3DAsync_v2, copy_3d, 1) PTSZ(cuMemcpy3DPeerAsync, copy_3d, 1) \
    PTDS(cuMemsetD8_v2, fill_8, NO_STREAM) PTSZ(cuMemsetD8Async, fill_8, 3) \
    PTDS(cuMemsetD2D8_v2, fill_rows_8, NO_STREAM) PTSZ(cuMemsetD2D8Async, fill_rows_8, 5) \
    PTDS(cuMemsetD16_v2, fill_16, NO_STREAM) PTSZ(cuMemsetD16Async, fill_16, 3) \
    PTDS(cuMemsetD2D16_v2, fill_rows_16, NO_STREAM) PTSZ(cuMemsetD2D16Async, fill_rows_16, 5) \
    PTDS(cuMemsetD32_v2, fill_32, NO_STREAM) PTSZ(cuMemsetD32Async, fill_32, 3) \
    PTDS(cuMemsetD2D32_v2, fill_rows_32, NO_STREAM) PTSZ(cuMemsetD2D32Async, fill_rows_32, 5) \
    X(cuStreamCreate, create_stream, NO_STREAM) \
    X(cuStreamCreateWithPriority, create_stream, NO_STREAM) X(cuStreamDestroy, destroy_stream, 0) \
    X(cuStreamDestroy_v2, destroy_stream, 0) PTSZ(cuStreamBeginCapture, begin_capture, 0) \
    PTSZ(cuStreamBeginCapture_v2, begin_capture, 0) \
    PTSZ(cuStreamBeginCaptureToGraph, begin_capture, 0) PTSZ(cuStreamEndCapture, end_capture, 0) \
    PTSZ(cuEventRecord, record_event, 1) PTSZ(cuEventRecordWithFlags, record_event, 1) \
    X(cuEventDestroy, destroy_event, NO_STREAM) X(cuEventDestroy_v2, destroy_event, NO_STREAM) \
    PTSZ(cuStreamWaitEvent, add_barrier, 0) PTSZ(cuLaunchHostFunc, add_host_function, 0) \
    PTSZ(cuStreamAddCallback, add_callback, 0) \
    X(cuCtxSynchronize, wait_for_current_context, NO_STREAM) \
    X(cuCtxSynchronize_v2, wait_for_context, NO_STREAM) \
    PTSZ(cuStreamSynchronize, wait_for_stream, 0) PTSZ(cuStreamQuery, query_stream, 0) \
    X(cuEventSynchronize, wait_for_event, NO_STREAM) X(cuEventQuery, query_event, NO_STREAM) \
    X(cuEventElapsedTime, time_events, NO_STREAM) X(cuEventElapsedTime_v2, time_events, NO_STREAM) \
    PTSZ(cuLaunchKernel, launch_kernel, 8) PTSZ(cuLaunchCooperativeKernel, launch_cooperative, 8) \
    PTSZ(cuLaunchKernelEx, launch_configured, NO_STREAM) \
    X(cuFuncSetBlockShape, set_block_shape, NO_STREAM) \
    X(cuFuncSetSharedSize, set_shared_size, NO_STREAM) \
    X(cuParamSeti, set_integer_parameter, NO_STREAM) \
    X(cuParamSetf, set_float_parameter, NO_STREAM) X(cuParamSetv, set_parameter_bytes, NO_STREAM) \
    X(cuLaunch, launch_one_block, NO_STREAM) X(cuLaunchGrid, launch_grid, NO_STREAM) \
    X(cuLaunchGridAsync, launch_grid, 3) X(cuGraphInstantiate, instantiate_graph, NO_STREAM) \
    X(cuGraphInstantiate_v2, instantiate_graph, NO_STREAM) \
    X(cuGraphInstantiateWithFlags, instantiate_graph, NO_STREAM) \
    PTSZ(cuGraphInstantiateWithParams, instantiate_graph, NO_STREAM) \
    X(cuGraphExecUpdate, update_graph, NO_STREAM) X(cuGraphExecUpdate_v2, update_graph, NO_STREAM) \
    X(cuGraphExecDestroy, destroy_graph, NO_STREAM) PTSZ(cuGraphLaunch, launch_graph, 1) \
    X(cuGraphExecKernelNodeSetParams, set_first_kernel_node, NO_STREAM) \
    X(cuGraphExecKernelNodeSetParams_v2, set_kernel_node, NO_STREAM) \
    X(cuGraphExecMemcpyNodeSetParams, set_copy_node, NO_STREAM) \
    X(cuGraphExecMemsetNodeSetParams, set_fill_node, NO_STREAM) \
    X(cuGraphNodeSetEnabled, enable_node, NO_STREAM) X(cuModuleGetTexRef, get_texture, NO_STREAM) \
    X(cuTexRefSetAddress_v2, bind_texture, NO_STREAM) \
    X(cuTexRefSetAddress2D_v2, bind_texture_2d, NO_STREAM) \
    X(cuTexRefSetAddress2D_v3, bind_texture_2d, NO_STREAM) \
    X(cuTexRefSetFormat, set_texture_format, NO_STREAM) \
    X(cuTexRefSetFlags, set_texture_flags, NO_STREAM) \
    X(cuTexRefSetFilterMode, set_texture_filter, NO_STREAM) \
    X(cuTexRefSetAddressMode, set_texture_addressing, NO_STREAM) \
    X(cuTexRefSetBorderColor, set_texture_border, NO_STREAM) \
    X(cuTexObjectCreate, create_texture, NO_STREAM) \
    X(cuTexObjectDestroy, destroy_texture, NO_STREAM)

/* Each has the feature that it belongs to. */
#define UNRECORDED_FUNCTIONS(X, PTSZ, PTDS) \
    X(cuCtxAttach, OLDEST_CALLS) X(cuMemAlloc, OLDEST_CALLS) X(cuMemAllocHost, OLDEST_CALLS) \
    X(cuMemAllocPitch, OLDEST_CALLS) X(cuMemFree, OLDEST_CALLS) X(cuMemcpy2D, OLDEST_CALLS) \
    X(cuMemcpy2DAsync, OLDEST_CALLS) X(cuMemcpy2DUnaligned, OLDEST_CALLS) \
    X(cuMemcpy3D, OLDEST_CALLS) X(cuMemcpy3DAsync, OLDEST_CALLS) X(cuMemcpyDtoD, OLDEST_CALLS) \
    X(cuMemcpyDtoDAsync, OLDEST_CALLS) X(cuMemcpyDtoH, OLDEST_CALLS) \
    X(cuMemcpyDtoHAsync, OLDEST_CALLS) X(cuMemcpyHtoD, OLDEST_CALLS) \
    X(cuMemcpyHtoDAsync, OLDEST_CALLS) X(cuMemsetD16, OLDEST_CALLS) X(cuMemsetD2D16, OLDEST_CALLS) \
    X(cuMemsetD2D32, OLDEST_CALLS) X(cuMemsetD2D8, OLDEST_CALLS) X(cuMemsetD32, OLDEST_CALLS) \
    X(cuMemsetD8, OLDEST_CALLS) X(cuModuleGetGlobal, OLDEST_CALLS) X(cuTexRefCreate, OLDEST_CALLS) \
    X(cuTexRefSetAddress, OLDEST_CALLS) X(cuTexRefSetAddress2D, OLDEST_CALLS) \
    X(cuDestroyExternalMemory, INTEROP) X(cuDestroyExternalSemaphore, INTEROP) \
    X(cuEGLApiInit, INTEROP) X(cuEGLStreamConsumerAcquireFrame, INTEROP) \
    X(cuEGLStreamConsumerConnect, INTEROP) X(cuEGLStreamConsumerConnectWithFlags, INTEROP) \
    X(cuEGLStreamConsumerDisconnect, INTEROP) X(cuEGLStreamConsumerReleaseFrame, INTEROP) \
    X(cuEGLStreamProducerConnect, INTEROP) X(cuEGLStreamProducerDisconnect, INTEROP) \
    X(cuEGLStreamProducerPresentFrame, INTEROP) X(cuEGLStreamProducerReturnFrame, INTEROP) \
    X(cuEventCreateFromEGLSync, INTEROP) X(cuExternalMemoryGetMappedBuffer, INTEROP) \
    X(cuExternalMemoryGetMappedMipmappedArray, INTEROP) X(cuFlushGPUDirectRDMAWrites, INTEROP) \
    X(cuGLCtxCreate, INTEROP) X(cuGLCtxCreate_v2, INTEROP) X(cuGLInit, INTEROP) \
    X(cuGLMapBufferObject, INTEROP) X(cuGLMapBufferObjectAsync, INTEROP) \
    PTSZ(cuGLMapBufferObjectAsync_v2, INTEROP) PTDS(cuGLMapBufferObject_v2, INTEROP) \
    X(cuGLRegisterBufferObject, INTEROP) X(cuGLSetBufferObjectMapFlags, INTEROP) \
    X(cuGLUnmapBufferObject, INTEROP) X(cuGLUnmapBufferObjectAsync, INTEROP) \
    X(cuGLUnregisterBufferObject, INTEROP) X(cuGraphicsEGLRegisterImage, INTEROP) \
    X(cuGraphicsGLRegisterBuffer, INTEROP) X(cuGraphicsGLRegisterImage, INTEROP) \
    PTSZ(cuGraphicsMapResources, INTEROP) X(cuGraphicsResourceGetMappedEglFrame, INTEROP) \
    X(cuGraphicsResourceGetMappedMipmappedArray, INTEROP) \
    X(cuGraphicsResourceGetMappedPointer, INTEROP) \
    X(cuGraphicsResourceGetMappedPointer_v2, INTEROP) X(cuGraphicsResourceSetMapFlags, INTEROP) \
    X(cuGraphicsResourceSetMapFlags_v2, INTEROP) X(cuGraphicsSubResourceGetMappedArray, INTEROP) \
    PTSZ(cuGraphicsUnmapResources, INTEROP) X(cuGraphicsUnregisterResource, INTEROP) \
    X(cuGraphicsVDPAURegisterOutputSurface, INTEROP) \
    X(cuGraphicsVDPAURegisterVideoSurface, INTEROP) X(cuImportExternalMemory, INTEROP) \
    X(cuImportExternalSemaphore, INTEROP) PTSZ(cuSignalExternalSemaphoresAsync, INTEROP) \
    X(cuVDPAUCtxCreate, INTEROP) X(cuVDPAUCtxCreate_v2, INTEROP) \
    PTSZ(cuWaitExternalSemaphoresAsync, INTEROP) X(cuArray3DCreate, ARRAYS) \
    X(cuArray3DCreate_v2, ARRAYS) X(cuArrayCreate, ARRAYS) X(cuArrayCreate_v2, ARRAYS) \
    PTSZ(cuMemMapArrayAsync, ARRAYS) X(cuMemcpyAtoA, ARRAYS) PTDS(cuMemcpyAtoA_v2, ARRAYS) \
    X(cuMemcpyAtoD, ARRAYS) PTDS(cuMemcpyAtoD_v2, ARRAYS) X(cuMemcpyAtoH, ARRAYS) \
    X(cuMemcpyAtoHAsync, ARRAYS) PTSZ(cuMemcpyAtoHAsync_v2, ARRAYS) PTDS(cuMemcpyAtoH_v2, ARRAYS) \
    X(cuMemcpyDtoA, ARRAYS) PTDS(cuMemcpyDtoA_v2, ARRAYS) X(cuMemcpyHtoA, ARRAYS) \
    X(cuMemcpyHtoAAsync, ARRAYS) PTSZ(cuMemcpyHtoAAsync_v2, ARRAYS) PTDS(cuMemcpyHtoA_v2, ARRAYS) \
    X(cuMipmappedArrayCreate, ARRAYS) X(cuSurfObjectCreate, ARRAYS) X(cuSurfRefSetArray, ARRAYS) \
    X(cuTensorMapEncodeIm2col, ARRAYS) X(cuTensorMapEncodeIm2colWide, ARRAYS) \
    X(cuTensorMapEncodeTiled, ARRAYS) X(cuTensorMapReplaceAddress, ARRAYS) \
    X(cuTexRefSetArray, ARRAYS) X(cuTexRefSetMipmappedArray, ARRAYS) \
    X(cuLibraryGetManaged, MANAGED_MEMORY) X(cuMemAllocManaged, MANAGED_MEMORY) \
    PTSZ(cuMemDiscardAndPrefetchBatchAsync, MANAGED_MEMORY) \
    PTSZ(cuMemDiscardBatchAsync, MANAGED_MEMORY) X(cuMemGetDefaultMemPool, MANAGED_MEMORY) \
    X(cuMemGetMemPool, MANAGED_MEMORY) X(cuMemSetMemPool, MANAGED_MEMORY) \
    PTSZ(cuStreamAttachMemAsync, MANAGED_MEMORY) \
    X(cuMemHostGetDevicePointer, REACHABLE_HOST_MEMORY) \
    X(cuMemMap, OWN_MAPPINGS) \
    X(cuMulticastAddDevice, OWN_MAPPINGS) X(cuMulticastBindAddr, OWN_MAPPINGS) \
    X(cuMulticastBindAddr_v2, OWN_MAPPINGS) X(cuMulticastBindMem, OWN_MAPPINGS) \
    X(cuMulticastBindMem_v2, OWN_MAPPINGS) X(cuMulticastCreate, OWN_MAPPINGS) \
    X(cuMulticastUnbind, OWN_MAPPINGS) X(cuCheckpointProcessCheckpoint, SHARED_WITH_PROCESSES) \
    X(cuCheckpointProcessRestore, SHARED_WITH_PROCESSES) \
    X(cuIpcGetEventHandle, SHARED_WITH_PROCESSES) X(cuIpcGetMemHandle, SHARED_WITH_PROCESSES) \
    X(cuIpcOpenEventHandle, SHARED_WITH_PROCESSES) X(cuIpcOpenMemHandle, SHARED_WITH_PROCESSES) \
    X(cuIpcOpenMemHandle_v2, SHARED_WITH_PROCESSES) \
    X(cuMemExportToShareableHandle, SHARED_WITH_PROCESSES) \
    X(cuMemGetHandleForAddressRange, SHARED_WITH_PROCESSES) \
    X(cuMemImportFromShareableHandle, SHARED_WITH_PROCESSES) \
    X(cuMemPoolExportPointer, SHARED_WITH_PROCESSES) \
    X(cuMemPoolExportToShareableHandle, SHARED_WITH_PROCESSES) \
    X(cuMemPoolImportFromShareableHandle, SHARED_WITH_PROCESSES) \
    X(cuMemPoolImportPointer, SHARED_WITH_PROCESSES) X(cuCtxEnablePeerAccess, SECOND_DEVICE) \
    X(cuLaunchCooperativeKernelMultiDevice, SECOND_DEVICE) X(cuCtxFromGreenCtx, RARE_COMMANDS) \
    X(cuCtxRecordEvent, RARE_COMMANDS) X(cuCtxWaitEvent, RARE_COMMANDS) \
    X(cuGreenCtxCreate, RARE_COMMANDS) X(cuGreenCtxRecordEvent, RARE_COMMANDS) \
    X(cuGreenCtxStreamCreate, RARE_COMMANDS) X(cuGreenCtxWaitEvent, RARE_COMMANDS) \
    PTSZ(cuLaunchHostFunc_v2, RARE_COMMANDS) X(cuLibraryGetUnifiedFunction, RARE_COMMANDS) \
    PTSZ(cuMemBatchDecompressAsync, RARE_COMMANDS) PTSZ(cuMemcpy3DBatchAsync, RARE_COMMANDS) \
    PTSZ(cuMemcpy3DBatchAsync_v2, RARE_COMMANDS) \
    PTSZ(cuMemcpy3DWithAttributesAsync, RARE_COMMANDS) PTSZ(cuMemcpyBatchAsync, RARE_COMMANDS) \
    PTSZ(cuMemcpyBatchAsync_v2, RARE_COMMANDS) PTSZ(cuMemcpyWithAttributesAsync, RARE_COMMANDS) \
    PTSZ(cuStreamBatchMemOp, RARE_COMMANDS) PTSZ(cuStreamBatchMemOp_v2, RARE_COMMANDS) \
    PTSZ(cuStreamBeginCaptureToCig, RARE_COMMANDS) PTSZ(cuStreamEndCaptureToCig, RARE_COMMANDS) \
    PTSZ(cuStreamSetFlags, RARE_COMMANDS) PTSZ(cuStreamWaitValue32, RARE_COMMANDS) \
    PTSZ(cuStreamWaitValue32_v2, RARE_COMMANDS) PTSZ(cuStreamWaitValue64, RARE_COMMANDS) \
    PTSZ(cuStreamWaitValue64_v2, RARE_COMMANDS) PTSZ(cuStreamWriteValue32, RARE_COMMANDS) \
    PTSZ(cuStreamWriteValue32_v2, RARE_COMMANDS) PTSZ(cuStreamWriteValue64, RARE_COMMANDS) \
    PTSZ(cuStreamWriteValue64_v2, RARE_COMMANDS) \
    X(cuGraphExecBatchMemOpNodeSetParams, GRAPH_CHANGES) \
    X(cuGraphExecChildGraphNodeSetParams, GRAPH_CHANGES) \
    X(cuGraphExecEventRecordNodeSetEvent, GRAPH_CHANGES) \
    X(cuGraphExecEventWaitNodeSetEvent, GRAPH_CHANGES) \
    X(cuGraphExecExternalSemaphoresSignalNodeSetParams, GRAPH_CHANGES) \
    X(cuGraphExecExternalSemaphoresWaitNodeSetParams, GRAPH_CHANGES) \
    X(cuGraphExecHostNodeSetParams, GRAPH_CHANGES) X(cuGraphExecNodeSetParams, GRAPH_CHANGES)
/* clang-format on */
