#include "examine/dispute.h"

#include <math.h>
#include <string.h>

typedef struct {
    uint64_t bits, element;
} Placed;

static int by_bits(const void *a, const void *b)
{
    const Placed *first = a, *second = b;
    return (first->bits > second->bits) - (first->bits < second->bits);
}

static int by_number(const void *a, const void *b)
{
    const uint64_t *first = a, *second = b;
    return (*first > *second) - (*first < *second);
}

static Placed *sorted_values(Arena *arena, const ElementType *type, Bytes bytes, Elements elements)
{
    Placed *values = arena_alloc(arena, (elements.count + 1) * sizeof *values);
    for (size_t i = 0; i < elements.count; i++)
        values[i] = (Placed){element_bits(bytes, type, elements.items[i]), elements.items[i]};
    qsort(values, elements.count, sizeof *values, by_bits);
    return values;
}

/* Keeps the elements of `second` whose values `first` does not have in another place. The bits of
 * two reals of one sign differ by their distance in ulps. */
static Elements without_moved_values(Arena *arena, const ElementType *type, Bytes first,
                                     Bytes second, Elements elements)
{
    SCOPED_ARENA(scratch);
    const Placed *had = sorted_values(&scratch, type, first, elements);
    const Placed *has = sorted_values(&scratch, type, second, elements);
    uint64_t ulps = (uint64_t)type->rounding_ulps;
    Elements surplus = {0};
    for (size_t i = 0, next = 0; i < elements.count; i++) {
        uint64_t bits = has[i].bits;
        while (next < elements.count && had[next].bits < bits && bits - had[next].bits > ulps)
            next++;
        if (next < elements.count && (had[next].bits <= bits || had[next].bits - bits <= ulps))
            next++;
        else
            *LIST_ADD(arena, &surplus) = has[i].element;
    }
    LIST_SORT(surplus, by_number);
    return surplus;
}

static Elements unlike_elements(Arena *arena, const DisputedBuffer *buffer, Bytes first,
                                Bytes second)
{
    SCOPED_ARENA(scratch);
    if (difference_between(&scratch, first, second, buffer->hints).kind != OTHER_VALUES)
        return (Elements){0};
    if (!buffer->hints.uses_atomics)
        return elements_beyond_rounding(arena, first, second, buffer->hints);
    return without_moved_values(arena, buffer->type, first, second,
                                elements_beyond_rounding(&scratch, first, second, buffer->hints));
}

Dispute dispute_between(const Examination *exam, Contents expected, Contents actual)
{
    const Excerpt *excerpt = exam->excerpt;
    ValueHints hints = excerpt->launch
                           ? hints_of_source(exam->source, exam->options, excerpt->kernel)
                           : (ValueHints){0};
    Dispute dispute = {exam->arena,
                       .uses_atomics = excerpt->launch && exam->traits & TRAIT_ATOMICS};
    for (size_t i = 0; i < excerpt->buffers.count; i++) {
        DisputedBuffer *buffer = LIST_ADD(exam->arena, &dispute.buffers);
        hints.type_name = buffer_type_name(exam, i);
        *buffer = (DisputedBuffer){hints, .before = excerpt->buffers.items[i].before,
                                   .expected = expected.items[i], .actual = actual.items[i]};
        Bytes any = buffer->actual;
        buffer->type =
            element_type_named(difference_between(exam->arena, any, any, hints).element_type);
        buffer->is_guessed = buffer->type != element_type_named(hints.type_name);
        if (buffer->expected.size == buffer->actual.size)
            buffer->elements = unlike_elements(exam->arena, buffer, buffer->expected, any);
        dispute.count += buffer->elements.count;
    }
    return dispute;
}

static bool contains(Elements elements, uint64_t element)
{
    return elements.count &&
           bsearch(&element, elements.items, elements.count, sizeof element, by_number);
}

bool dispute_narrow(Dispute *dispute, Contents other)
{
    Dispute narrow = {dispute->arena, .uses_atomics = dispute->uses_atomics};
    for (size_t i = 0; i < dispute->buffers.count; i++) {
        SCOPED_ARENA(scratch);
        const DisputedBuffer *buffer = &dispute->buffers.items[i];
        DisputedBuffer *kept = LIST_ADD(dispute->arena, &narrow.buffers);
        *kept = *buffer;
        if (!buffer->elements.count)
            continue;
        Elements unlike = unlike_elements(&scratch, buffer, other.items[i], buffer->actual);
        kept->elements = (Elements){0};
        FOR_EACH (element, buffer->elements) {
            if (contains(unlike, *element))
                *LIST_ADD(dispute->arena, &kept->elements) = *element;
        }
        narrow.count += kept->elements.count;
    }
    if (narrow.count)
        *dispute = narrow;
    return narrow.count;
}

const DisputedBuffer *first_disputed(const Dispute *dispute)
{
    const DisputedBuffer *buffer = dispute->buffers.items;
    while (!buffer->elements.count)
        buffer++;
    return buffer;
}

bool disputes_byte(const Dispute *dispute, int64_t offset)
{
    FOR_EACH (buffer, dispute->buffers) {
        if (offset >= 0 && contains(buffer->elements, (uint64_t)offset / buffer->type->size))
            return true;
    }
    return false;
}

static bool real_at(const DisputedBuffer *buffer, Bytes bytes, uint64_t element, double *value)
{
    uint64_t bits = element_bits(bytes, buffer->type, element);
    if (!buffer->type->fraction_bits ||
        (buffer->is_guessed && !looks_like_real(buffer->type, bits)))
        return false;
    *value = real_of_bits(buffer->type, bits);
    return true;
}

