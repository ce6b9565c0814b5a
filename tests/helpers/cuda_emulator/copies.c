/* Copies and memsets wait no more than CUDA promises. Pinned memory is touched only when the copy
 * runs. Pageable memory is staged on its way to the device, and waited for on its way back. */
#include "emulator.h"

typedef enum { DEVICE, PINNED, PAGEABLE } Memory;

typedef struct {
    uint64_t address, pitch, slice;
    Memory memory;
} Side;

static Side side_at(CUmemorytype type, const void *host, uint64_t device, uint64_t offset)
{
    uint64_t address = (type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device) + offset;
    const Span *span = spans_find(&mappings, address);
    Memory memory = span ? PINNED : PAGEABLE;
    if (type == CU_MEMORYTYPE_DEVICE || (span && ((Mapping *)span->data)->backing))
        memory = DEVICE;
    return (Side){.address = address, .memory = memory};
}

static Side source_of(const CUDA_MEMCPY3D *copy)
{
    uint64_t pitch = copy->srcPitch, slice = pitch * copy->srcHeight;
    Side side = side_at(copy->srcMemoryType, copy->srcHost, copy->srcDevice,
                        copy->srcXInBytes + copy->srcY * pitch + copy->srcZ * slice);
    return (Side){side.address, pitch, slice, side.memory};
}

static Side target_of(const CUDA_MEMCPY3D *copy)
{
    uint64_t pitch = copy->dstPitch, slice = pitch * copy->dstHeight;
    Side side = side_at(copy->dstMemoryType, copy->dstHost, copy->dstDevice,
                        copy->dstXInBytes + copy->dstY * pitch + copy->dstZ * slice);
    return (Side){side.address, pitch, slice, side.memory};
}

static uint64_t extent_of(Side side, const CUDA_MEMCPY3D *copy)
{
    return (copy->Depth - 1) * side.slice + (copy->Height - 1) * side.pitch + copy->WidthInBytes;
}

