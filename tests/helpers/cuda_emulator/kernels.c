/* Runs a kernel's threads one after another, and translates each address that they use. */
#include "emulator.h"

#include <setjmp.h>

enum { WARP = 32, SHARED_ROOM = 232448, LONG_DELAY = 1000000000 };

static struct {
    const Launch *launch;
    const Module *module;
    Thread thread;
    bool has_waited;
    uint64_t delay;
    unsigned char *first_written;
    CUresult error;
    jmp_buf stop;
} running;
static _Alignas(16) unsigned char shared_memory[SHARED_ROOM];

static _Noreturn void stop(CUresult error)
{
    running.error = error;
    longjmp(running.stop, 1); // NOLINT(cert-err52-cpp)
}

void end_kernel(void)
{
    stop(CUDA_SUCCESS);
}

static void *access_memory(const volatile void *pointer, size_t size, Access access, unsigned line)
{
    const Thread *thread = &running.thread;
    KernelAccess made = {running.launch->function->code->name, thread, 0, size, access, line};
    made.address = (uintptr_t)pointer - (uintptr_t)shared_memory;
    if (made.address < SHARED_ROOM) {
        bool is_inside = made.address + size <= thread->shared_size;
        if (*settings.tool && !sanitize_shared(made, is_inside))
            stop(CUDA_ERROR_LAUNCH_FAILED);
        if (!is_inside)
            stop(CUDA_ERROR_ILLEGAL_ADDRESS);
        return shared_memory + made.address;
    }
    made.address = device_address(running.module, pointer);
    if (*settings.tool && !sanitize_global(made))
        stop(CUDA_ERROR_LAUNCH_FAILED);
    if (made.address % size)
        stop(CUDA_ERROR_MISALIGNED_ADDRESS);
    unsigned char *place = reach(made.address, &made.size, access);
    if (!place)
        stop(CUDA_ERROR_ILLEGAL_ADDRESS);
    if (access == ACCESS_WRITE && !running.first_written && !thread->index.x && !thread->block.x)
        running.first_written = place;
    return place;
}

static void *address_of(const void *variable)
{
    return POINTER(device_address(running.module, variable));
}

static void delay(uint64_t nanoseconds)
{
    if (!running.has_waited && nanoseconds &&
        (nanoseconds >= LONG_DELAY || IS(schedule, "timed"))) {
        running.delay = nanoseconds;
        stop(CUDA_SUCCESS);
    }
}

static float fetch(uint64_t handle, int index)
{
    const Texture *texture = texture_object(handle);
    for (size_t i = 0; i < MOST_TEXTURES && handle; i++)
        if ((uintptr_t)running.launch->textures[i].object.owner == handle)
            texture = &running.launch->textures[i];
    if (!texture)
        stop(CUDA_ERROR_ILLEGAL_ADDRESS);
    uint64_t offset = (uint64_t)index * sizeof(float);
    if (offset >= texture->size)
        return 0;
    return *(float *)access_memory(POINTER(texture->address + offset), sizeof(float), ACCESS_READ,
                                   0);
}

static uint64_t volume(Dimensions size)
{
    return (uint64_t)size.x * size.y * size.z;
}

static Dimensions position_in(Dimensions size, uint64_t index)
{
    return (Dimensions){(unsigned)(index % size.x), (unsigned)(index / size.x % size.y),
                        (unsigned)(index / size.x / size.y)};
}

static void run_block(void)
{
    Thread *thread = &running.thread;
    uint64_t count = volume(thread->block_size), warps = ROUND_UP(count, WARP) / WARP;
    thread->is_past_barrier = false;
    for (bool goes_on = true; goes_on; thread->is_past_barrier = true) {
        uint64_t shuffle = new_shuffle();
        thread->waits_at_barrier = false;
        for (uint64_t turn = 0, index = 0; turn < warps * WARP; turn++) {
            index = turn % WARP ? index + 1 : in_order(turn / WARP, warps, shuffle) * WARP;
            thread->index = position_in(thread->block_size, index);
            if (index < count)
                running.launch->function->code->run(thread, running.launch->parameters);
        }
        goes_on = thread->waits_at_barrier;
        sanitize_barrier();
    }
}

static void run_grid(void)
{
    uint64_t count = volume(running.thread.grid_size), shuffle = new_shuffle();
    for (uint64_t turn = 0; turn < count; turn++) {
        running.thread.block =
            position_in(running.thread.grid_size, in_order(turn, count, shuffle));
        run_block();
    }
}

static bool is_miscompiled(const Launch *launch, Program program)
{
    bool is_cured = IS(cured_by, "ptx") ? program.is_from_ptx
                                        : IS(cured_by, "ptx-O0") && program.is_unoptimised;
    return IS(miscompiled, launch->function->code->name) && !is_cured;
}

CUresult run_kernel(const Launch *launch, uint64_t *waited)
{
    REQUIRE(object_is(launch->function, FUNCTION), LAUNCH_FAILED);
    memset(&running, 0, sizeof running);
    running.launch = launch;
    running.module = launch->function->object.owner;
    running.has_waited = *waited;
    running.thread = (Thread){.block_size = launch->block,
                              .grid_size = launch->grid,
                              .shared = shared_memory,
                              .shared_size = launch->shared_size,
                              .access = access_memory,
                              .address_of = address_of,
                              .delay = delay,
                              .fetch = fetch};
    if (!setjmp(running.stop)) // NOLINT(cert-err52-cpp)
        run_grid();
    sanitize_kernel_end();
    if (running.first_written && is_miscompiled(launch, running.module->program))
        running.first_written[2] ^= 0x40;
    *waited = running.delay;
    return running.error;
}