bool disputed_reals(const DisputedBuffer *buffer, uint64_t element, double *expected,
                    double *actual)
{
    return real_at(buffer, buffer->expected, element, expected) &&
           real_at(buffer, buffer->actual, element, actual);
}

/* Values that are no finite reals are either the same or infinitely far apart. */
static double distance(const DisputedBuffer *buffer, Bytes from, Bytes to, uint64_t element)
{
    double first, second;
    if (element_bits(from, buffer->type, element) == element_bits(to, buffer->type, element))
        return 0;
    if (!real_at(buffer, from, element, &first) || !real_at(buffer, to, element, &second))
        return INFINITY;
    if (isnan(first) || isnan(second))
        return isnan(first) && isnan(second) ? 0 : INFINITY;
    return fabs(first - second);
}

/* Beside an infinite error, a real is near if it has the same first digits. */
static bool is_near(const DisputedBuffer *buffer, Bytes side, Bytes content, uint64_t element)
{
    double error = distance(buffer, buffer->expected, buffer->actual, element), value = 0;
    double away = distance(buffer, side, content, element);
    if (isinf(error))
        error = real_at(buffer, side, element, &value) && isfinite(value) ? fabs(value) / 128 : 0;
    return away <= error / 8;
}

static Siding siding_in_any_order(const Dispute *dispute, Contents contents)
{
    SCOPED_ARENA(scratch);
    bool is_expected = true, is_actual = true;
    for (size_t i = 0; i < dispute->buffers.count; i++) {
        const DisputedBuffer *buffer = &dispute->buffers.items[i];
        if (!buffer->elements.count)
            continue;
        is_expected &=
            !unlike_elements(&scratch, buffer, buffer->expected, contents.items[i]).count;
        is_actual &= !unlike_elements(&scratch, buffer, buffer->actual, contents.items[i]).count;
    }
    return is_expected == is_actual ? SIDES_WITH_NEITHER
           : is_expected            ? SIDES_WITH_EXPECTED
                                    : SIDES_WITH_ACTUAL;
}

Siding siding_of(const Dispute *dispute, Contents contents, bool is_partial)
{
    if (dispute->uses_atomics)
        return is_partial ? SIDES_UNKNOWN : siding_in_any_order(dispute, contents);
    uint64_t counted = 0, expected = 0, actual = 0;
    for (size_t i = 0; i < dispute->buffers.count; i++) {
        const DisputedBuffer *buffer = &dispute->buffers.items[i];
        Bytes content = contents.items[i];
        FOR_EACH (element, buffer->elements) {
            if (is_partial && distance(buffer, buffer->before, content, *element) == 0)
                continue;
            counted++;
            expected += is_near(buffer, buffer->expected, content, *element);
            actual += is_near(buffer, buffer->actual, content, *element);
        }
    }
    if (!counted)
        return SIDES_UNKNOWN;
    return 10 * expected > 9 * counted ? SIDES_WITH_EXPECTED
           : 10 * actual > 9 * counted ? SIDES_WITH_ACTUAL
                                       : SIDES_WITH_NEITHER;
}

/* With atomics a value has no fixed place, so any that moves stands for all of its buffer. */
static double largest_distance(const DisputedBuffer *buffer, Bytes from, Bytes to)
{
    SCOPED_ARENA(scratch);
    ValueDifference difference = difference_between(&scratch, from, to, buffer->hints);
    double largest = 0;
    for (uint64_t i = 0; difference.kind > SAME_IN_OTHER_ORDER && i < difference.elements; i++)
        largest = fmax(largest, distance(buffer, from, to, i));
    return largest;
}

void movement_add(const Dispute *dispute, Contents from, Contents to, Movement *movement)
{
    if (!movement->distances)
        movement->distances = arena_alloc(dispute->arena, (dispute->count + 1) * sizeof(double));
    double *moved = movement->distances;
    for (size_t i = 0; i < dispute->buffers.count; i++) {
        const DisputedBuffer *buffer = &dispute->buffers.items[i];
        Bytes first = from.items[i], second = to.items[i];
        bool is_shared = dispute->uses_atomics && buffer->elements.count;
        double shared = is_shared ? largest_distance(buffer, first, second) : 0;
        FOR_EACH (element, buffer->elements) {
            *moved = fmax(*moved, is_shared ? shared : distance(buffer, first, second, *element));
            moved++;
        }
    }
}

/* Chance leaves some elements unmoved. They are excused if their errors are no worse than those of
 * the changed elements of their buffer. */
Effect movement_effect(const Dispute *dispute, Movement movement, double factor)
{
    const double *moved = movement.distances;
    if (!moved)
        return NOT_TRIED;
    uint64_t changed = 0;
    bool has_outlier = false;
    FOR_EACH (buffer, dispute->buffers) {
        double worst_changed = 0, worst_unchanged = 0;
        FOR_EACH (element, buffer->elements) {
            double error = distance(buffer, buffer->expected, buffer->actual, *element);
            bool is_changed = *moved > 0 && *moved * factor >= error;
            double *worst = is_changed ? &worst_changed : &worst_unchanged;
            *worst = fmax(*worst, error);
            changed += is_changed;
            moved++;
        }
        has_outlier |= worst_unchanged > 4 * worst_changed;
    }
    return !changed                                       ? CHANGES_NONE
           : 2 * changed > dispute->count && !has_outlier ? CHANGES_MOST
                                                          : CHANGES_SOME;
}
