/* Allocates as an H100's driver does: up to 1 MB at steps of 512 bytes in shared pages, lowest
 * address first. A page keeps its bytes for as long as it holds any allocation. */
#include "emulator.h"

#include <sys/mman.h>

enum { STEP = 512, HOST_PAGE = 4096, BOTH_WAYS = ACCESS_READ | ACCESS_WRITE };

Spans allocations;

void add_allocation(uint64_t address, uint64_t size, Place place)
{
    Allocation *allocation = allocate(sizeof *allocation);
    *allocation = (Allocation){place, place == IN_MAPPING ? NULL : current_context(), NULL};
    if (IS(tool, "initcheck") && (place == IN_DEVICE || place == IN_MAPPING))
        allocation->is_written = calloc(1, size);
    spans_add(&allocations, (Span){address, size, allocation});
}

static uint64_t map_new_pages(uint64_t size, Use use)
{
    size = ROUND_UP(size, PAGE);
    Backing *backing = new_backing(size);
    uint64_t address = backing ? reserve_pages(size) : 0;
    if (address)
        map(address, size, (Mapping){use, backing, BOTH_WAYS, current_context()});
    else if (backing)
        release_backing(backing);
    return address;
}

static uint64_t find_room(uint64_t size, uint64_t step, Use use)
{
    if (size + settings.padding > PAGE / 2)
        return map_new_pages(size + settings.padding, FOR_LARGE_BUFFER);
    for (size_t i = 0; i < mappings.count; i++) {
        const Mapping *mapping = mappings.items[i].data;
        if (mapping->use != use || mapping->context != current_context())
            continue;
        uint64_t address = spans_gap(&allocations, mappings.items[i], size, step, settings.padding);
        if (address)
            return address;
    }
    return map_new_pages(PAGE, use);
}

uint64_t allocate_variable(size_t size, size_t alignment)
{
    uint64_t address = find_room(size, alignment, FOR_VARIABLES);
    if (!address)
        refuse("cannot load a module", "out of memory");
    add_allocation(address, size, IN_VARIABLE);
    return address;
}

void free_allocation(uint64_t address)
{
    Span *span = spans_find(&allocations, address), pages = *spans_find(&mappings, address);
    Allocation *allocation = span->data;
    Place place = allocation->place;
    free(allocation->is_written);
    free(allocation);
    spans_remove(&allocations, span);
    if (spans_overlap(&allocations, pages.address, pages.size))
        return;
    unmap(address);
    if (place == IN_DEVICE || place == IN_VARIABLE)
        release_pages(pages.address);
    else if (place == IN_MANAGED || place == IN_PINNED)
        munmap(POINTER(address), pages.size);
}

void free_memory_of(const Context *context)
{
    for (size_t i = allocations.count; i-- > 0;)
        if (((Allocation *)allocations.items[i].data)->context == context)
            free_allocation(allocations.items[i].address);
}

/* Only mappings that the app made itself count as one where they touch. */
bool is_accessible(uint64_t address, uint64_t size)
{
    for (bool is_first = true;; is_first = false) {
        const Span *span = spans_find(&allocations, address);
        if (!span || !((Mapping *)spans_find(&mappings, address)->data)->access)
            return false;
        bool is_mapping = ((Allocation *)span->data)->place == IN_MAPPING;
        uint64_t here = span->address + span->size - address;
        if (!is_mapping || size <= here)
            return size <= here && (is_mapping || is_first);
        address += here;
        size -= here;
    }
}

static bool begins_allocation(uint64_t address, Place place)
{
    const Span *span = spans_find(&allocations, address);
    return span && span->address == address && ((Allocation *)span->data)->place == place;
}

static CUresult free_after_wait(uint64_t address, Place place)
{
    REQUIRE(begins_allocation(address, place), INVALID_VALUE);
    TRY(wait_for_context(current_context()));
    free_allocation(address);
    return CUDA_SUCCESS;
}

CUresult on_cuMemGetInfo_v2(size_t *unused, size_t *total)
{
    if (total)
        *total = settings.megabytes << 20;
    if (unused)
        *unused = (settings.megabytes << 20) - bytes_in_use;
    return CUDA_SUCCESS;
}

CUresult on_cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    REQUIRE(address && size, INVALID_VALUE);
    *address = size <= settings.megabytes << 20 ? find_room(size, STEP, FOR_BUFFERS) : 0;
    REQUIRE(*address, OUT_OF_MEMORY);
    add_allocation(*address, size, IN_DEVICE);
    return CUDA_SUCCESS;
}

CUresult on_cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                               unsigned element)
{
    REQUIRE(element == 4 || element == 8 || element == 16, INVALID_VALUE);
    *pitch = ROUND_UP(width, STEP);
    return on_cuMemAlloc_v2(address, *pitch * height);
}

CUresult on_cuMemFree_v2(CUdeviceptr address)
{
    if (!address)
        return CUDA_SUCCESS;
    return free_after_wait(address,
                           begins_allocation(address, IN_MANAGED) ? IN_MANAGED : IN_DEVICE);
}

