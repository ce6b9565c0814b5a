/* Device addresses are held as inaccessible pages of the process, as NVIDIA's driver holds them.
 * The bytes lie elsewhere, so host code that follows a device pointer crashes. */
#include "emulator.h"

#include <sys/mman.h>

enum { PRIVATE = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

Spans mappings;
uint64_t bytes_in_use;
/* The driver takes `remembered` for occupied, even after it was unmapped. Small ranges share
 * `chunks`. `reserved` are the app's ranges. */
static Spans remembered, chunks, ranges, reserved;

typedef struct {
    Object object;
    Backing *backing;
} Physical;

void remember_address_space(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL, *rest;
    for (size_t room = 0; maps && getline(&line, &room, maps) > 0;) {
        uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
        if (!spans_overlap(&remembered, start, end - start))
            spans_add(&remembered, (Span){start, end - start, NULL});
    }
    free(line);
    if (maps)
        fclose(maps);
}

static uint64_t hold_anywhere(uint64_t size)
{
    char *start = mmap(NULL, size + CHUNK, PROT_NONE, PRIVATE, -1, 0);
    if (start == MAP_FAILED)
        return 0;
    size_t before = -(uintptr_t)start % CHUNK;
    munmap(start, before);
    munmap(start + before + size, CHUNK - before);
    return (uintptr_t)start + before;
}

static uint64_t hold_from(uint64_t hint, uint64_t size)
{
    Span above = {hint, (1ULL << 47) - hint, NULL};
    for (uint64_t address; (address = spans_gap(&remembered, above, size, CHUNK, 0));) {
        if (!spans_overlap(&chunks, address, size) && !spans_overlap(&ranges, address, size)) {
            void *held =
                mmap(POINTER(address), size, PROT_NONE, PRIVATE | MAP_FIXED_NOREPLACE, -1, 0);
            return held == MAP_FAILED ? 0 : address;
        }
        above = (Span){address + CHUNK, (1ULL << 47) - address - CHUNK, NULL};
    }
    return 0;
}

static uint64_t room_in_chunk(uint64_t size)
{
    for (size_t i = chunks.count; i-- > 0;) {
        uint64_t address = spans_gap(&ranges, chunks.items[i], size, PAGE, 0);
        if (address)
            return address;
    }
    uint64_t chunk = hold_anywhere(CHUNK);
    if (!chunk)
        return 0;
    if (!chunks.count && size <= CHUNK / 2) /* The driver has its own pages at the start. */
        spans_add(&ranges, (Span){chunk, 4 * PAGE, NULL});
    spans_add(&chunks, (Span){chunk, CHUNK, NULL});
    return room_in_chunk(size);
}

uint64_t reserve_pages(uint64_t size)
{
    uint64_t address = size < CHUNK ? room_in_chunk(size) : hold_anywhere(size);
    if (address)
        spans_add(&ranges, (Span){address, size, NULL});
    return address;
}

void release_pages(uint64_t address)
{
    Span *range = spans_find(&ranges, address);
    if (!spans_find(&chunks, address))
        munmap(POINTER(address), range->size);
    spans_remove(&ranges, range);
}

Backing *new_backing(uint64_t size)
{
    if (size > (settings.megabytes << 20) - bytes_in_use)
        return NULL;
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, PRIVATE, -1, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    madvise(bytes, size, MADV_NOHUGEPAGE);
    Backing *backing = allocate(sizeof *backing);
    *backing = (Backing){bytes, allocate(size / BLOCK), size, 1};
    if (settings.leftover && size <= CHUNK) {
        memset(bytes, (int)settings.leftover, size);
        memset(backing->is_touched, true, size / BLOCK);
    }
    bytes_in_use += size;
    return backing;
}

void release_backing(Backing *backing)
{
    if (--backing->references)
        return;
    bytes_in_use -= backing->size;
    munmap(backing->bytes, backing->size);
    free(backing->is_touched);
    free(backing);
}

void map(uint64_t address, uint64_t size, Mapping mapping)
{
    spans_add(&mappings,
              (Span){address, size, memcpy(allocate(sizeof mapping), &mapping, sizeof mapping)});
}

void unmap(uint64_t address)
{
    Span *span = spans_find(&mappings, address);
    Mapping *mapping = span->data;
    if (mapping->backing)
        release_backing(mapping->backing);
    free(mapping);
    spans_remove(&mappings, span);
}

unsigned char *reach(uint64_t address, uint64_t *size, Access access)
{
    const Span *span = spans_find(&mappings, address);
    const Mapping *mapping = span ? span->data : NULL;
    if (!mapping || (mapping->access & access) != access)
        return NULL;
    uint64_t offset = address - span->address;
    uint64_t most = mapping->backing ? BLOCK - offset % BLOCK : span->size - offset;
    if (*size > most)
        *size = most;
    if (!mapping->backing)
        return POINTER(address);
    if (access & ACCESS_WRITE)
        mapping->backing->is_touched[offset / BLOCK] = true;
    return mapping->backing->bytes + offset;
}

bool is_untouched(uint64_t address)
{
    const Span *span = spans_find(&mappings, address);
    const Backing *backing = span ? ((Mapping *)span->data)->backing : NULL;
    return backing && !backing->is_touched[(address - span->address) / BLOCK];
}

static CUresult check_location(CUmemLocation location)
{
    REQUIRE(location.type == CU_MEM_LOCATION_TYPE_DEVICE, INVALID_VALUE);
    REQUIRE(is_device(location.id), INVALID_DEVICE);
    return CUDA_SUCCESS;
}

static CUresult check_properties(const CUmemAllocationProp *properties)
{
    REQUIRE(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED, INVALID_VALUE);
    REQUIRE(!properties->win32HandleMetaData && !properties->allocFlags, INVALID_VALUE);
    return check_location(properties->location);
}

CUresult on_cuMemGetAllocationGranularity(size_t *size, const CUmemAllocationProp *properties,
                                          CUmemAllocationGranularity_flags option)
{
    REQUIRE(size && option <= 1, INVALID_VALUE);
    *size = PAGE;
    return check_properties(properties);
}

CUresult on_cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment,
                                CUdeviceptr hint, unsigned long long flags)
{
    REQUIRE(address && size && size % PAGE == 0 && size < 1ULL << 47 && !flags, INVALID_VALUE);
    REQUIRE(hint % PAGE == 0 && !(alignment & (alignment - 1)), INVALID_VALUE);
    REQUIRE(!IS(hint, "needs-context") || current_context(), INVALID_CONTEXT);
    bool follows = hint && hint < 1ULL << 47 && size >= CHUNK && !IS(hint, "refuse");
    if ((*address = follows ? hold_from(hint, size) : 0))
        spans_add(&ranges, (Span){*address, size, NULL});
    else
        *address = reserve_pages(size);
    REQUIRE(*address, OUT_OF_MEMORY);
    spans_add(&reserved, (Span){*address, size, NULL});
    return CUDA_SUCCESS;
}