static CUresult check_side(Side side, CUmemorytype type, const CUDA_MEMCPY3D *copy)
{
    REQUIRE(type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE ||
                type == CU_MEMORYTYPE_UNIFIED,
            INVALID_VALUE);
    REQUIRE(side.address && (copy->Height == 1 || side.pitch >= copy->WidthInBytes), INVALID_VALUE);
    REQUIRE(side.memory == PAGEABLE || is_accessible(side.address, extent_of(side, copy)),
            INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult check_copy(const CUDA_MEMCPY3D *copy)
{
    TRY(check_side(source_of(copy), copy->srcMemoryType, copy));
    return check_side(target_of(copy), copy->dstMemoryType, copy);
}

static CUresult copy_row(Side to, Side from, uint64_t size)
{
    if (to.memory == DEVICE)
        note_written(to.address, size);
    for (uint64_t done = 0, part; done < size; done += part) {
        uint64_t source = from.address + done, target = to.address + done;
        part = size - done;
        const void *bytes =
            from.memory == DEVICE ? reach(source, &part, ACCESS_READ) : POINTER(source);
        bool is_zeros = from.memory == DEVICE && is_untouched(source);
        bool is_needless = is_zeros && to.memory == DEVICE && is_untouched(target);
        Access access = is_needless ? ACCESS_READ : ACCESS_WRITE;
        void *place = to.memory == DEVICE ? reach(target, &part, access) : POINTER(target);
        REQUIRE(bytes && place, ILLEGAL_ADDRESS);
        if (!is_zeros)
            memmove(place, bytes, part);
        else if (!is_needless)
            memset(place, 0, part);
    }
    return CUDA_SUCCESS;
}

CUresult run_copy(const CUDA_MEMCPY3D *copy)
{
    for (size_t z = 0; z < copy->Depth; z++) {
        for (size_t y = 0; y < copy->Height; y++) {
            Side to = target_of(copy), from = source_of(copy);
            to.address += z * to.slice + y * to.pitch;
            from.address += z * from.slice + y * from.pitch;
            TRY(copy_row(to, from, copy->WidthInBytes));
        }
    }
    return CUDA_SUCCESS;
}

static void stage(Work *work)
{
    Side from = source_of(&work->copy);
    size_t size = extent_of(from, &work->copy);
    work->staged = memcpy(reallocate(NULL, size), POINTER(from.address), size);
    work->copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    work->copy.srcHost = work->staged;
    work->copy.srcXInBytes = work->copy.srcY = work->copy.srcZ = 0;
}

static CUresult start_copy(CUDA_MEMCPY3D copy, CUstream handle, bool is_async)
{
    Stream *stream;
    TRY(find_stream(handle, &stream));
    if (!copy.WidthInBytes || !copy.Height || !copy.Depth)
        return CUDA_SUCCESS;
    TRY(check_copy(&copy));
    Work work = {.type = CU_GRAPH_NODE_TYPE_MEMCPY, .copy = copy};
    if (stream->capture && is_async)
        return enqueue(handle, &work);
    Memory from = source_of(&copy).memory, to = target_of(&copy).memory;
    if (from == PAGEABLE && to == DEVICE) {
        TRY(is_async ? CUDA_SUCCESS : on_cuStreamSynchronize(handle));
        stage(&work);
    }
    CUresult result = enqueue(handle, &work);
    if (result)
        free(work.staged);
    bool waits =
        to == DEVICE ? !is_async && from == PINNED : !is_async || to == PAGEABLE || from != DEVICE;
    return result || !waits ? result : on_cuStreamSynchronize(handle);
}

static CUDA_MEMCPY3D linear(CUmemorytype to_type, uint64_t to, CUmemorytype from_type,
                            uint64_t from, size_t size)
{
    CUDA_MEMCPY3D copy = {.srcMemoryType = from_type,
                          .dstMemoryType = to_type,
                          .WidthInBytes = size,
                          .Height = 1,
                          .Depth = 1};
    if (from_type == CU_MEMORYTYPE_HOST)
        copy.srcHost = POINTER(from);
    else
        copy.srcDevice = from;
    if (to_type == CU_MEMORYTYPE_HOST)
        copy.dstHost = POINTER(to);
    else
        copy.dstDevice = to;
    return copy;
}

#define DEFINE_COPIES(name, async_name, To, to_type, From, from_type)                              \
    CUresult on_##name(To to, From from, size_t size)                                              \
    {                                                                                              \
        return start_copy(linear(to_type, (uintptr_t)to, from_type, (uintptr_t)from, size), NULL,  \
                          false);                                                                  \
    }                                                                                              \
    CUresult on_##async_name(To to, From from, size_t size, CUstream stream)                       \
    {                                                                                              \
        return start_copy(linear(to_type, (uintptr_t)to, from_type, (uintptr_t)from, size),        \
                          stream, true);                                                           \
    }
DEFINE_COPIES(cuMemcpy, cuMemcpyAsync, CUdeviceptr, CU_MEMORYTYPE_UNIFIED, CUdeviceptr,
              CU_MEMORYTYPE_UNIFIED)
DEFINE_COPIES(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, CUdeviceptr, CU_MEMORYTYPE_DEVICE,
              const void *, CU_MEMORYTYPE_HOST)
DEFINE_COPIES(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, void *, CU_MEMORYTYPE_HOST, CUdeviceptr,
              CU_MEMORYTYPE_DEVICE)
DEFINE_COPIES(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, CUdeviceptr, CU_MEMORYTYPE_DEVICE, CUdeviceptr,
              CU_MEMORYTYPE_DEVICE)

static CUDA_MEMCPY3D one_slice(const CUDA_MEMCPY2D *copy)
{
#define SAME(field) .field = copy->field
    return (CUDA_MEMCPY3D){SAME(srcXInBytes),   SAME(srcY),     SAME(srcMemoryType), SAME(srcHost),
                           SAME(srcDevice),     SAME(srcPitch), SAME(dstXInBytes),   SAME(dstY),
                           SAME(dstMemoryType), SAME(dstHost),  SAME(dstDevice),     SAME(dstPitch),
                           SAME(WidthInBytes),  SAME(Height),   .Depth = 1};
}

CUresult on_cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy)
{
    return start_copy(one_slice(copy), NULL, false);
}

CUresult on_cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    return start_copy(one_slice(copy), stream, true);
}

