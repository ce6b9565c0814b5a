/* With these macros, one source is a module for nvcc and, as C, one for the emulator.
 *
 *   VARIABLE(GLOBAL, unsigned, total, ) = 5;
 *   KERNEL(add, PLAIN, (unsigned *, data), (unsigned, step))
 *   {
 *       PUT(data[INDEX], GET(data[INDEX]) + step + GET(total));
 *   }
 *
 * All that is not a local variable is reached through GET, PUT and ATOMIC_ADD. A kernel may have
 * one shared array, and one BARRIER, with what comes before it under `if (BEFORE_BARRIER)`. DELAY
 * must come before a kernel's first write. */
#pragma once

#define JOIN_NOW(left, right) left##right
#define JOIN(left, right) JOIN_NOW(left, right)
#define SIXTH(a, b, c, d, e, f, ...) f
/* Applies `first` and `later` to the pairs that follow the traits, or gives `none`. */
#define EACH(none, first, later, ...)                                                              \
    SIXTH(__VA_ARGS__, EACH_4, EACH_3, EACH_2, EACH_1, EACH_0, )(none, first, later, __VA_ARGS__)
#define EACH_0(none, first, later, traits) none
#define EACH_1(none, first, later, traits, a) first a
#define EACH_2(none, first, later, traits, a, b) first a later b
#define EACH_3(none, first, later, traits, a, b, c) first a later b later c
#define EACH_4(none, first, later, traits, a, b, c, d) first a later b later c later d
#define FIRST_PARAMETER(type, name) type name
#define LATER_PARAMETER(type, name) , type name

#define INDEX ((BLOCK_Y * GRID_WIDTH + BLOCK_X) * BLOCK_SIZE + THREAD)

#ifdef __CUDACC__

#define KERNEL(name, ...)                                                                          \
    extern "C" __global__ void name(EACH(void, FIRST_PARAMETER, LATER_PARAMETER, __VA_ARGS__))
#define HELPER static __device__
#define IN_GLOBAL __device__
#define IN_STATIC static __device__
#define IN_CONSTANT __constant__
#define VARIABLE(space, type, name, extent) IN_##space type name extent
#define LOCAL_VARIABLE(type, name, symbol) static type name
#define THREAD threadIdx.x
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#define BLOCK_SIZE blockDim.x
#define GRID_WIDTH gridDim.x
#define GET(place) (place)
#define PUT(place, value) ((place) = (value))
#define ATOMIC_ADD(place, value) atomicAdd(&(place), value)
#define ADDRESS_OF(variable) (&(variable))
#define SHARED(type, name, count) __shared__ volatile type name[count]
#define DYNAMIC_SHARED(type, name) extern __shared__ type name[]
#define BEFORE_BARRIER true
#define BARRIER() __syncthreads()
#define FETCH(texture, index) tex1Dfetch<float>(texture, index)
#define DELAY(nanoseconds) spin_for(nanoseconds)
/* Threads take turns at random on the emulator. On a card, this makes the same happen. */
#define JITTER() spin_for_cycles(((unsigned)(global_time() >> 5) + INDEX / 32) * 2654435761u >> 17)

static __device__ unsigned long long global_time()
{
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
    return time;
}

static __device__ void spin_for(unsigned long long nanoseconds)
{
    for (unsigned long long start = global_time(); global_time() - start < nanoseconds;)
        continue;
}

static __device__ void spin_for_cycles(unsigned cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        asm volatile("" ::: "memory");
}

#else

#include "module.h"

#include <string.h>

#define LISTED(list) __attribute__((used, section(list)))
#define MEMBER(type, name) type name;
#define PASSED(type, name) , given.name
#define PLACE(type, name) {offsetof(Given, name), sizeof(type), _Alignof(type)},
#define TRAITS(traits, ...) traits
#define KERNEL(name, ...)                                                                          \
    static void name(Thread *thread EACH(, LATER_PARAMETER, LATER_PARAMETER, __VA_ARGS__));        \
    static void run_##name(Thread *thread, const void *parameters)                                 \
    {                                                                                              \
        typedef struct {                                                                           \
            EACH(char none;, MEMBER, MEMBER, __VA_ARGS__)                                          \
        } Given;                                                                                   \
        static const KernelCode code = {                                                           \
            #name, run_##name, TRAITS(__VA_ARGS__, ), {EACH({0}, PLACE, PLACE, __VA_ARGS__)}};     \
        static const KernelCode *const listed LISTED("kernels") = &code;                           \
        Given given;                                                                               \
        memcpy(&given, parameters, sizeof given);                                                  \
        name(thread EACH(, PASSED, PASSED, __VA_ARGS__));                                          \
    }                                                                                              \
    static void (*const keep_##name)(Thread *, const void *) __attribute__((used)) = run_##name;   \
    static void name(Thread *thread EACH(, LATER_PARAMETER, LATER_PARAMETER, __VA_ARGS__))
#define HELPER static
#define LIST_VARIABLE(space, type, name, symbol)                                                   \
    static const VariableCode code_##name = {symbol, space, &name, sizeof name, _Alignof(type)};   \
    static const VariableCode *const listed_##name LISTED("variables") = &code_##name
#define VARIABLE(space, type, name, extent)                                                        \
    static type name extent;                                                                       \
    LIST_VARIABLE(SPACE_##space, type, name, #name);                                               \
    static type name extent
#define LOCAL_VARIABLE(type, name, symbol)                                                         \
    static type name;                                                                              \
    LIST_VARIABLE(SPACE_STATIC, type, name, symbol)
#define THREAD thread->index.x
#define BLOCK_X thread->block.x
#define BLOCK_Y thread->block.y
#define BLOCK_SIZE thread->block_size.x
#define GRID_WIDTH thread->grid_size.x
#define REACH(place, how)                                                                          \
    (*(__typeof__(place) *)thread->access(&(place), sizeof(__typeof__(place)), how, __LINE__))
#define GET(place) REACH(place, ACCESS_READ)
#define PUT(place, value)                                                                          \
    do {                                                                                           \
        __typeof__(place) stored = (value);                                                        \
        REACH(place, ACCESS_WRITE) = stored;                                                       \
    } while (0)
#define ATOMIC_ADD(place, value)                                                                   \
    __atomic_fetch_add(&REACH(place, ACCESS_ATOMIC), value, __ATOMIC_RELAXED)
#define ADDRESS_OF(variable) ((__typeof__(variable) *)thread->address_of(&(variable)))
#define DYNAMIC_SHARED(type, name) type *name = thread->shared
#define SHARED(type, name, count)                                                                  \
    DYNAMIC_SHARED(type, name);                                                                    \
    thread->shared_size = (count) * sizeof(type)
#define BEFORE_BARRIER (!thread->is_past_barrier)
#define BARRIER()                                                                                  \
    if ((thread->waits_at_barrier = BEFORE_BARRIER))                                               \
    return
#define FETCH(texture, index) thread->fetch((uint64_t)(texture), index)
#define DELAY(nanoseconds) thread->delay(nanoseconds)
#define JITTER() (void)0

/* The linker defines these. A module may have no variables. */
#define BOUND(name) __asm__(name) __attribute__((weak, visibility("hidden")))
extern const KernelCode *const first_kernel[] BOUND("__start_kernels");
extern const KernelCode *const kernels_end[] BOUND("__stop_kernels");
extern const VariableCode *const first_variable[] BOUND("__start_variables");
extern const VariableCode *const variables_end[] BOUND("__stop_variables");
// NOLINTNEXTLINE(misc-definitions-in-headers)
const ModuleCode module_code = {first_kernel, kernels_end, first_variable, variables_end};

#endif
