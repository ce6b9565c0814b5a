/* These are NVIDIA's types, for the tests. They share nothing with the product's declarations, so
 * that a mistake in those shows. */
#pragma once

#include "constants.h"

#include <stddef.h>
#include <stdint.h>

#define ERROR_ENUMERATOR(name, value, text) name = value,
#define ENUMERATOR(name, value) name = value,
#define ATTRIBUTE_ENUMERATOR(name, value, given) CU_DEVICE_ATTRIBUTE_##name = value,
typedef enum { FOR_ALL_ERRORS(ERROR_ENUMERATOR) } CUresult;
enum { FOR_ALL_CONSTANTS(ENUMERATOR) };
enum { FOR_ALL_DEVICE_ATTRIBUTES(ATTRIBUTE_ENUMERATOR) };

typedef int CUdevice;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr, CUtexObject, CUmemGenericAllocationHandle;
typedef unsigned CUaddress_mode, CUarray_format, CUdevice_attribute, CUdriverProcAddressQueryResult,
    CUfilter_mode, CUfunc_cache, CUfunction_attribute, CUgraphNodeType, CUjit_option,
    CUlibraryOption, CUlimit, CUmemAllocationGranularity_flags, CUmemorytype, CUmoduleLoadingMode,
    CUpointer_attribute, CUstreamCaptureMode, CUstreamCaptureStatus;

typedef struct Context *CUcontext;
typedef struct Event *CUevent;
typedef struct Function *CUfunction, *CUkernel;
typedef struct Graph *CUgraph, *CUgraphExec;
typedef struct Library *CUlibrary;
typedef struct Module *CUmodule;
typedef struct Node *CUgraphNode;
typedef struct Stream *CUstream;
typedef struct Texture *CUtexref;
typedef struct CUctxCreateParams CUctxCreateParams;
typedef struct CUexecAffinityParam CUexecAffinityParam;
typedef struct CUDA_RESOURCE_VIEW_DESC CUDA_RESOURCE_VIEW_DESC;
typedef void (*CUhostFn)(void *);
typedef void (*CUstreamCallback)(CUstream, CUresult, void *);

typedef struct {
    char bytes[16];
} CUuuid;

typedef struct {
    size_t srcXInBytes, srcY;
    CUmemorytype srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    void *srcArray;
    size_t srcPitch, dstXInBytes, dstY;
    CUmemorytype dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    void *dstArray;
    size_t dstPitch, WidthInBytes, Height;
} CUDA_MEMCPY2D;

typedef struct {
    size_t srcXInBytes, srcY, srcZ, srcLOD;
    CUmemorytype srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    void *srcArray, *reserved0;
    size_t srcPitch, srcHeight, dstXInBytes, dstY, dstZ, dstLOD;
    CUmemorytype dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    void *dstArray, *reserved1;
    size_t dstPitch, dstHeight, WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D;

typedef struct {
    CUdeviceptr dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
} CUDA_MEMSET_NODE_PARAMS;

typedef struct {
    CUhostFn fn;
    void *userData;
} CUDA_HOST_NODE_PARAMS;

typedef struct {
    CUfunction func;
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    void **kernelParams, **extra;
} CUDA_KERNEL_NODE_PARAMS_v1;

typedef struct {
    CUfunction func;
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    void **kernelParams, **extra;
    CUkernel kern;
    CUcontext ctx;
} CUDA_KERNEL_NODE_PARAMS;

typedef struct {
    unsigned char bytes[8];
} CUgraphEdgeData;

typedef struct {
    unsigned id;
    union {
        uint64_t pad[8];
        int cooperative;
        struct {
            unsigned x, y, z;
        } clusterDim;
    } value;
} CUlaunchAttribute;

typedef struct {
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    CUstream hStream;
    CUlaunchAttribute *attrs;
    unsigned numAttrs;
} CUlaunchConfig;

typedef struct {
    unsigned type;
    int id;
} CUmemLocation;

typedef struct {
    unsigned type, requestedHandleTypes;
    CUmemLocation location;
    void *win32HandleMetaData;
    uint64_t allocFlags;
} CUmemAllocationProp;

typedef struct {
    CUmemLocation location;
    unsigned flags;
} CUmemAccessDesc;

typedef struct {
    size_t Width, Height;
    CUarray_format Format;
    unsigned NumChannels;
} CUDA_ARRAY_DESCRIPTOR;

typedef struct {
    unsigned resType;
    union {
        int reserved[32];
        struct {
            CUdeviceptr devPtr;
            CUarray_format format;
            unsigned numChannels;
            size_t sizeInBytes;
        } linear;
        struct {
            CUdeviceptr devPtr;
            CUarray_format format;
            unsigned numChannels;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
    unsigned flags;
} CUDA_RESOURCE_DESC;

typedef struct {
    CUaddress_mode addressMode[3];
    CUfilter_mode filterMode;
    unsigned flags;
    int others[21];
} CUDA_TEXTURE_DESC;

#include "layout.h"

/* CUDA's runtime hands its fatbins to the driver in this. */
enum { WRAPPER_MAGIC = 0x466243b1 };
typedef struct {
    int magic, version;
    const void *fatbin, *unused;
} FatbinWrapper;

/* The emulator gives this for any identifier. CUDA 11's runtime loads modules through such a
 * private table, where nobody sees it. */
typedef struct {
    size_t size;
    CUresult (*load_module)(CUmodule *module, const FatbinWrapper *wrapper);
} ExportTable;
