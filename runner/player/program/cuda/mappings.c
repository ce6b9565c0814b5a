/* A mapping can only be undone whole. So the pages that a buffer fills are one mapping, and a page
 * that it may share with others is one by itself. */
#include "player/program/cuda/cuda.h"

#include <string.h>
#include <sys/param.h>

enum { USUAL_PAGE_BYTES = 2 << 20 };

typedef struct {
    CUdeviceptr shared[2];
    size_t shared_count;
    ByteRange own;
} Pages;

static CUmemAllocationProp memory_of_device(const Cuda *cuda)
{
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, cuda->device}};
}

void note_start_of_buffer(Cuda *cuda, uint64_t address)
{
    if (address % USUAL_PAGE_BYTES)
        set_add(cuda->entered_pages, address / USUAL_PAGE_BYTES);
}

/* A large buffer has its last page to itself unless another ever begins there. It is then one
 * mapping, as it was for the app. */
static Pages pages_of(const Cuda *cuda, const BufferState *buffer)
{
    uint64_t page = cuda->page_bytes, start = buffer->address, end = start + buffer->size;
    uint64_t own_start = roundup(start, page), own_end = end / page * page;
    if (own_end > own_start && page == USUAL_PAGE_BYTES &&
        !set_has(cuda->entered_pages, own_end / page))
        own_end = roundup(end, page);
    Pages pages = {.own = {own_start, own_end > own_start ? own_end - own_start : 0}};
    if (start < own_start)
        pages.shared[pages.shared_count++] = own_start - page;
    if (end > own_end && own_end >= own_start)
        pages.shared[pages.shared_count++] = own_end;
    return pages;
}

static CUresult map(Cuda *cuda, CUdeviceptr address, size_t size)
{
    CUmemAllocationProp memory = memory_of_device(cuda);
    CUmemAccessDesc access = {memory.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle;
    CUresult status = CALL(cuda, cuMemCreate, &handle, size, &memory, 0);
    if (!status)
        status = CALL(cuda, cuMemMap, address, size, 0, handle, 0);
    /* The memory stays for as long as it is mapped. */
    if (!status)
        status = CALL(cuda, cuMemRelease, handle);
    return status ? status : CALL(cuda, cuMemSetAccess, address, size, &access, 1);
}

static uint64_t key_of(CUdeviceptr page)
{
    return page + 1;
}

static void take_from_idle(Cuda *cuda, size_t index)
{
    memmove(cuda->idle_pages + index, cuda->idle_pages + index + 1,
            (--cuda->idle_page_count - index) * sizeof *cuda->idle_pages);
}

static CUresult unmap_idle(Cuda *cuda, size_t index)
{
    CUdeviceptr page = cuda->idle_pages[index];
    take_from_idle(cuda, index);
    table_remove(cuda->page_users, key_of(page));
    return CALL(cuda, cuMemUnmap, page, cuda->page_bytes);
}

static CUresult use_page(Cuda *cuda, CUdeviceptr page)
{
    bool is_mapped = table_find(cuda->page_users, key_of(page));
    for (size_t i = cuda->idle_page_count; i--;)
        if (cuda->idle_pages[i] == page)
            take_from_idle(cuda, i);
    ++*(uint64_t *)table_put(cuda->page_users, key_of(page));
    return is_mapped ? CUDA_SUCCESS : map(cuda, page, cuda->page_bytes);
}

/* A few pages are kept for the next small buffer, unless the app had a fault. That may have been
 * the use of a buffer that it had freed. */
static CUresult leave_page(Cuda *cuda, CUdeviceptr page)
{
    if (--*(uint64_t *)table_put(cuda->page_users, key_of(page)))
        return CUDA_SUCCESS;
    cuda->idle_pages[cuda->idle_page_count++] = page;
    return cuda->idle_page_count == MOST_IDLE_PAGES || cuda->recorded_fault ? unmap_idle(cuda, 0)
                                                                            : CUDA_SUCCESS;
}

CUresult map_buffer(Cuda *cuda, const BufferState *buffer)
{
    CUmemAllocationProp memory = memory_of_device(cuda);
    CUresult status = cuda->page_bytes
                          ? CUDA_SUCCESS
                          : CALL(cuda, cuMemGetAllocationGranularity, &cuda->page_bytes, &memory,
                                 CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    if (status)
        return status;
    Pages pages = pages_of(cuda, buffer);
    for (size_t i = cuda->idle_page_count; !status && i--;)
        if (cuda->idle_pages[i] - pages.own.offset < pages.own.size)
            status = unmap_idle(cuda, i);
    for (size_t i = 0; !status && i < pages.shared_count; i++)
        status = use_page(cuda, pages.shared[i]);
    return status || !pages.own.size ? status : map(cuda, pages.own.offset, pages.own.size);
}

CUresult unmap_buffer(Cuda *cuda, const BufferState *buffer)
{
    Pages pages = pages_of(cuda, buffer);
    CUresult status =
        pages.own.size ? CALL(cuda, cuMemUnmap, pages.own.offset, pages.own.size) : CUDA_SUCCESS;
    for (size_t i = 0; !status && i < pages.shared_count; i++)
        status = leave_page(cuda, pages.shared[i]);
    return status;
}