CUresult on_cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream handle)
{
    Stream *stream;
    TRY(find_stream(handle, &stream));
    REQUIRE(!stream->capture, NOT_SUPPORTED);
    return on_cuMemAlloc_v2(address, size);
}

CUresult on_cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
    REQUIRE(begins_allocation(address, IN_DEVICE), INVALID_VALUE);
    TRY(on_cuStreamSynchronize(stream));
    free_allocation(address);
    return CUDA_SUCCESS;
}

CUresult on_cuMemGetAddressRange_v2(CUdeviceptr *start, size_t *size, CUdeviceptr address)
{
    const Span *span = spans_find(&allocations, address);
    REQUIRE(span, NOT_FOUND);
    if (start)
        *start = span->address;
    if (size)
        *size = span->size;
    return CUDA_SUCCESS;
}

static CUresult allocate_on_host(void **memory, size_t size, Place place)
{
    REQUIRE(memory && size, INVALID_VALUE);
    *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(*memory != MAP_FAILED, OUT_OF_MEMORY);
    map((uintptr_t)*memory, ROUND_UP(size, HOST_PAGE), (Mapping){FOR_HOST, .access = BOTH_WAYS});
    add_allocation((uintptr_t)*memory, size, place);
    return CUDA_SUCCESS;
}

CUresult on_cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags)
{
    void *memory;
    REQUIRE(flags == 1 || flags == 2, INVALID_VALUE);
    TRY(allocate_on_host(&memory, size, IN_MANAGED));
    *address = (uintptr_t)memory;
    return CUDA_SUCCESS;
}

CUresult on_cuMemHostAlloc(void **memory, size_t size, unsigned flags)
{
    REQUIRE(flags < 8, INVALID_VALUE);
    return allocate_on_host(memory, size, IN_PINNED);
}

CUresult on_cuMemAllocHost_v2(void **memory, size_t size)
{
    return on_cuMemHostAlloc(memory, size, 0);
}

CUresult on_cuMemFreeHost(void *memory)
{
    return memory ? free_after_wait((uintptr_t)memory, IN_PINNED) : CUDA_SUCCESS;
}

CUresult on_cuMemHostRegister_v2(void *memory, size_t size, unsigned flags)
{
    REQUIRE(memory && size && flags < 16, INVALID_VALUE);
    REQUIRE(!spans_overlap(&mappings, (uintptr_t)memory, size), HOST_MEMORY_ALREADY_REGISTERED);
    map((uintptr_t)memory, size, (Mapping){FOR_HOST, .access = BOTH_WAYS});
    add_allocation((uintptr_t)memory, size, IN_REGISTERED);
    return CUDA_SUCCESS;
}

CUresult on_cuMemHostUnregister(void *memory)
{
    REQUIRE(begins_allocation((uintptr_t)memory, IN_REGISTERED), HOST_MEMORY_NOT_REGISTERED);
    return free_after_wait((uintptr_t)memory, IN_REGISTERED);
}

CUresult on_cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *memory, unsigned flags)
{
    const Span *span = spans_find(&allocations, (uintptr_t)memory);
    REQUIRE(span && ((Allocation *)span->data)->place >= IN_MANAGED && !flags, INVALID_VALUE);
    *address = (uintptr_t)memory;
    return CUDA_SUCCESS;
}

static CUresult describe_pointer(void *value, CUpointer_attribute attribute, uint64_t address)
{
    static Allocation no_allocation;
    const Span *found = spans_find(&allocations, address);
    Span span = found ? *found : (Span){.data = &no_allocation};
    const Allocation *allocation = span.data;
    uint64_t type = allocation->place >= IN_PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    const struct {
        size_t size;
        uint64_t value;
    } answers[] = {
        [CU_POINTER_ATTRIBUTE_CONTEXT] = {8, (uintptr_t)allocation->context},
        [CU_POINTER_ATTRIBUTE_MEMORY_TYPE] = {4, found ? type : 0},
        [CU_POINTER_ATTRIBUTE_DEVICE_POINTER] = {8, found ? address : 0},
        [CU_POINTER_ATTRIBUTE_HOST_POINTER] = {8, allocation->place >= IN_MANAGED ? address : 0},
        [CU_POINTER_ATTRIBUTE_IS_MANAGED] = {4, allocation->place == IN_MANAGED},
        [CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL] = {4, allocation->context
                                                        ? (uint64_t)allocation->context->device
                                                        : 0},
        [CU_POINTER_ATTRIBUTE_RANGE_START_ADDR] = {8, span.address},
        [CU_POINTER_ATTRIBUTE_RANGE_SIZE] = {8, span.size},
    };
    REQUIRE(attribute < sizeof answers / sizeof *answers && answers[attribute].size, NOT_SUPPORTED);
    memcpy(value, &answers[attribute].value, answers[attribute].size);
    return CUDA_SUCCESS;
}

CUresult on_cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    REQUIRE(value && spans_find(&allocations, address), INVALID_VALUE);
    return describe_pointer(value, attribute, address);
}

/* Unlike the call above, this takes any address. */
CUresult on_cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                   CUdeviceptr address)
{
    for (unsigned i = 0; i < count; i++)
        TRY(describe_pointer(values[i], attributes[i], address));
    return CUDA_SUCCESS;
}