CUresult on_cuMemcpy3D_v2(const CUDA_MEMCPY3D *copy)
{
    return start_copy(*copy, NULL, false);
}

CUresult on_cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream)
{
    return start_copy(*copy, stream, true);
}

CUresult check_fill(const CUDA_MEMSET_NODE_PARAMS *fill)
{
    size_t element = fill->elementSize, row = fill->width * element;
    REQUIRE((element == 1 || element == 2 || element == 4) && fill->dst % element == 0,
            INVALID_VALUE);
    REQUIRE(fill->height == 1 || (fill->pitch >= row && fill->pitch % element == 0), INVALID_VALUE);
    REQUIRE(is_accessible(fill->dst, (fill->height - 1) * fill->pitch + row), INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult run_fill(const CUDA_MEMSET_NODE_PARAMS *fill)
{
    size_t element = fill->elementSize, row = fill->width * element;
    for (size_t y = 0; y < fill->height; y++) {
        note_written(fill->dst + y * fill->pitch, row);
        for (uint64_t done = 0, part; done < row; done += part) {
            uint64_t address = fill->dst + y * fill->pitch + done;
            bool is_needless = !fill->value && is_untouched(address);
            part = row - done;
            unsigned char *place = reach(address, &part, is_needless ? ACCESS_READ : ACCESS_WRITE);
            REQUIRE(place, ILLEGAL_ADDRESS);
            if (is_needless)
                continue;
            memcpy(place, &fill->value, element);
            for (size_t have = element; have < part; have *= 2)
                memcpy(place + have, place, have < part - have ? have : part - have);
        }
    }
    return CUDA_SUCCESS;
}

static CUresult start_fill(CUDA_MEMSET_NODE_PARAMS fill, CUstream stream)
{
    if (!fill.width || !fill.height)
        return CUDA_SUCCESS;
    TRY(check_fill(&fill));
    return enqueue(stream, &(Work){.type = CU_GRAPH_NODE_TYPE_MEMSET, .fill = fill});
}

#define DEFINE_FILLS(bits, Value)                                                                  \
    CUresult on_cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, Value value, size_t width,  \
                                         size_t height, CUstream stream)                           \
    {                                                                                              \
        return start_fill((CUDA_MEMSET_NODE_PARAMS){to, pitch, value, bits / 8, width, height},    \
                          stream);                                                                 \
    }                                                                                              \
    CUresult on_cuMemsetD2D##bits##_v2(CUdeviceptr to, size_t pitch, Value value, size_t width,    \
                                       size_t height)                                              \
    {                                                                                              \
        return on_cuMemsetD2D##bits##Async(to, pitch, value, width, height, NULL);                 \
    }                                                                                              \
    CUresult on_cuMemsetD##bits##Async(CUdeviceptr to, Value value, size_t count, CUstream stream) \
    {                                                                                              \
        return on_cuMemsetD2D##bits##Async(to, 0, value, count, 1, stream);                        \
    }                                                                                              \
    CUresult on_cuMemsetD##bits##_v2(CUdeviceptr to, Value value, size_t count)                    \
    {                                                                                              \
        return on_cuMemsetD2D##bits##Async(to, 0, value, count, 1, NULL);                          \
    }
DEFINE_FILLS(8, unsigned char)
DEFINE_FILLS(16, unsigned short)
DEFINE_FILLS(32, unsigned)
