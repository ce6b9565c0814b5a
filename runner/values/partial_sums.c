#include "values/partial_sums.h"

#include "values/element.h"

/* A histogram keeps its total too when a count goes to the wrong bin, and two small errors may
 * cancel, so small changes are never excused. */
enum { LEAST_CHANGE = 1 << 20 };

bool are_regrouped_sums(Bytes expected, Bytes actual, ValueHints hints)
{
    const ElementType *type = element_type_named(hints.type_name);
    if (!hints.uses_atomics || !type || type->fraction_bits || type->size < sizeof(uint32_t) ||
        expected.size % type->size)
        return false;
    uint64_t mask = type->size == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
    uint64_t total_change = 0, changed = 0, large = 0;
    for (uint64_t i = 0; i < expected.size / type->size; i++) {
        uint64_t change = (element_bits(actual, type, i) - element_bits(expected, type, i)) & mask;
        uint64_t size = change <= mask / 2 ? change : -change & mask;
        total_change += change;
        changed += change != 0;
        /* Two flips of one bit can cancel as well, and each changes a value by a power of two. */
        large += size >= LEAST_CHANGE && (size & (size - 1));
    }
    return !(total_change & mask) && 2 * large > changed;
}