CUresult on_cuMemAddressFree(CUdeviceptr address, size_t size)
{
    const Span *range = spans_find(&reserved, address);
    REQUIRE(range && range->address == address && range->size == size, INVALID_VALUE);
    REQUIRE(!spans_overlap(&mappings, address, size), INVALID_VALUE);
    spans_remove(&reserved, range);
    release_pages(address);
    return CUDA_SUCCESS;
}

CUresult on_cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                        const CUmemAllocationProp *properties, unsigned long long flags)
{
    REQUIRE(handle && size && size % PAGE == 0 && !flags, INVALID_VALUE);
    TRY(check_properties(properties));
    Backing *backing = new_backing(size);
    REQUIRE(backing, OUT_OF_MEMORY);
    Physical *physical = new_object(sizeof *physical, (Object){.kind = PHYSICAL});
    physical->backing = backing;
    *handle = (uintptr_t)physical;
    return CUDA_SUCCESS;
}

CUresult on_cuMemRelease(CUmemGenericAllocationHandle handle)
{
    Physical *physical = POINTER(handle);
    REQUIRE(object_is(physical, PHYSICAL), INVALID_VALUE);
    release_backing(physical->backing);
    end_object(physical);
    return CUDA_SUCCESS;
}

CUresult on_cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                     CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    const Physical *physical = POINTER(handle);
    const Span *range = spans_find(&reserved, address);
    REQUIRE(object_is(physical, PHYSICAL) && address % PAGE == 0 && !flags, INVALID_VALUE);
    REQUIRE(!offset && size == physical->backing->size, NOT_SUPPORTED);
    REQUIRE(range && address + size <= range->address + range->size, INVALID_VALUE);
    REQUIRE(!spans_overlap(&mappings, address, size), INVALID_VALUE);
    physical->backing->references++;
    map(address, size, (Mapping){.use = FOR_APP, .backing = physical->backing});
    add_allocation(address, size, IN_MAPPING);
    return CUDA_SUCCESS;
}

static bool is_whole_mappings(uint64_t address, uint64_t size)
{
    uint64_t end = address + size;
    while (address < end) {
        const Span *span = spans_find(&mappings, address);
        if (!span || span->address != address || ((Mapping *)span->data)->use != FOR_APP)
            return false;
        address += span->size;
    }
    return size && address == end;
}

/* This does not wait for the device, so work that is still to come faults. */
CUresult on_cuMemUnmap(CUdeviceptr address, size_t size)
{
    REQUIRE(is_whole_mappings(address, size), INVALID_VALUE);
    while (spans_overlap(&mappings, address, size))
        free_allocation(spans_from(&mappings, address)->address);
    return CUDA_SUCCESS;
}

CUresult on_cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *access,
                           size_t count)
{
    REQUIRE(access && count && is_whole_mappings(address, size), INVALID_VALUE);
    REQUIRE(access->flags <= CU_MEM_ACCESS_FLAGS_PROT_READWRITE && access->flags != 2,
            INVALID_VALUE);
    TRY(check_location(access->location));
    for (uint64_t end = address + size; address < end;) {
        const Span *span = spans_find(&mappings, address);
        ((Mapping *)span->data)->access = access->flags;
        address += span->size;
    }
    return CUDA_SUCCESS;
}
