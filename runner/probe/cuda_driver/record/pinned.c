/* Follows pinned memory. Copies from and to it end later than their calls, and kernels can use it.
 */
#include "probe/cuda_driver/record/modules.h"
#include "probe/cuda_driver/record/transfers.h"
#include "probe/cuda_driver/record/waits.h"

#include <string.h>

/* All addresses within a flag differ only in their lowest byte. */
enum { LARGEST_SEARCHED = 4096, FLAG_SPAN = 256 };

static Ranges all_pinned;
static _Atomic bool has_suspects;
bool has_mapped_flags;

Pinned *pinned_at(uint64_t address)
{
    return range_overlapping(&all_pinned, address, 1);
}

/* Structures and uploads often hold stale bytes of the stack, so such a word proves little. But
 * memory that has never been copied can have been pinned only for kernels. */
static void judge(const Pinned *pinned)
{
    if (pinned->is_pointed_to && !pinned->is_copied)
        name_feature(NULL, REACHABLE_HOST_MEMORY);
}

__attribute__((destructor)) static void judge_at_exit(void)
{
    if (!has_suspects || !is_following || is_inside_stand_in())
        return;
    SCOPED_LOCK(is_locked);
    for (size_t i = 0; is_locked && i < all_pinned.count; i++)
        judge((Pinned *)all_pinned.items[i]);
}

static void drop_pinned(Pinned *pinned)
{
    judge(pinned);
    ranges_remove(&all_pinned, &pinned->range);
    free(pinned);
}

void drop_pinned_of(const Context *context)
{
    for (size_t i = all_pinned.count; i--;)
        if (all_pinned.items[i]->context == context)
            drop_pinned((Pinned *)all_pinned.items[i]);
}

static void look_at_word(uint64_t word, bool is_alone)
{
    Pinned *pinned = pinned_at(word);
    if (pinned && (is_alone || pinned->is_meant_for_kernels))
        name_feature(NULL, REACHABLE_HOST_MEMORY);
    else if (pinned)
        has_suspects = pinned->is_pointed_to = true;
    Buffer *buffer = has_unseen_modules ? buffer_at(word) : NULL;
    if (buffer && buffer->program && !use_program(buffer->program) && is_alone &&
        session.is_in_window)
        name_unsent_program(buffer->program);
}

void look_for_flags(const void *bytes, size_t size)
{
    for (size_t i = 0; i < all_pinned.count; i++) {
        const Pinned *pinned = (const Pinned *)all_pinned.items[i];
        uint64_t upper_bytes = pinned->range.start / FLAG_SPAN;
        if (pinned->is_flag && memmem(bytes, size, &upper_bytes, sizeof upper_bytes - 1))
            name_feature(NULL, REACHABLE_HOST_MEMORY);
    }
}

void look_for_pointers(const void *bytes, size_t size)
{
    if (size > LARGEST_SEARCHED)
        look_for_flags(bytes, size);
    if ((!all_pinned.count && !has_unseen_modules) || size > LARGEST_SEARCHED)
        return;
    uint64_t word;
    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        look_at_word(word, size == sizeof word);
    }
}

static void add_pinned(const void *address, size_t size, Pinned pinned)
{
    pinned.range = (Range){(uintptr_t)address, size, calling_context()};
    if (!size || !pinned.range.context)
        return;
    for (Pinned *old; (old = range_overlapping(&all_pinned, pinned.range.start, size));)
        drop_pinned(old);
    Pinned *added = copy_of(&pinned, sizeof pinned);
    if (added && !ranges_add(&all_pinned, &added->range))
        free(added);
}

AFTER_SUCCESS(allocate_pinned)
{
    add_pinned(RESULT_OF(call, void *), call->words[1].number, (Pinned){0});
}

AFTER_SUCCESS(allocate_pinned_with_flags)
{
    add_pinned(RESULT_OF(call, void *), call->words[1].number,
               (Pinned){.is_meant_for_kernels = call->words[2].count & CU_MEMHOSTALLOC_DEVICEMAP});
}

AFTER_SUCCESS(register_pinned)
{
    add_pinned(
        call->words[0].pointer, call->words[1].number,
        (Pinned){.is_registered = true,
                 .is_meant_for_kernels = call->words[2].count & CU_MEMHOSTREGISTER_DEVICEMAP});
}

/* OpenMM always asks for the address of a flag, which only some simulations give to a kernel. A
 * pointer to so small a place can be sought in data of any size, so its use will be seen. */
AFTER_SUCCESS(get_device_pointer)
{
    uint64_t address = call->words[1].number;
    Pinned *pinned = pinned_at(address);
    if (pinned && !pinned->is_pointed_to && RESULT_OF(call, CUdeviceptr) == address &&
        pinned->range.start % FLAG_SPAN + pinned->range.size <= FLAG_SPAN)
        has_mapped_flags = pinned->is_flag = pinned->is_meant_for_kernels = true;
    else
        name_feature(call, REACHABLE_HOST_MEMORY);
}

static void begin_unpinning(Wait *wait, const DriverCall *call)
{
    SCOPED_LOCK(is_locked);
    Pinned *pinned = is_locked && !has_driver_ended() ? pinned_at(call->words[0].number) : NULL;
    if (!pinned || pinned->range.start != call->words[0].number ||
        pinned->is_registered == (strcmp(call->function->name, "cuMemFreeHost") == 0))
        return;
    if (!pinned->is_registered)
        driver_takes_memory(call->words[0].pointer, pinned->range.size);
    cover_context(wait, known_context(pinned->range.context->handle));
    begin_wait(wait);
    drop_pinned(pinned);
}

/* The driver first waits for all work. */
CUresult unpin(DriverCall *call)
{
    Wait wait = {.is_implied = true};
    begin_unpinning(&wait, call);
    return end_wait(&wait, call, call_driver(call));
}
