#include "snapshot/fixed_text/declarations.h"

/* ---- Placing the buffers ---- */

/* The driver may ignore the wish for an address unless it is for whole units of this size. */
enum { RESERVED_UNIT = 32 << 20 };

/* Gives the whole units that hold the next buffer and those that adjoin it. The table has the
 * buffers in the order of their addresses, and then the variables. */
static bool next_span(const DeviceBuffer **next, size_t unit, Range *span)
{
    uint64_t end = 0;
    span->offset = (*next)->address / unit * unit;
    for (; (*next)->name && !(*next)->module; ++*next) {
        if (end && (*next)->address / unit * unit > end)
            break;
        uint64_t own_end = ((*next)->address + (*next)->size + unit - 1) / unit * unit;
        end = own_end > end ? own_end : end;
    }
    span->size = end - span->offset;
    return end != 0;
}

/* A second call goes on where the first one failed. */
CUresult reserve_addresses(void)
{
    static const DeviceBuffer *unreserved = buffers;
    Range span;
    for (const DeviceBuffer *next = unreserved; next_span(&next, RESERVED_UNIT, &span);
         unreserved = next) {
        CUdeviceptr given = 0;
        CUresult result = cuMemAddressReserve(&given, span.size, 0, span.offset, 0);
        if (result != CUDA_SUCCESS)
            return result;
        if (given == span.offset)
            continue;
        start_again();
        printf("The app's buffers lay at 0x%llx, and the driver does not give out that address. "
               "With --apart they go elsewhere.\n",
               (unsigned long long)span.offset);
        finish(COULD_NOT_TRY);
    }
    return CUDA_SUCCESS;
}

static void map_at_recorded_addresses(void)
{
    CUmemLocation location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = location};
    CUmemAccessDesc access = {location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    size_t unit = 0;
    Range span;
    REQUIRE(cuMemGetAllocationGranularity(&unit, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    for (const DeviceBuffer *next = buffers; next_span(&next, unit, &span);) {
        CUmemGenericAllocationHandle memory;
        REQUIRE(cuMemCreate(&memory, span.size, &properties, 0));
        REQUIRE(cuMemMap(span.offset, span.size, 0, memory, 0));
        REQUIRE(cuMemSetAccess(span.offset, span.size, &access, 1));
        REQUIRE(cuMemsetD8_v2(span.offset, settings.background, span.size));
    }
}

static void find_variable(DeviceBuffer *variable)
{
    size_t size = 0;
    REQUIRE(
        cuModuleGetGlobal_v2(&variable->place, &size, variable->module->loaded, variable->symbol));
    if (size < variable->size) {
        printf("The app had %zu bytes in %s, and here it has %zu.\n", variable->size,
               variable->name, size);
        finish(COULD_NOT_TRY);
    }
}

static void allocate_apart(DeviceBuffer *buffer)
{
    size_t guard = settings.guard_bytes;
    REQUIRE(cuMemAlloc_v2(&buffer->place, guard + buffer->size + guard));
    if (guard)
        REQUIRE(cuMemsetD8_v2(buffer->place, settings.guard_fill, guard + buffer->size + guard));
    buffer->place += guard;
}

void place_buffers(void)
{
    if (!settings.is_apart)
        map_at_recorded_addresses();
    for (DeviceBuffer *buffer = buffers; buffer->name; buffer++) {
        buffer->place = buffer->address;
        if (buffer->module)
            find_variable(buffer);
        else if (settings.is_apart)
            allocate_apart(buffer);
    }
    note_places();
}
