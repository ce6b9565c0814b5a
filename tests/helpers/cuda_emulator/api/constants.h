/* These lists hold those of NVIDIA's constants that the tests use. */
#pragma once

#define FOR_ALL_ERRORS(X)                                                                          \
    X(CUDA_SUCCESS, 0, "no error")                                                                 \
    X(CUDA_ERROR_INVALID_VALUE, 1, "invalid argument")                                             \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2, "out of memory")                                                \
    X(CUDA_ERROR_NOT_INITIALIZED, 3, "initialization error")                                       \
    X(CUDA_ERROR_DEINITIALIZED, 4, "driver shutting down")                                         \
    X(CUDA_ERROR_NO_DEVICE, 100, "no CUDA-capable device is detected")                             \
    X(CUDA_ERROR_INVALID_DEVICE, 101, "invalid device ordinal")                                    \
    X(CUDA_ERROR_INVALID_IMAGE, 200, "device kernel image is invalid")                             \
    X(CUDA_ERROR_INVALID_CONTEXT, 201, "invalid device context")                                   \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209,                                                           \
      "no kernel image is available for execution on the device")                                  \
    X(CUDA_ERROR_INVALID_PTX, 218, "a PTX JIT compilation failed")                                 \
    X(CUDA_ERROR_FILE_NOT_FOUND, 301, "file not found")                                            \
    X(CUDA_ERROR_INVALID_HANDLE, 400, "invalid resource handle")                                   \
    X(CUDA_ERROR_ILLEGAL_STATE, 401, "the operation cannot be performed in the present state")     \
    X(CUDA_ERROR_NOT_FOUND, 500, "named symbol not found")                                         \
    X(CUDA_ERROR_NOT_READY, 600, "device not ready")                                               \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700, "an illegal memory access was encountered")                 \
    X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701, "too many resources requested for launch")          \
    X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709, "context is destroyed")                                \
    X(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, 712, "the memory range is already mapped")        \
    X(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, 713, "the memory range is not registered")            \
    X(CUDA_ERROR_MISALIGNED_ADDRESS, 716, "misaligned address")                                    \
    X(CUDA_ERROR_LAUNCH_FAILED, 719, "unspecified launch failure")                                 \
    X(CUDA_ERROR_NOT_PERMITTED, 800, "operation not permitted")                                    \
    X(CUDA_ERROR_NOT_SUPPORTED, 801, "operation not supported")                                    \
    X(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900,                                                  \
      "operation not permitted when stream is capturing")                                          \
    X(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, 901, "an earlier error has ended the capture")        \
    X(CUDA_ERROR_STREAM_CAPTURE_UNJOINED, 904, "capturing stream has unjoined work")               \
    X(CUDA_ERROR_STREAM_CAPTURE_ISOLATION, 905, "dependency created on uncaptured work")           \
    X(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906, "the legacy stream would depend on a capture")      \
    X(CUDA_ERROR_CAPTURED_EVENT, 907, "the event was last recorded in a capturing stream")

