/* Decides how a CUDA reproducer compares its buffers, and tells what it will say. */
#include "reproducer/rules.h"
#include "snapshot/draft.h"

#include <string.h>

enum { DEFAULT_SECONDS = 60 };

CudaReproducer cuda_reproducer_of(const Snapshot *snapshot)
{
    return (CudaReproducer){*snapshot, .rounds = 1, .seconds = DEFAULT_SECONDS};
}

bool is_compared(const CudaReproducer *reproducer, ObjectId buffer)
{
    FOR_EACH (id, reproducer->not_compared)
        if (*id == buffer)
            return false;
    return reproducer->snapshot.has_expected;
}

ValueRule rule_of_buffer(const CudaReproducer *reproducer, ObjectId buffer)
{
    const Snapshot *snapshot = &reproducer->snapshot;
    ValueRule rule = value_rule_for(patches_size(patches_of_buffer(snapshot->expected, buffer)),
                                    snapshot->hints, false);
    if (reproducer->is_exact)
        return (ValueRule){.type = rule.type, .size = rule.size, .is_guess = rule.is_guess};
    return rule;
}

static bool lies_within(Patches inner, Patches outer)
{
    FOR_EACH (patch, inner)
        for (size_t at = 0; at < patch->bytes.size; at += PAGE_BYTES)
            if (!patches_find(outer, patch->buffer, patch->offset + at))
                return false;
    return true;
}

bool cuda_reproducer_accepts_buffer(const CudaReproducer *reproducer, ObjectId buffer,
                                    Patches changes)
{
    SCOPED_ARENA(scratch);
    const Snapshot *snapshot = &reproducer->snapshot;
    Patches expected = patches_of_buffer(snapshot->expected, buffer);
    changes = patches_of_buffer(changes, buffer);
    if (!is_compared(reproducer, buffer) || patches_equal(expected, changes))
        return true;
    if (!lies_within(changes, expected))
        return false;
    size_t size = patches_size(expected), at = 0;
    unsigned char *wanted = arena_alloc(&scratch, size), *actual = arena_alloc(&scratch, size);
    FOR_EACH (patch, expected) {
        memcpy(wanted + at, patch->bytes.start, patch->bytes.size);
        memory_copy_range(snapshot->before, changes, buffer,
                          (ByteRange){patch->offset, patch->bytes.size}, actual + at);
        at += patch->bytes.size;
    }
    return !count_wrong_values(rule_of_buffer(reproducer, buffer), wanted, actual, size, NULL, 0);
}

bool cuda_reproducer_accepts(const CudaReproducer *reproducer, Patches changes)
{
    FOR_EACH (buffer, reproducer->snapshot.buffers)
        if (!cuda_reproducer_accepts_buffer(reproducer, buffer->id, changes))
            return false;
    return true;
}

const char *cuda_reproducer_lack(const CudaReproducer *reproducer)
{
    const Snapshot *snapshot = &reproducer->snapshot;
    if (!snapshot->has_expected)
        return "There are no expected values, so a pass shows only that the launch gets through.";
    FOR_EACH (patch, snapshot->expected)
        if (is_compared(reproducer, patch->buffer))
            return NULL;
    return snapshot->expected.count
               ? "Nothing that the launch changes is compared, so a pass shows only that it gets "
                 "through and leaves the other buffers as they were."
               : "The launch changes nothing, so a pass shows only that it gets through and leaves "
                 "all memory as it was.";
}