#define FOR_ALL_CONSTANTS(X)                                                                       \
    X(CU_AD_FORMAT_FLOAT, 0x20)                                                                    \
    X(CU_EVENT_DISABLE_TIMING, 2)                                                                  \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                  \
    X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                                               \
    X(CU_FUNC_ATTRIBUTE_PTX_VERSION, 5)                                                            \
    X(CU_FUNC_ATTRIBUTE_BINARY_VERSION, 6)                                                         \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                          \
    X(CU_FUNC_ATTRIBUTE_MAX, 16)                                                                   \
    X(CU_FUNC_CACHE_PREFER_SHARED, 1)                                                              \
    X(CU_FUNC_CACHE_PREFER_EQUAL, 3)                                                               \
    X(CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, 2)                                            \
    X(CU_GET_PROC_ADDRESS_SUCCESS, 0)                                                              \
    X(CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND, 1)                                                     \
    X(CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT, 2)                                               \
    X(CU_GRAPH_NODE_TYPE_KERNEL, 0)                                                                \
    X(CU_GRAPH_NODE_TYPE_MEMCPY, 1)                                                                \
    X(CU_GRAPH_NODE_TYPE_MEMSET, 2)                                                                \
    X(CU_GRAPH_NODE_TYPE_HOST, 3)                                                                  \
    X(CU_GRAPH_NODE_TYPE_EMPTY, 5)                                                                 \
    X(CU_JIT_ERROR_LOG_BUFFER, 5)                                                                  \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                       \
    X(CU_JIT_OPTIMIZATION_LEVEL, 7)                                                                \
    X(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 2)                                                          \
    X(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 4)                                                    \
    X(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1)                                                    \
    X(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2)                                                       \
    X(CU_LIBRARY_BINARY_IS_PRESERVED, 1)                                                           \
    X(CU_LIMIT_STACK_SIZE, 0)                                                                      \
    X(CU_LIMIT_MAX, 10)                                                                            \
    X(CU_MEMHOSTALLOC_DEVICEMAP, 2)                                                                \
    X(CU_MEMORYTYPE_HOST, 1)                                                                       \
    X(CU_MEMORYTYPE_DEVICE, 2)                                                                     \
    X(CU_MEMORYTYPE_UNIFIED, 4)                                                                    \
    X(CU_MEM_ACCESS_FLAGS_PROT_READ, 1)                                                            \
    X(CU_MEM_ACCESS_FLAGS_PROT_READWRITE, 3)                                                       \
    X(CU_MEM_ALLOCATION_TYPE_PINNED, 1)                                                            \
    X(CU_MEM_ATTACH_GLOBAL, 1)                                                                     \
    X(CU_MEM_LOCATION_TYPE_DEVICE, 1)                                                              \
    X(CU_MODULE_LAZY_LOADING, 2)                                                                   \
    X(CU_POINTER_ATTRIBUTE_CONTEXT, 1)                                                             \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                         \
    X(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3)                                                      \
    X(CU_POINTER_ATTRIBUTE_HOST_POINTER, 4)                                                        \
    X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                          \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                      \
    X(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                                                   \
    X(CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                                                         \
    X(CU_RESOURCE_TYPE_LINEAR, 2)                                                                  \
    X(CU_RESOURCE_TYPE_PITCH2D, 3)                                                                 \
    X(CU_STREAM_CAPTURE_MODE_GLOBAL, 0)                                                            \
    X(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, 1)                                                      \
    X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                                           \
    X(CU_STREAM_CAPTURE_STATUS_NONE, 0)                                                            \
    X(CU_STREAM_CAPTURE_STATUS_ACTIVE, 1)                                                          \
    X(CU_STREAM_CAPTURE_STATUS_INVALIDATED, 2)                                                     \
    X(CU_STREAM_NON_BLOCKING, 1)

/* The last number is what an H100 gives. */
#define FOR_ALL_DEVICE_ATTRIBUTES(X)                                                               \
    X(MAX_THREADS_PER_BLOCK, 1, 1024)                                                              \
    X(MAX_BLOCK_DIM_X, 2, 1024)                                                                    \
    X(MAX_BLOCK_DIM_Y, 3, 1024)                                                                    \
    X(MAX_BLOCK_DIM_Z, 4, 64)                                                                      \
    X(MAX_GRID_DIM_X, 5, 2147483647)                                                               \
    X(MAX_GRID_DIM_Y, 6, 65535)                                                                    \
    X(MAX_GRID_DIM_Z, 7, 65535)                                                                    \
    X(MAX_SHARED_MEMORY_PER_BLOCK, 8, 49152)                                                       \
    X(TOTAL_CONSTANT_MEMORY, 9, 65536)                                                             \
    X(WARP_SIZE, 10, 32)                                                                           \
    X(MAX_PITCH, 11, 2147483647)                                                                   \
    X(MAX_REGISTERS_PER_BLOCK, 12, 65536)                                                          \
    X(CLOCK_RATE, 13, 1980000)                                                                     \
    X(TEXTURE_ALIGNMENT, 14, 512)                                                                  \
    X(MULTIPROCESSOR_COUNT, 16, 132)                                                               \
    X(CAN_MAP_HOST_MEMORY, 19, 1)                                                                  \
    X(CONCURRENT_KERNELS, 31, 1)                                                                   \
    X(MAX_THREADS_PER_MULTIPROCESSOR, 39, 2048)                                                    \
    X(UNIFIED_ADDRESSING, 41, 1)                                                                   \
    X(COMPUTE_CAPABILITY_MAJOR, 75, 9)                                                             \
    X(COMPUTE_CAPABILITY_MINOR, 76, 0)                                                             \
    X(MANAGED_MEMORY, 83, 1)                                                                       \
    X(COOPERATIVE_LAUNCH, 95, 1)                                                                   \
    X(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97, 232448)                                               \
    X(VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 102, 1)                                                 \
    X(CLUSTER_LAUNCH, 120, 1)
